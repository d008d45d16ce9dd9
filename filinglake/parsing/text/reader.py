"""Plain text as pages of blocks."""

import re

from filinglake.parsing.blocks import BlockDocument, TextBlock
from filinglake.parsing.layout.page import read_unboxed_blocks
from filinglake.parsing.pagination import SHEET_BREAK, pages_of_stretch
from filinglake.parsing.prose import ZERO_WIDTH
from filinglake.parsing.text.typewriter import set_type

_CONTROL = re.compile(rf"[\x00-\x08\x0b\x0e-\x1f\x7f{ZERO_WIDTH}]")


def read_text(text: str) -> BlockDocument:
    """Pages follow `<PAGE>` and form feeds. Text without them is cut between blocks."""
    text = _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).replace("\xa0", " ")
    sheets = SHEET_BREAK.split(text)
    pages = []
    for fragments in set_type(sheets):
        blocks = read_unboxed_blocks(fragments)
        for block in blocks:
            if isinstance(block, TextBlock):
                # The size was made up for the layout.
                block.size = None
        pages += pages_of_stretch(blocks, has_breaks=len(sheets) > 1)
    return BlockDocument(pages)
