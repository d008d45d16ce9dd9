"""A page of positioned text as blocks in reading order."""

from filinglake.parsing.blocks import Block, texts_of
from filinglake.parsing.layout.fragments import Fragment
from filinglake.parsing.layout.grids import read_grid
from filinglake.parsing.layout.lines import assemble_lines
from filinglake.parsing.layout.paragraphs import prose_margin, read_paragraphs
from filinglake.parsing.layout.regions import split_regions
from filinglake.parsing.layout.rules import Rules
from filinglake.parsing.layout.table_extent import find_tables


def read_blocks(fragments: list[Fragment], rules: Rules) -> list[Block]:
    """The fragments may come in any order, and are used up."""
    blocks: list[Block] = []
    for region in split_regions(fragments) if fragments else []:
        lines = assemble_lines(region)
        left = min(line.fragments[0].left for line in lines)
        right = max(line.fragments[-1].right for line in lines)
        margin = prose_margin(lines) or right
        position = 0
        for start, end in find_tables(lines, left, right):
            blocks += read_paragraphs(lines[position:start], margin)
            blocks.append(read_grid(lines[start:end], rules))
            position = end
        blocks += read_paragraphs(lines[position:], margin)
    return blocks


def read_unboxed_blocks(fragments: list[Fragment]) -> list[Block]:
    """For formats whose positions are made up for the layout, and point at nothing in the file."""
    blocks = read_blocks(fragments, Rules())
    for text in texts_of(blocks):
        text.box = None
    return blocks
