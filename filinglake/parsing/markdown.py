"""Markdown as blocks."""

from filinglake.parsing.blocks import Block, BlockDocument, BlockPage, Grid, GridCell, TextBlock


def read_markdown(text: str) -> BlockDocument:
    blocks: list[Block] = []
    for line in text.splitlines():
        if "|" in line:
            if not blocks or not isinstance(blocks[-1], Grid):
                blocks.append(Grid([]))
            cells = [cell.strip() for cell in line.strip().removeprefix("|").split("|")]
            if line.strip("|-: ") and isinstance(grid := blocks[-1], Grid):
                grid.rows.append([GridCell(cell, n) for n, cell in enumerate(cells) if cell])
        elif title := line.lstrip("#").strip():
            blocks.append(TextBlock(title, level=len(line) - len(line.lstrip("#")) or None))
    return BlockDocument([BlockPage(blocks)])
