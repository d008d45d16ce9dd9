"""The horizontal lines drawn on a page, which show how far a column heading reaches."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property

from filinglake.parsing.blocks import Box
from filinglake.parsing.layout.fragments import Fragment

JOINT = 1.2
"""In points. Browsers draw one rule as a piece for each cell, and the pieces nearly touch."""
REACH = 0.9
"""In ems. How far under its heading's baseline a rule lies."""


class Rules:
    """Found on first use, as that costs nearly as much as the page's text."""

    def __init__(self, find: Callable[[], Iterable[Box]] = tuple) -> None:
        self._find = find

    @cached_property
    def _pieces(self) -> list[tuple[float, float, float]]:
        return sorted(
            ((top + bottom) / 2, left, right) for left, top, right, bottom in self._find()
        )

    def under(self, fragment: Fragment) -> tuple[float, float] | None:
        """The left and right end of the unbroken rule just below the middle of a fragment."""
        first = bisect_left(self._pieces, (fragment.baseline,))
        end = bisect_left(self._pieces, (fragment.baseline + REACH * fragment.size,))
        start = reached = float("-inf")
        for left, right in sorted(piece[1:] for piece in self._pieces[first:end]):
            if left > reached + JOINT:
                if left > fragment.middle:
                    break
                start = left
            reached = max(reached, right)
        return (start, reached) if reached > fragment.middle else None
