"""What every reader produces: pages of text runs and cell grids, in reading order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left corner of a PDF page."""


@dataclass(slots=True)
class TextBlock:
    """A paragraph, heading or list item, on one line. Style is for the block as a whole."""

    text: str
    bold: bool = False
    italic: bool = False
    size: float | None = None
    """Font size in points, where the format has one."""
    level: int | None = None
    """Heading level, where the markup states one."""
    box: Box | None = None


@dataclass(slots=True)
class GridCell:
    """A cell that holds text, as the reader found it: `$` and `)` may still stand apart."""

    text: str
    column: int
    column_span: int = 1
    row_span: int = 1
    bold: bool = False
    indent: float = 0.0
    """How far the text starts from the column's left edge, in points."""
    concept: str | None = None
    """The inline XBRL concept that tags the cell's number."""
    box: Box | None = None


@dataclass(slots=True)
class Grid:
    """Rows of non-empty cells, left to right. It may be a data table or mere layout."""

    rows: list[list[GridCell]]


Block = TextBlock | Grid


def texts_of(blocks: Iterable[Block]) -> Iterator[TextBlock | GridCell]:
    """Each paragraph and each cell, in reading order."""
    for block in blocks:
        if isinstance(block, TextBlock):
            yield block
        else:
            for row in block.rows:
                yield from row


@dataclass(slots=True)
class BlockPage:
    blocks: list[Block]
    scanned: bool = False
    """The page is a picture of text. Its blocks, if any, come from OCR."""


@dataclass(slots=True)
class BlockDocument:
    pages: list[BlockPage]
    cover_facts: dict[str, list[str]] = field(default_factory=dict)
    """Inline XBRL `dei:` facts, by concept name without the prefix."""
