"""The columns that a reader sees, found from where a grid's values stand."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from filinglake.parsing.tables.entries import Entry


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
