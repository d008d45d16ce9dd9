"""Fragments gathered into lines, with signs, bullets and footnote marks put where they belong."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from filinglake.parsing.dates import MONTH, YEAR
from filinglake.parsing.figures import POINTS
from filinglake.parsing.layout.fragments import OPENERS, Fragment, is_figure

# Lengths are in ems.
SAME_LINE = 0.42
"""Baselines this close are one line. Superscripts rise less; half-line offsets are more."""
TOUCHING = 0.12
"""A gap too small to be a space."""
WORD_GAP = 0.45
"""The widest gap that is surely a space."""
INK_GAP = 0.8
"""The same between the ink of two words, in any font."""
MARK_REACH = 2.0
"""How far from its figure a closing sign or a footnote mark may stand."""
SUPERSCRIPT_SIZE = 0.85
BLANK_LINE = 1.9
"""Baselines further apart have an empty line between them."""
NEXT_LINE = 1.5
"""Single-spaced lines are closer than this."""
HALF_LINE = 0.9
"""Closer baselines overlap, so they are not two lines of text."""

# These lengths are in characters.
HEADING_WORD = 20
"""Pieces this short at uneven gaps are column headings, not a stretched line."""
LONE_FIGURE = 20
"""A longer text alone on its line is not worth testing for a figure."""
LONGEST_NUMBERING = 16
"""Longer than "Section 10.2(a)"."""
PHRASE = 12
"""Longer than a cell that holds one word."""
SENTENCE = 40
"""Longer than the cells of a table that has a single letter for a label."""
CLAUSE = 15
"""Shorter text that ends in a full stop is an abbreviation."""

_BEFORE_NUMBER = re.compile(rf"\b(?:{MONTH}|level|tier)$", re.IGNORECASE)
_PAUSE = re.compile(r"[.;:]$|\D,$")
_CLOSERS = frozenset([")", "%", ")%", "%)", "% )", ") %", "x", *POINTS])
_RANGE_DASHES = frozenset("-–")
_FOOTNOTE_MARK = re.compile(r"(?:\([a-z]\),?\s?)+")
_SMALL_MARK = re.compile(r"(?:\(\w{1,2}\),?\s?)+|\d{1,2}(?:,\s?\d{1,2})*|[a-z]")
YEAR_HEADING = re.compile(rf"{YEAR}(?:\s?\(\w{{1,2}}\)|\*)*")
_BULLET = r"[•●○◦▪■□◆♦‣·►➢✓\ue000-\uf8ff]"
LIST_MARK = re.compile(
    rf"(?:{_BULLET}|(?:[o§*†‡☐☒☑–—-]|\*+|\(?(?:\d{{1,2}}|[a-zA-Z]|[ivx]{{2,4}})[.)])(?=\s|$))"
)
_NUMBERING = re.compile(
    r"(?i:item|note|part|section|article)\s[\dIVX]+[\dA-C.()]*\s?[.:—–-]?|[IVX]+\.|\(\w{1,4}\)"
)
_PARTED_ITEM = re.compile(r"(?i:item|note) \d{1,2}[A-C]?\.")
_CLAUSE_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})*\.?(?:\(?[a-z]\)?)?[*†+#]*")
_by_baseline, _by_left = attrgetter("baseline"), attrgetter("left")


@dataclass(slots=True)
class Line:
    fragments: list[Fragment]
    baseline: float
    size: float
    has_figures: bool = False
    """A figure follows the first fragment, and not merely a year that heads a column."""


def group_by_baseline(fragments: list[Fragment]) -> list[list[Fragment]]:
    """Top to bottom, each left to right."""
    groups: list[list[Fragment]] = []
    group: list[Fragment] = []
    baseline, size = float("-inf"), 0.0
    for fragment in sorted(fragments, key=_by_baseline):
        drop = fragment.baseline - baseline
        if drop > SAME_LINE * size and drop > SAME_LINE * fragment.size:
            group = [fragment]
            groups.append(group)
            baseline, size = fragment.baseline, fragment.size
        else:
            group.append(fragment)
            if fragment.size * SUPERSCRIPT_SIZE > size:
                baseline, size = fragment.baseline, fragment.size
    for group in groups:
        if len(group) > 1:
            group.sort(key=_by_left)
    return groups


def assemble_lines(fragments: list[Fragment]) -> list[Line]:
    """The lines of one column of a page. The fragments are merged in place."""
    lines: list[Line] = []
    for group in _level(group_by_baseline(fragments)):
        first = group[0]
        if len(group) == 1:
            first.figure = len(first.text) < LONE_FIGURE and is_figure(first.text)
            if first.figure and lines:
                _demote_wrapped_numbers(group, lines[-1])
            lines.append(Line(group, first.baseline, first.size))
            continue
        cells = _join_words(_join_signs(group))
        if lines and not lines[-1].has_figures:
            _demote_wrapped_numbers(cells, lines[-1])
        lines.append(Line(cells, cells[0].baseline, cells[0].size, _has_figures(cells[1:])))
    return lines


def _demote_wrapped_numbers(cells: list[Fragment], above: Line) -> None:
    """The day of a date, or the rank of a level, is no figure when it wraps to the next line."""
    for cell in cells:
        is_next = cell.baseline - above.baseline < NEXT_LINE * cell.size
        if is_next and cell.figure and len(cell.text) <= 2:
            cell.figure = not any(
                upper.left < cell.middle < upper.right
                and _BEFORE_NUMBER.search(upper.text[-len(" september") :])
                for upper in above.fragments
            )


def _has_figures(cells: list[Fragment]) -> bool:
    """A year heads a column, and a lone digit among bold words ends a heading: "Level 3"."""
    figures = [cell for cell in cells if cell.figure and not YEAR_HEADING.fullmatch(cell.text)]
    if len(figures) == 1 and len(cells) > 2 and len(figures[0].text.strip("()")) == 1:
        return not all(cell.bold for cell in cells)
    return bool(figures)


def join_phrases(words: list[Fragment]) -> list[Fragment]:
    """For text that comes word by word, as from OCR."""
    return [phrase for group in group_by_baseline(words) for phrase in _join_signs(group, INK_GAP)]


def as_footnote_mark(superscript: str) -> str | None:
    """A raised `2` as `(2)`, so that it cannot be read as a digit of the number before it."""
    if not _SMALL_MARK.fullmatch(superscript):
        return None
    if superscript[0] == "(":
        return superscript
    return "".join(f"({mark.strip()})" for mark in superscript.split(","))


def _level(groups: list[list[Fragment]]) -> Iterator[list[Fragment]]:
    """Footnote marks, and cells aligned to the top of their row, seem to make a line."""
    for group, below in pairwise(groups):
        first, under = group[0], below[-1]
        if under.baseline - first.baseline < HALF_LINE * under.size and (
            all(_is_mark(fragment, under) for fragment in group) or _is_one_row(group, below)
        ):
            below[:] = sorted(below + group, key=_by_left)
        else:
            yield group
    yield from groups[-1:]


def _is_one_row(upper: list[Fragment], lower: list[Fragment]) -> bool:
    """Both hold values, one holds nothing else, and none stands above another."""
    values = [
        [fragment.text in OPENERS or is_figure(fragment.text) for fragment in group]
        for group in (upper, lower)
    ]
    if not (all(map(any, values)) and any(map(all, values))):
        return False
    merged = sorted(upper + lower, key=_by_left)
    return all(before.right < after.left + 1 for before, after in pairwise(merged))


def _is_mark(fragment: Fragment, beside: Fragment) -> bool:
    if fragment.size < SUPERSCRIPT_SIZE * beside.size:
        return _SMALL_MARK.fullmatch(fragment.text) is not None
    if fragment.text[0] != "(":
        return False
    if fragment.size < beside.size - 0.5 and fragment.baseline < beside.baseline - 1:
        return _SMALL_MARK.fullmatch(fragment.text) is not None
    return _FOOTNOTE_MARK.fullmatch(fragment.text) is not None


def _is_range(cell: Fragment, following: Fragment) -> bool:
    """For two fragments a space apart: whether they are part of "20 - 40"."""
    if following.text in _RANGE_DASHES:
        return cell.figure and cell.text[-1] in "0123456789%"
    return following.figure and cell.text[-1] in _RANGE_DASHES and cell.text[-2:-1] == " "


def _join_signs(group: list[Fragment], word_gap: float = WORD_GAP) -> list[Fragment]:
    cell = group[0]
    cell.figure = is_figure(cell.text)
    cells = [cell]
    for fragment in group[1:]:
        text = fragment.text
        figure = fragment.figure = is_figure(text)
        gap = (fragment.left - cell.right) / cell.size
        if figure and (cell.text in OPENERS or cell.text == "("):
            cell.absorb(fragment, "")
            cell.figure = True
        elif gap > MARK_REACH and not (cell.figure and _closes(fragment, cell)):
            cells.append(cell := fragment)
        elif gap < -WORD_GAP and cell.text.endswith(text):
            continue  # Printed twice, for a shadow or a bold look.
        elif text in _CLOSERS and cell.figure:
            cell.absorb(fragment, "" if text[0] in ")%x" else " ")
        elif _is_mark(fragment, cell):
            cell.text += f" {as_footnote_mark(text)}"
        elif gap < WORD_GAP and _is_range(cell, fragment):
            cell.absorb(fragment)
            cell.figure = False
        elif text in OPENERS or gap > word_gap or (figure and cell.figure and gap > TOUCHING):
            cells.append(cell := fragment)
        else:
            cell.absorb(fragment, " " if gap > TOUCHING else "")
            cell.figure = is_figure(cell.text)
    return cells


def _closes(fragment: Fragment, figure: Fragment) -> bool:
    """Whether it belongs to the figure before it, however far away."""
    if fragment.size < SUPERSCRIPT_SIZE * figure.size and fragment.baseline < figure.baseline - 1:
        return _is_mark(fragment, figure)
    return fragment.text in _CLOSERS and fragment.text != "x"


def _join_words(cells: list[Fragment]) -> list[Fragment]:
    """Put a list item's mark, or the words of a stretched line, back together."""
    if len(cells) == 1:
        return cells
    if len(cells) > 2 and _PARTED_ITEM.fullmatch(f"{cells[0].text} {cells[1].text}"):
        cells[0].absorb(cells.pop(1))
    first, second = cells[0], cells[1]
    if (
        len(first.text) < LONGEST_NUMBERING
        and not second.figure
        and (
            LIST_MARK.fullmatch(first.text)
            or _NUMBERING.fullmatch(first.text)
            or (len(cells) == 2 and _is_clause_number(first, second))
        )
    ):
        first.absorb(cells.pop(1))
        first.figure = False
    if len(cells) > 1 and not cells[-1].figure and _is_stretched(cells):
        for cell in cells[1:]:
            first.absorb(cell)
        first.figure = False
        return [first]
    return cells


def _is_clause_number(first: Fragment, second: Fragment) -> bool:
    """Also a tick box in a symbol font, which comes out as a letter or a pound sign."""
    if len(first.text) == 1 and len(second.text) > SENTENCE:
        return True
    return _CLAUSE_NUMBER.fullmatch(first.text) is not None and len(second.text) > PHRASE


def _is_stretched(cells: list[Fragment]) -> bool:
    """Justified prose has small gaps, after a sentence or before a word in lower case."""
    gaps = [(after.left - before.right) / before.size for before, after in pairwise(cells)]
    if max(gaps) > MARK_REACH:
        return False
    if max(gaps) - min(gaps) > WORD_GAP and max(len(cell.text) for cell in cells) < HEADING_WORD:
        return False
    flowing = sum(
        after.text[0].islower()
        or (len(before.text) > CLAUSE and bool(_PAUSE.search(before.text[-2:])))
        for before, after in pairwise(cells)
    )
    return 2 * flowing >= len(cells) - 1
