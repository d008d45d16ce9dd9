"""Plain text as pages of blocks."""

import re

from filinglake.parsing.blocks import BlockDocument, BlockPage
from filinglake.parsing.layout.fragments import Fragment, cell_ranges
from filinglake.parsing.layout.page import read_blocks

_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN)>", re.IGNORECASE)


def read_text(text: str) -> BlockDocument:
    pages = []
    for page in re.split(r"<PAGE>.*|\f", text):
        fragments = []
        for number, line in enumerate(page.splitlines()):
            line = _TAG.sub(lambda tag: " " * len(tag[0]), line.expandtabs())
            if not line.strip("-=_ "):
                continue
            run = line.strip()
            indent = line.index(run[0])
            for start, end in cell_ranges(run):
                left, right = 6.0 * (indent + start), 6.0 * (indent + end)
                fragments.append(Fragment(run[start:end], left, right, 12.0 * number, 10.0))
        if fragments:
            pages.append(BlockPage(read_blocks(fragments)))
    return BlockDocument(pages)
