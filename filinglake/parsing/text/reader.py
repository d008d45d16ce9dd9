"""Plain text as pages of blocks."""

import re

from filinglake.parsing.blocks import Block, BlockDocument, BlockPage, Grid
from filinglake.parsing.layout.page import read_blocks
from filinglake.parsing.layout.rules import Rules
from filinglake.parsing.pagination import PAGE_CHARACTERS, block_size, paginate
from filinglake.parsing.text.typewriter import set_type

LONGEST_PAGE = 4 * PAGE_CHARACTERS
"""More than fits on any sheet: the filer marked only some of the breaks."""

# A number after the tag counts the sheets, and is not the page number that is printed.
_PAGE_BREAK = re.compile(r"<PAGE>(?:[ \t]*\d+(?=[ \t]*$))?|\f", re.IGNORECASE | re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f\u200b\ufeff]")


def read_text(text: str) -> BlockDocument:
    """Pages follow `<PAGE>` and form feeds. Text without them is cut between blocks."""
    text = _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).replace("\xa0", " ")
    sheets = _PAGE_BREAK.split(text)
    pages = []
    for fragments in set_type(sheets):
        blocks = read_blocks(fragments, Rules())
        _forget_geometry(blocks)
        if len(sheets) == 1 or sum(map(block_size, blocks)) > LONGEST_PAGE:
            pages += paginate(blocks)
        elif blocks:
            pages.append(BlockPage(blocks))
    return BlockDocument(pages)


def _forget_geometry(blocks: list[Block]) -> None:
    """Positions and sizes were made up for the layout, and point at nothing in the file."""
    for block in blocks:
        block.box = None
        if isinstance(block, Grid):
            for row in block.rows:
                for cell in row:
                    cell.box = None
        else:
            block.size = None
