"""A table's columns, found from where its body has text."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from filinglake.parsing.layout.fragments import Fragment
from filinglake.parsing.layout.lines import Line

GRAZE = 0.35
"""In ems. Neighbours overlap this much where a `)` hangs under the next column's `$`."""
STRAY = 2.5
"""In ems. A centred dash stands this near to the right-aligned figures of its column."""
RAGGED_VALUES = 3.0
"""In ems. Most rows' first values start this near the leftmost one."""
ROW_BITS = 1024
"""Rows this far apart share a bit, so that a very long table costs no more for each row."""


@dataclass(slots=True)
class Column:
    left: float
    right: float
    rows: int
    """A bit for each line of the body that has text here."""

    def take(self, left: float, right: float, rows: int) -> None:
        if left < self.left:
            self.left = left
        if right > self.right:
            self.right = right
        self.rows |= rows


class Columns:
    """Left to right. The first holds the row labels, and may be empty."""

    def __init__(self, body: list[Line]) -> None:
        size = body[0].size
        self.graze = GRAZE * size
        rows = [line.fragments for line in body if len(line.fragments) > 1]
        first_value = min(cells[1].right for cells in rows)
        starts = sorted(cells[1].left for cells in rows if cells[1].left < first_value)
        self.stub_end = min(starts[len(starts) // 2], starts[0] + RAGGED_VALUES * size) - self.graze
        """Whatever starts a line left of this is a row label."""
        left = min(line.fragments[0].left for line in body)
        stub = Column(left, left, 0)
        figures, words = [], []
        for number, line in enumerate(body):
            cells, bit = line.fragments, 1 << number % ROW_BITS
            if self.is_label(cells[0]):
                stub.take(left, min(cells[0].right, self.stub_end), bit)
                cells = cells[1:]
            for cell in cells:
                if cell.figure:
                    figures.append((cell.left, cell.right, bit))
                elif len(line.fragments) > 1:
                    words.append((cell.right - cell.left, cell.left, cell.right, bit))
        self.all = self._cluster(figures)
        for _, start, end, bit in sorted(words):
            self._add_words(start, end, bit)
        self._merge_strays(STRAY * size)
        self.all.insert(0, stub)
        self._borders = [self.stub_end] + [
            (before.right + after.left) / 2 for before, after in pairwise(self.all[1:])
        ]

    def is_label(self, first: Fragment) -> bool:
        """An unlabelled total may start as far left, as its `$` stands at the edge of its cell."""
        return first.left < self.stub_end and not (first.figure and first.right > self.stub_end)

    def at(self, x: float) -> int:
        """The value column that is nearest to `x`."""
        return bisect_right(self._borders, x) or 1

    def covered(self, fragment: Fragment) -> tuple[int, int]:
        """The first and last value column that a fragment stands over, else the nearest."""
        first, last = self.at(fragment.left), self.at(fragment.right)
        if first == last:
            return first, last
        first += self.all[first].right - self.graze < fragment.left
        last -= self.all[last].left + self.graze > fragment.right
        return (first, last) if first <= last else (self.at(fragment.middle),) * 2

    def _cluster(self, figures: list[tuple[float, float, int]]) -> list[Column]:
        columns: list[Column] = []
        column = Column(0, float("-inf"), 0)
        for left, right, bit in sorted(figures):
            if left < column.right - self.graze and not column.rows & bit:
                column.rows |= bit
                if right > column.right:
                    column.right = right
            else:
                columns.append(column := Column(left, right, bit))
        return columns

    def _add_words(self, left: float, right: float, bit: int) -> None:
        """Narrow cells come first, so that one which spans columns cannot fuse them."""
        end = bisect_right(self.all, right, key=attrgetter("left"))
        under = [column for column in self.all[max(end - 2, 0) : end] if column.right > left]
        if not under:
            self.all.insert(end, Column(left, right, bit))
        elif len(under) == 1:
            under[0].take(left, right, bit)

    def _merge_strays(self, reach: float) -> None:
        merged = self.all[:1]
        for column in self.all[1:]:
            before = merged[-1]
            if column.left - before.right < reach and not column.rows & before.rows:
                before.take(column.left, column.right, column.rows)
            else:
                merged.append(column)
        self.all = merged
