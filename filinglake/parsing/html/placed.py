"""Text placed by coordinates, as in filings converted from PDF. It is laid out like a PDF page."""

from itertools import groupby

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.html.items import Item, Placed
from filinglake.parsing.layout.fragments import ASCENT, Fragment, cell_ranges
from filinglake.parsing.layout.page import read_blocks
from filinglake.parsing.layout.rules import Rules

# A few placed lines are a logo's caption or a footer; this many are a page.
_MIN_PLACED_LINES = 6
# A longer text is a paragraph that wraps, so where its words stand is unknown.
_MAX_LINE_CHARACTERS = 200
_DEFAULT_POINTS = 10.0
# Widths in ems, as in Times, where the markup gives only the left edge.
_NARROW_CHARACTERS = " .,:;()'-ijlftr"
_NARROW_EMS, _WIDE_EMS = 0.28, 0.5


def place(items: list[Item], left: float, top: float, container: int) -> list[Item]:
    """The content of an element at these coordinates in its container."""
    if len(items) == 1 and isinstance(line := items[0], TextBlock):
        if len(line.text) <= _MAX_LINE_CHARACTERS:
            return [Placed(line, left, top, container)]
        return items
    return [
        Placed(item.line, left + item.left, top + item.top, container)
        if isinstance(item, Placed)
        else item
        for item in items
    ]


def lay_out_placed(items: list[Item]) -> list[Item]:
    """The items, with the placed lines of each container turned into blocks."""
    result: list[Item] = []
    for container, run in groupby(items, lambda item: getattr(item, "container", None)):
        if container is None:
            result += run
            continue
        lines = [item for item in run if isinstance(item, Placed)]
        if len(lines) < _MIN_PLACED_LINES:
            result += [placed.line for placed in lines]
        else:
            fragments = [piece for placed in lines for piece in _fragments(placed)]
            result += read_blocks(fragments, Rules())
    return result


def _fragments(placed: Placed) -> list[Fragment]:
    line = placed.line
    size = line.size or _DEFAULT_POINTS

    def edge(position: int) -> float:
        narrow = sum(line.text.count(character, 0, position) for character in _NARROW_CHARACTERS)
        return placed.left + size * (narrow * _NARROW_EMS + (position - narrow) * _WIDE_EMS)

    baseline = placed.top + ASCENT * size
    return [
        Fragment(
            line.text[start:end], edge(start), edge(end), baseline, size, line.bold, line.italic
        )
        for start, end in cell_ranges(line.text)
    ]
