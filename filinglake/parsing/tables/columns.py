"""The columns that a reader sees, found from where a grid's values stand, and their headings."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from filinglake.parsing.tables.entries import Entry
from filinglake.parsing.tables.figures import MARK
from filinglake.parsing.tables.period_phrases import is_only_period, parse_period
from filinglake.parsing.tables.scales import is_only_scale_note

_TRAILING_MARKS = re.compile(rf"(?:,? ?{MARK}){{1,6}}:?$")
_MARKS_WINDOW = 40


class Heading(NamedTuple):
    text: str
    first: int
    last: int
    """The columns that it stands over, both included."""


class Columns:
    """Ranges of grid columns that do not overlap, left to right."""

    def __init__(self, values: list[Entry]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        ranges = dict.fromkeys((entry.figure is None, entry.start, entry.end) for entry in values)
        # Narrow ranges first, so that a cell across two columns cannot fuse them.
        for is_text, start, end in sorted(ranges, key=lambda key: (key[0], key[2] - key[1])):
            first, after = self._overlapping(start, end)
            if first == after:
                self._starts.insert(first, start)
                self._ends.insert(first, end)
            elif after - first == 1 and not is_text:
                self._starts[first] = min(self._starts[first], start)
                self._ends[first] = max(self._ends[first], end)

    def __len__(self) -> int:
        return len(self._starts)

    def under(self, entry: Entry) -> range:
        """The columns that an entry overlaps."""
        return range(*self._overlapping(entry.start, entry.end))

    def of(self, entry: Entry) -> int:
        """Numbers are set flush right, and words flush left."""
        first, after = self._overlapping(entry.start, entry.end)
        return max(after - 1, 0) if entry.figure else min(first, len(self._starts) - 1)

    def add_empty(self, headings: list[Entry]) -> None:
        """Give a column to each heading that has no values under or beside it."""
        covered = {column for entry in headings for column in self.under(entry)}
        if len(covered) < len(self):
            return
        for entry in headings:
            first, after = self._overlapping(entry.start, entry.end)
            if first == after:
                self._starts.insert(first, entry.start)
                self._ends.insert(first, entry.end)

    def headings(self, entries: list[Entry]) -> list[Heading]:
        """One row of headings, each over the columns it overlaps, or else the nearest."""
        headings: list[Heading] = []
        for entry in entries:
            first, after = self._overlapping(entry.start, entry.end)
            if first == after:
                first = self._nearest(entry, first)
                after = first + 1
            if headings and headings[-1].last >= first:
                before = headings.pop()
                if before.first < first:
                    headings.append(before._replace(last=first - 1))
                elif after - 1 > before.last:
                    headings.append(before)
                    first = before.last + 1
                else:
                    headings.append(before._replace(text=f"{before.text} {entry.text}"))
                    continue
            headings.append(Heading(entry.text, first, after - 1))
        return headings

    def _overlapping(self, start: int, end: int) -> tuple[int, int]:
        return bisect_right(self._ends, start), bisect_left(self._starts, end)

    def _nearest(self, entry: Entry, right: int) -> int:
        if right == 0 or right == len(self):
            return max(right - 1, 0)
        to_left = entry.start - self._ends[right - 1]
        return right - 1 if to_left < self._starts[right] - entry.end else right


def heading_paths(tiers: list[list[Heading]], count: int) -> list[list[str]]:
    """For each column its headings, outermost first. A heading wrapped over rows is one."""
    paths: list[list[str]] = [[] for _ in range(count)]
    reach: list[tuple[int, int] | None] = [None] * count
    for tier in tiers:
        for text, first, last in tier:
            for column in range(first, last + 1):
                path = paths[column]
                if reach[column] == (first, last) and _runs_on(path[-1], text):
                    path[-1] = f"{path[-1]} {text}"
                else:
                    path.append(text)
                reach[column] = (first, last)
    return paths


def widen(tiers: list[list[Heading]], count: int) -> list[list[Heading]]:
    """Stretch headings that are centred over a group of columns but only touch some of them."""
    tiers = list(tiers)
    for position in range(len(tiers) - 2, -1, -1):
        tier = tiers[position]
        if sum(heading.last - heading.first + 1 for heading in tier) < count:
            below = heading_paths(tiers[position + 1 :], count)
            tiers[position] = _over_repeats(tier, below) or _over_dates(tier, below)
    return tiers


def without_marks(text: str) -> str:
    """A heading without the footnote marks and colon at its end."""
    if text[-1] in ")]*†‡§¹²³⁴⁵⁶⁷⁸⁹:":
        marks = _TRAILING_MARKS.search(text, max(1, len(text) - _MARKS_WINDOW))
        if marks and not text.endswith(("401(k)", "(s)")):
            text = text[: marks.start()]
        return text.rstrip(": ") or text
    return text


def _has_length(heading: str) -> bool:
    period = parse_period(heading)
    return period is not None and period.length is not None and not period.quarter


def _runs_on(above: str, text: str) -> bool:
    return not is_only_scale_note(text) and not is_only_scale_note(above)


def _over_repeats(tier: list[Heading], below: list[list[str]]) -> list[Heading] | None:
    """Where the headings below repeat once for each heading here, each gets one repeat."""
    size, rest = divmod(len(below), len(tier))
    if len(tier) < 2 or size < 2 or rest:
        return None
    shapes = [path[-1:] for path in below]
    if shapes != shapes[:size] * len(tier) or shapes[0] == shapes[1]:
        return None
    groups = [(number * size, number * size + size - 1) for number in range(len(tier))]
    pairs = list(zip(tier, groups, strict=True))
    if any(heading.last < first or heading.first > last for heading, (first, last) in pairs):
        return None
    return [Heading(heading.text, *group) for heading, group in pairs]


def _over_dates(tier: list[Heading], below: list[list[str]]) -> list[Heading]:
    """A heading like "Year ended May 31," also covers the bare years beside those it touches."""
    free = [bool(path) and is_only_period(path[0]) and not _has_length(path[0]) for path in below]
    for heading in tier:
        free[heading.first : heading.last + 1] = [False] * (heading.last - heading.first + 1)
    widened = []
    for text, first, last in tier:
        period = parse_period(text)
        if period and not period.years and is_only_period(text):
            seen = [path[:1] for path in below[first : last + 1]]
            while first and free[first - 1] and below[first - 1][:1] not in seen:
                first -= 1
                free[first] = False
                seen.append(below[first][:1])
            while last + 1 < len(below) and free[last + 1] and below[last + 1][:1] not in seen:
                last += 1
                free[last] = False
                seen.append(below[last][:1])
        widened.append(Heading(text, first, last))
    return widened
