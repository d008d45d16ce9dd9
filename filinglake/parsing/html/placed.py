"""Text placed by coordinates, as in filings converted from PDF. It is laid out like a PDF page."""

from itertools import groupby

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.html.items import Item, Placed
from filinglake.parsing.layout.fragments import ASCENT, Fragment, cell_ranges, character_offsets
from filinglake.parsing.layout.page import read_unboxed_blocks

# A few placed lines are a logo's caption or a footer; this many are a page.
_MIN_PLACED_LINES = 6
# A longer text is a paragraph that wraps, so where its words stand is unknown.
_MAX_LINE_CHARACTERS = 200
_DEFAULT_POINTS = 10.0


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
            result += read_unboxed_blocks(fragments)
    return result


def _fragments(placed: Placed) -> list[Fragment]:
    line = placed.line
    size = line.size or _DEFAULT_POINTS
    # The markup gives only the left edge.
    edges = [placed.left + size * offset for offset in character_offsets(line.text)]
    baseline = placed.top + ASCENT * size
    return [
        Fragment(
            line.text[start:end], edges[start], edges[end], baseline, size, line.bold, line.italic
        )
        for start, end in cell_ranges(line.text)
    ]
