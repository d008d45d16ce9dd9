"""Column headings: which columns each one spans, and which lines are one heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from filinglake.parsing.blocks import GridCell
from filinglake.parsing.layout.columns import Columns
from filinglake.parsing.layout.fragments import Fragment, bounds, character_edges
from filinglake.parsing.layout.lines import YEAR_HEADING, Line
from filinglake.parsing.layout.paragraphs import join_wrapped
from filinglake.parsing.layout.rules import Rules
from filinglake.parsing.layout.table_extent import PERIOD

OFF_CENTRE = 0.3
"""How far from the middle of its columns a heading may be, as a share of one column's width."""
INKED = 0.6
"""The share of a column's width that its text takes up. A run of columns ends with the text."""
# Lengths are in ems.
WRAP_PITCH = 1.35
"""Lines further apart have a rule or padding between them."""
STACKED = 0.4
"""The lines of one heading share their middle or an edge to within this."""
ON_RULE = 1.5
"""A heading is centred on its own rule, or flush with its right end, to within this."""
FLUSH_LEFT = 2.0
"""What starts this near to the row labels' edge stands over them."""

TABLE_NOTE = re.compile(r"\bin (?:thousands|millions|billions)|unaudited", re.IGNORECASE)
_LENGTH = re.compile(r"\bend(?:ed|ing)\b|\bas of\b", re.IGNORECASE)
_MARK = re.compile(r"(?<=\S) ?(?:\(\w\)|\b[a-z]/|\*)$")
_WORD = re.compile(r"\S+")

Range = tuple[int, int]
"""A first and a last column."""


@dataclass(slots=True)
class _Heading:
    fragments: list[Fragment]
    first: int
    last: int
    level: int
    """Counts from the bottom."""


def read_headings(lines: list[Line], columns: Columns, rules: Rules) -> list[list[GridCell]]:
    """One row for each level of headings, outermost first."""
    stub: list[Fragment] = []
    tiers = []
    for line in reversed(lines):
        fragments = line.fragments
        if _is_over_labels(fragments[0], columns):
            stub.insert(0, fragments[0])
            fragments = fragments[1:]
        if fragments:
            tiers.append(fragments)
    headings = _stack_up(tiers, columns, rules) + ([_Heading(stub, 0, 0, 0)] if stub else [])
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


def _stack_up(tiers: list[list[Fragment]], columns: Columns, rules: Rules) -> list[_Heading]:
    """`tiers` run from the bottom. A period printed under its run of columns goes on top of it."""
    count = len(columns.all) - 1
    periods = list(takewhile(lambda tier: 1 < len(tier) <= count / 2 and _are_periods(tier), tiers))
    if 0 < len(periods) < len(tiers):
        stack = _Stack(columns, rules, tiers[len(periods) :])
        if stack.even_shares(periods[0]):
            return _Stack(columns, rules, tiers[len(periods) :] + periods).headings
    return _Stack(columns, rules, tiers).headings


def _are_periods(fragments: list[Fragment]) -> bool:
    return all(PERIOD.search(fragment.text) for fragment in fragments)


def _is_over_labels(fragment: Fragment, columns: Columns) -> bool:
    labels, values = columns.all[:2]
    if fragment.left < labels.left + FLUSH_LEFT * fragment.size:
        return True
    return fragment.right < values.left and fragment.middle < (labels.right + values.left) / 2


def _is_stacked(upper: Fragment, lower: Fragment) -> bool:
    """Whether two lines look like one wrapped heading."""
    return (
        lower.baseline - upper.baseline < WRAP_PITCH * upper.size
        and upper.misalignment(lower) < STACKED * upper.size
    )


class _Stack:
    """The headings over a table's value columns, built from the bottom line up."""

    def __init__(self, columns: Columns, rules: Rules, tiers: list[list[Fragment]]) -> None:
        self.headings: list[_Heading] = []
        self._columns, self._rules = columns, rules
        self._count = len(columns.all) - 1
        self._below: dict[int, _Heading] = {}
        """The topmost heading so far over each column."""
        for tier in tiers:
            self._add_line(tier)

    def _add_line(self, fragments: list[Fragment]) -> None:
        below = self._below
        if len(fragments) == self._count:
            spans = [(column, column) for column in range(1, self._count + 1)]
        else:
            fragments = [piece for fragment in fragments for piece in self._pull_apart(fragment)]
            spans = self._spans(fragments)
        for fragment, (first, last) in zip(fragments, spans, strict=True):
            under = below.get(first)
            if under and (under.first, under.last) == (first, last) and under is below[last]:
                beside = under.fragments[0].baseline - fragment.baseline < fragment.size / 2
                under.fragments.insert(len(under.fragments) if beside else 0, fragment)
                continue
            spanned = range(first, last + 1)
            level = max((below[c].level + 1 for c in spanned if c in below), default=0)
            self.headings.append(_Heading([fragment], first, last, level))
            below.update(dict.fromkeys(spanned, self.headings[-1]))

    def _pull_apart(self, fragment: Fragment) -> list[Fragment]:
        """Narrow columns leave a mere space between their headings. Each part tops its own."""
        first, last = self._columns.covered(fragment)
        if first == last or any(c not in self._below for c in range(first, last + 1)):
            return [fragment]
        tops = [self._below[column].fragments[0] for column in range(first, last + 1)]
        edges = character_edges(fragment)

        def nearest(word: re.Match[str]) -> Fragment:
            middle = (edges[word.start()] + edges[word.end()]) / 2
            return min(tops, key=lambda top: abs(top.middle - middle))

        pieces = []
        for top, group in groupby(_WORD.finditer(fragment.text), key=nearest):
            words = list(group)
            start, end = words[0].start(), words[-1].end()
            text = fragment.text[start:end]
            pieces.append(replace(fragment, text=text, left=edges[start], right=edges[end]))
            if not _is_stacked(pieces[-1], top):
                return [fragment]
        return pieces

    def _spans(self, fragments: list[Fragment]) -> list[Range]:
        if shares := self.even_shares(fragments):
            return shares
        spans = [self._columns.covered(fragment) for fragment in fragments]
        for index, fragment in enumerate(fragments):
            lowest = spans[index - 1][1] + 1 if index else 1
            highest = spans[index + 1][0] - 1 if index + 1 < len(spans) else self._count
            if lowest <= spans[index][0] and spans[index][1] <= highest and lowest < highest:
                spans[index] = self._span(fragment, spans[index], (lowest, highest))
        return spans

    def _span(self, fragment: Fragment, span: Range, room: Range) -> Range:
        first, last = span
        under = self._below.get(self._columns.at(fragment.middle))
        stacked = under is not None and _is_stacked(fragment, under.fragments[0])
        if (
            under
            and stacked
            and under.first < under.last
            and room[0] <= under.first <= first
            and last <= under.last <= room[1]
            and not YEAR_HEADING.fullmatch(under.fragments[0].text)
        ):
            # The heading under it, such as "June 30,", only finishes this one.
            own = (under.first, under.last)
            return own if own == room else self._ruled(fragment, room) or own
        if first == last and not self._may_span(fragment, first, stacked):
            return span
        centred = self._centred(fragment, span, room)
        if TABLE_NOTE.search(fragment.text) and centred == room:
            return centred
        return self._ruled(fragment, room) or centred

    def _may_span(self, fragment: Fragment, column: int, stacked: bool) -> bool:
        """A heading over a single column may be the first line of that column's own."""
        under = self._below.get(column)
        if TABLE_NOTE.search(fragment.text):
            return True
        if under is None:
            own = self._columns.all[column]
            return not own.left < fragment.right < own.right + fragment.size
        if not stacked or under.first < under.last:
            return True
        years = [
            c in self._below and YEAR_HEADING.search(self._below[c].fragments[-1].text)
            for c in (column - 1, column, column + 1)
        ]
        if YEAR_HEADING.fullmatch(under.fragments[0].text) or (
            years[1] and _LENGTH.search(fragment.text)
        ):
            return bool(years[0] or years[2])
        return bool(PERIOD.search(fragment.text)) and self._rules.under(fragment) is not None

    def _ruled(self, fragment: Fragment, room: Range) -> Range | None:
        """The columns over the heading's own rule. One that runs on under others says nothing."""
        rule = self._rules.under(fragment)
        if rule is None:
            return None
        left, right = rule
        offsets = ((left + right) / 2 - fragment.middle, right - fragment.right)
        if min(map(abs, offsets)) > ON_RULE * fragment.size or left < self._columns.all[0].left + 1:
            return None
        inside = [
            number
            for number, column in enumerate(self._columns.all)
            if number and left < column.right - fragment.size < right
        ]
        if inside and room[0] <= inside[0] and inside[-1] <= room[1]:
            return inside[0], inside[-1]
        return None

    def _centred(self, fragment: Fragment, span: Range, room: Range) -> Range:
        """The widest run of columns on which the heading is centred, cutting none under it."""
        every, below = self._columns.all, self._below
        firsts = [c for c in range(room[0], span[0] + 1) if c not in below or below[c].first == c]
        lasts = [c for c in range(room[1], span[1] - 1, -1) if c not in below or below[c].last == c]
        if span[0] == span[1] and span[0] not in below and not _is_general(fragment):
            return span
        while firsts and lasts:
            first, last = firsts[0], lasts[0]
            left, right = every[first].left, every[last].right
            if first in below and below[first].first == below[first].last:
                left = min(left, below[first].fragments[0].left)
            offset = (left + right) / 2 - fragment.middle
            if abs(offset) < OFF_CENTRE * (right - left) / (last - first + INKED):
                return first, last
            (lasts if offset > 0 else firsts).pop(0)
        first, last = span
        if first in below and last in below and room[0] <= below[first].first:
            return below[first].first, min(below[last].last, room[1])
        return span

    def even_shares(self, fragments: list[Fragment]) -> list[Range] | None:
        """Where the headings under a line repeat, each heading of the line has one repeat."""
        below = self._below
        texts = [
            _MARK.sub("", below[column].fragments[-1].text) if column in below else ""
            for column in range(self._count + 1)
        ]
        periods = _are_periods(fragments)
        if len(fragments) == 1:
            all_years = all(text[:4].isdigit() for text in texts[1:])
            return (
                [(1, self._count)]
                if periods and all_years and len(set(texts)) == len(texts)
                else None
            )
        if not periods and len({fragment.text for fragment in fragments}) == 1:
            return None
        spans = [self._columns.covered(fragment) for fragment in fragments]
        for shares in _repeats(texts, len(fragments)):
            if all(
                start <= last and first <= end and below[first].first == first
                for (first, last), (start, end) in zip(shares, spans, strict=True)
            ):
                return shares
        return None


def _is_general(fragment: Fragment) -> bool:
    return bool(PERIOD.search(fragment.text) or TABLE_NOTE.search(fragment.text))


def _repeats(texts: list[str], times: int) -> Iterator[list[Range]]:
    """Runs of two or more columns whose headings come `times` over, widest first."""
    for width in range((len(texts) - 1) // times, 1, -1):
        for start in range(1, len(texts) - width * times + 1):
            run = texts[start : start + width * times]
            if run[width:] == run[:-width] and all(run):
                yield [
                    (first, first + width - 1) for first in range(start, start + len(run), width)
                ]
