"""Reading order: a page cut into the parts that run full width and those set in columns."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from filinglake.parsing.layout.fragments import OPENERS, Fragment, is_figure
from filinglake.parsing.layout.lines import (
    BLANK_LINE,
    LIST_MARK,
    PHRASE,
    YEAR_HEADING,
    group_by_baseline,
)
from filinglake.parsing.layout.table_extent import PERIOD

GUTTER_ZONE = (0.27, 0.7)
"""Where the second of two or three columns can start, as shares of the width."""
PROSE_CHARACTERS = 28
"""About half of a line in the narrowest column of prose."""
FEWEST_LINES = 3
"""Fewer lines of prose side by side are the cells of a table."""
INDENT = 4.0
"""In ems. A column's own lines start this near its edge."""
FULL_LINE = 0.75
"""A line of running prose takes up this share of its column."""
MOSTLY = 0.75
CAPTION_LINES = 4
"""The most that introduce a full-width table below the columns."""
MOST_COLUMNS = 4
LEVEL = 0.15
"""In ems. The cells of one row share their baseline to within this."""
PARAGRAPH_GAP = 1.45
"""In ems. Baselines further apart are in different paragraphs."""


@dataclass(slots=True)
class _Strip:
    """One baseline's fragments on either side of a gutter."""

    left: list[Fragment]
    right: list[Fragment]
    baseline: float
    size: float
    spans_gutter: bool


def split_regions(fragments: list[Fragment], depth: int = 1) -> list[list[Fragment]]:
    """Regions in reading order. Each reads from top to bottom."""
    phrases = [fragment for fragment in fragments if len(fragment.text) >= PHRASE]
    if len(phrases) < 2 * FEWEST_LINES or depth >= MOST_COLUMNS:
        return [fragments]
    left = min([phrase.left for phrase in phrases])
    right = max([fragment.right for fragment in fragments])
    low, high = (left + share * (right - left) for share in GUTTER_ZONE)
    starts = [round(phrase.left) for phrase in phrases if low < phrase.left < high]
    if len(starts) - len(set(starts)) < FEWEST_LINES - 1:
        return [fragments]
    for start, count in Counter(starts).most_common(2):
        if count >= FEWEST_LINES:
            gutter = _column_edge(fragments, start) - 1
            if regions := _split_at(fragments, (left, gutter, right), depth):
                return regions
    return [fragments]


def _column_edge(fragments: list[Fragment], start: float) -> float:
    """Most lines may start at an indent, with headings and bullets further left."""
    edges = [
        fragment.left
        for fragment in fragments
        if start - INDENT * fragment.size < fragment.left < start
        and (
            LIST_MARK.fullmatch(fragment.text)
            or (fragment.right > start and len(fragment.text) >= PHRASE)
        )
    ]
    return min(edges, default=start)


def _split_at(
    fragments: list[Fragment], edges: tuple[float, float, float], depth: int
) -> list[list[Fragment]] | None:
    strips = _strips(fragments, edges[1])
    regions: list[list[Fragment]] = []
    done = end = 0
    for spans_gutter, run in groupby(strips, key=lambda strip: strip.spans_gutter):
        start, end = end, end + len(list(run))
        if spans_gutter or end - start < FEWEST_LINES:
            continue
        first, last = _trim(strips, start, end, edges[1])
        band = strips[first:last]
        if _is_columns(band, *edges):
            regions.append(_whole(strips[done:first]))
            for side in ([strip.left for strip in band], [strip.right for strip in band]):
                regions += split_regions([piece for pieces in side for piece in pieces], depth + 1)
            done = last
    if not regions:
        return None
    return [region for region in (*regions, _whole(strips[done:])) if region]


def _whole(strips: list[_Strip]) -> list[Fragment]:
    return [fragment for strip in strips for fragment in strip.left + strip.right]


def _strips(fragments: list[Fragment], gutter: float) -> list[_Strip]:
    strips: list[_Strip] = []
    table_rows = []
    for group in group_by_baseline(fragments):
        left = [fragment for fragment in group if fragment.left < gutter]
        right = group[len(left) :]
        crossed = bool(left) and left[-1].right > gutter + 1
        if left and right and _is_value(right[0]) and _level(left[-1], right[0]):
            table_rows.append(len(strips))
        strips.append(_Strip(left, right, group[0].baseline, group[0].size, crossed))
    # The rows of a full-width table need not touch the gutter: their figures have no label there.
    for above, below in pairwise(table_rows):
        if below - above <= FEWEST_LINES:
            for strip in strips[above : below + 1]:
                strip.spans_gutter = True
    return strips


def _is_value(fragment: Fragment) -> bool:
    text = fragment.text
    if text in OPENERS:
        return True
    return is_figure(text) and not YEAR_HEADING.fullmatch(text) and not LIST_MARK.fullmatch(text)


def _level(one: Fragment, other: Fragment) -> bool:
    return abs(one.baseline - other.baseline) < LEVEL * one.size


def _trim(strips: list[_Strip], start: int, end: int, gutter: float) -> tuple[int, int]:
    """Leave out running headers and footers, and what belongs to the full-width text around."""

    def gap_above(position: int) -> bool:
        strip = strips[position]
        return strip.baseline - strips[position - 1].baseline > BLANK_LINE * strip.size

    def is_margin_line(strip: _Strip) -> bool:
        return not (strip.left and strip.right and _is_prose(strip.left) and _is_prose(strip.right))

    if start == 0 and gap_above(1) and is_margin_line(strips[0]):
        start += 1
    while 0 < start < end and not strips[start].right and not gap_above(start):
        start += 1
    own = [
        position
        for position in range(start, end)
        if (right := strips[position].right)
        and right[0].left < gutter + INDENT * right[0].size
        and (len(right[0].text) >= PHRASE or len(right) == 1)
        and not _is_value(right[0])
        and not (len(right) > 1 and all(PERIOD.search(piece.text) for piece in right))
    ]
    if not own:
        return start, start
    if end == len(strips):
        for _ in range(2):
            footer = strips[end - 1]
            short = not footer.left or len(footer.left[0].text) < PROSE_CHARACTERS
            if end - 1 > start and gap_above(end - 1) and (short or not _is_prose(footer.left)):
                end -= 1
        return start, end
    after = own[-1] + 1
    while after < end and strips[after].right and not gap_above(after):
        after += 1
    table = next((position for position in range(after, end) if strips[position].right), end)
    captions = range(max(after, table - CAPTION_LINES), min(table + 1, end))
    return start, next(filter(gap_above, captions), table)


def _is_prose(pieces: list[Fragment]) -> bool:
    return len(pieces[-1].text) >= PROSE_CHARACTERS and pieces[-1].text[-1].isalpha()


def _is_columns(band: list[_Strip], left: float, gutter: float, right: float) -> bool:
    """Columns run independently of each other, while the cells of a table keep in step."""
    lefts = [strip.left for strip in band if strip.left]
    rights = [strip.right for strip in band if strip.right]
    width = min(gutter - left, right - gutter)
    left_prose, right_prose = _count_prose(lefts, gutter - left), _count_prose(rights, width)
    left_rows = [strip for strip in band if _is_table_row(strip.left)]
    right_rows = [strip for strip in band if _is_table_row(strip.right)]
    if len(left_rows) >= FEWEST_LINES <= len(right_rows):
        halves = width > MOSTLY * (right - left) / 2
        left_values = _most_values([strip.left for strip in left_rows])
        if halves and left_values == _most_values([strip.right for strip in right_rows]):
            return True
    rows = left_rows + right_rows
    in_step = sum(bool(s.left and s.right and _level(s.left[-1], s.right[0])) for s in rows)
    if len(rows) > 1 and in_step > MOSTLY * len(rows):
        return False
    if left_prose < 2 and len(left_rows) < FEWEST_LINES:
        return False
    if right_prose < 2 and len(right_rows) < FEWEST_LINES:
        return False
    left_starts, right_starts = _paragraph_starts(lefts), _paragraph_starts(rights)
    shared = len(left_starts & right_starts)
    return shared < 2 or shared < MOSTLY * min(len(left_starts), len(right_starts))


def _count_prose(lines: list[list[Fragment]], width: float) -> int:
    return sum(
        len(pieces) < 3 and pieces[-1].right - pieces[-1].left > FULL_LINE * width
        for pieces in lines
    )


def _is_table_row(pieces: list[Fragment]) -> bool:
    return len(pieces) > 1 and not _is_value(pieces[0]) and any(map(_is_value, pieces[-2:]))


def _most_values(rows: list[list[Fragment]]) -> int:
    return max(sum(is_figure(piece.text) for piece in row[1:]) for row in rows)


def _paragraph_starts(lines: list[list[Fragment]]) -> set[int]:
    return {
        round(after[-1].baseline)
        for before, after in pairwise(lines)
        if after[-1].baseline - before[-1].baseline > PARAGRAPH_GAP * after[-1].size
    }
