"""Page breaks and page numbers, and pages for documents that mark none."""

import re

from filinglake.parsing.blocks import Block, BlockPage, Grid, TextBlock

# A printed page of a filing holds about 4,000 characters.
PAGE_CHARACTERS = 4000
# Past this share of a page, a heading starts the next one.
_HEADING_CUT_SHARE = 0.6
# Headings and the captions above a table are no longer than this.
_CAPTION_CHARACTERS = 160
_MAX_CAPTION_BLOCKS = 5
# No printed page holds this much, so the filer has left such a stretch unmarked.
_OVERSIZE_CHARACTERS = 4 * PAGE_CHARACTERS

# A number after the tag counts the sheets, and is not the page number that is printed.
SHEET_BREAK = re.compile(r"<PAGE>(?:[ \t]*\d+(?=[ \t]*$))?|\f", re.IGNORECASE | re.MULTILINE)
"""In typewritten text."""
PAGE_LABEL = r"(?:[A-Z]{1,3} ?[-–] ?|[FKS])?\d{1,3}|1\d{3}(?<!19\d\d)"
"""`12`, `F-3` or `K12`, but no year."""
PAGE_NUMBER = re.compile(
    rf"(?:(?i:page) )?[-–—\[ ]*({PAGE_LABEL}|[ivx]{{1,6}})[-–—\]. ]*(?:(?:of|/) ?\d{{1,4}})?"
)
"""A line that holds nothing else. Its group is the label."""


def pages_of_stretch(blocks: list[Block], has_breaks: bool) -> list[BlockPage]:
    """The blocks between two breaks are one page, if the document marks its pages at all."""
    if blocks and has_breaks and sum(map(block_size, blocks)) <= _OVERSIZE_CHARACTERS:
        return [BlockPage(blocks)]
    return paginate(blocks)


def paginate(blocks: list[Block]) -> list[BlockPage]:
    """Cut blocks into pages of about printed size.

    The cuts depend on the blocks alone, so a document always gets the same pages. No block is
    split, and headings and captions stay with what follows them.
    """
    pages: list[BlockPage] = []
    current: list[Block] = []
    filled = 0
    for block in blocks:
        size = block_size(block)
        at_heading = filled >= PAGE_CHARACTERS * _HEADING_CUT_SHARE and _is_heading(block)
        if current and (filled + size > PAGE_CHARACTERS or at_heading):
            cut = _before_captions(current, block)
            if cut:
                pages.append(BlockPage(current[:cut]))
                current = current[cut:]
                filled = sum(map(block_size, current))
        current.append(block)
        filled += size
    if current:
        pages.append(BlockPage(current))
    return pages


def block_size(block: Block) -> int:
    """The number of characters in a block."""
    if isinstance(block, TextBlock):
        return len(block.text)
    return sum(len(cell.text) + 1 for row in block.rows for cell in row)


def _is_heading(block: Block) -> bool:
    return (
        isinstance(block, TextBlock)
        and len(block.text) <= _CAPTION_CHARACTERS
        and (block.bold or block.level is not None or block.text.isupper())
    )


def _is_caption(block: Block) -> bool:
    return isinstance(block, TextBlock) and (
        block.text.endswith(":")
        or (len(block.text) <= _CAPTION_CHARACTERS and not block.text.endswith("."))
    )


def _before_captions(page: list[Block], following: Block) -> int:
    """Where the page ends, so that the blocks which introduce `following` move along with it."""
    introduces = _is_caption if isinstance(following, Grid) else _is_heading
    cut = len(page)
    while cut and len(page) - cut < _MAX_CAPTION_BLOCKS and introduces(page[cut - 1]):
        cut -= 1
    return cut
