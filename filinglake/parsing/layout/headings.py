"""Column headings: which columns each one spans, and which lines are one heading."""

import re
from dataclasses import dataclass

from filinglake.parsing.blocks import GridCell
from filinglake.parsing.layout.columns import Columns
from filinglake.parsing.layout.fragments import Fragment, bounds
from filinglake.parsing.layout.lines import Line
from filinglake.parsing.layout.paragraphs import join_wrapped
from filinglake.parsing.layout.table_extent import PERIOD

OFF_CENTRE = 0.3
"""How far from the middle of its columns a heading may be, as a share of one column's width."""
WRAP_PITCH = 1.3
"""In ems. Lines further apart have a rule or padding between them."""

_TABLE_NOTE = re.compile(r"\bin (?:thousands|millions|billions)|unaudited", re.IGNORECASE)


@dataclass(slots=True)
class _Heading:
    fragments: list[Fragment]
    first: int
    last: int
    level: int
    """Counts from the bottom."""


def read_headings(lines: list[Line], columns: Columns) -> list[list[GridCell]]:
    """One row for each level of headings, outermost first."""
    stub: list[Fragment] = []
    headings: list[_Heading] = []
    below: dict[int, _Heading] = {}
    for line in reversed(lines):
        fragments = line.fragments
        if _is_over_labels(fragments[0], columns):
            stub.insert(0, fragments[0])
            fragments = fragments[1:]
        spans = _spans(fragments, columns, below)
        for fragment, (first, last) in zip(fragments, spans, strict=True):
            under = below.get(first)
            if under and (under.first, under.last) == (first, last) and under is below[last]:
                beside = under.fragments[0].baseline - fragment.baseline < fragment.size / 2
                under.fragments.insert(len(under.fragments) if beside else 0, fragment)
                continue
            spanned = range(first, last + 1)
            level = max(
                (below[column].level + 1 for column in spanned if column in below), default=0
            )
            headings.append(_Heading([fragment], first, last, level))
            below.update(dict.fromkeys(spanned, headings[-1]))
    if stub:
        headings.append(_Heading(stub, 0, 0, 0))
    depth = max((heading.level + 1 for heading in headings), default=0)
    rows: list[list[GridCell]] = [[] for _ in range(depth)]
    for heading in sorted(headings, key=lambda heading: heading.first):
        rows[-1 - heading.level].append(
            GridCell(
                join_wrapped(heading.fragments),
                heading.first,
                heading.last - heading.first + 1,
                bold=heading.fragments[0].bold,
                box=bounds(heading.fragments),
            )
        )
    return rows


def _is_over_labels(fragment: Fragment, columns: Columns) -> bool:
    labels, values = columns.all[:2]
    if fragment.left < labels.left + 2 * fragment.size:
        return True
    return fragment.right < values.left and fragment.middle < (labels.right + values.left) / 2


def _spans(
    fragments: list[Fragment], columns: Columns, below: dict[int, _Heading]
) -> list[tuple[int, int]]:
    spans = [columns.covered(fragment) for fragment in fragments]
    count = len(columns.all) - 1
    if len(fragments) == count:
        return [(column, column) for column in range(1, count + 1)]
    for index, fragment in enumerate(fragments):
        first, last = spans[index]
        if first == last and not _may_span(fragment, first, columns, below):
            continue
        lowest = spans[index - 1][1] + 1 if index else 1
        highest = spans[index + 1][0] - 1 if index + 1 < len(spans) else count
        if lowest <= first and last <= highest:
            spans[index] = _widen(fragment, (first, last), (lowest, highest), columns, below)
    return _even_shares(fragments, spans, count, below) or spans


def _may_span(
    fragment: Fragment, column: int, columns: Columns, below: dict[int, _Heading]
) -> bool:
    """A heading over a single column may be the first line of that column's own."""
    if _TABLE_NOTE.search(fragment.text):
        return True
    under = below.get(column)
    if under is None:
        own = columns.all[column]
        return bool(PERIOD.search(fragment.text)) and not own.left < fragment.right < own.right + 9
    top = under.fragments[0]
    if under.first < under.last or PERIOD.search(fragment.text):
        return True
    if top.baseline - fragment.baseline > WRAP_PITCH * fragment.size:
        return True
    edges = (top.left - fragment.left, top.middle - fragment.middle, top.right - fragment.right)
    return min(map(abs, edges)) > fragment.size


def _widen(
    fragment: Fragment,
    span: tuple[int, int],
    room: tuple[int, int],
    columns: Columns,
    below: dict[int, _Heading],
) -> tuple[int, int]:
    """The widest run of columns on which the heading is centred, cutting no heading under it."""
    every = columns.all
    firsts = [c for c in range(room[0], span[0] + 1) if c not in below or below[c].first == c]
    lasts = [c for c in range(room[1], span[1] - 1, -1) if c not in below or below[c].last == c]
    while firsts and lasts:
        first, last = firsts[0], lasts[0]
        left, right = every[first].left, every[last].right
        if first in below and below[first].first == below[first].last:
            left = min(left, below[first].fragments[0].left)
        offset = (left + right) / 2 - fragment.middle
        if abs(offset) < OFF_CENTRE * (right - left) / (last - first + 0.6):
            return first, last
        (lasts if offset > 0 else firsts).pop(0)
    first, last = span
    if first in below and last in below and room[0] <= below[first].first:
        return below[first].first, min(below[last].last, room[1])
    return span


def _even_shares(
    fragments: list[Fragment], spans: list[tuple[int, int]], count: int, below: dict[int, _Heading]
) -> list[tuple[int, int]] | None:
    """Periods that are not centred share the columns equally, if the headings under them repeat."""
    if not fragments or count % len(fragments) or len(below) < count:
        return None
    if not all(PERIOD.search(fragment.text) for fragment in fragments):
        return None
    width = count // len(fragments)
    shares = [(first, first + width - 1) for first in range(1, count + 1, width)]
    for (first, last), (start, end) in zip(shares, spans, strict=True):
        if end < first or start > last or below[first].first != first:
            return None
    texts = [below[column].fragments[-1].text for column in range(1, count + 1)]
    if len(fragments) == 1:
        return shares if all(text[:4].isdigit() for text in texts) else None
    return shares if texts[width:] == texts[:-width] else None
