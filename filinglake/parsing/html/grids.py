"""A `<table>` as grids, and as plain flow where its cells wrap whole stretches of the document."""

import re
from functools import lru_cache

from filinglake.errors import UnreadableInputError
from filinglake.parsing.blocks import Block, Grid, GridCell, TextBlock, texts_of
from filinglake.parsing.html.items import Content, Item, Mark, Placed
from filinglake.parsing.html.placed import lay_out_placed
from filinglake.parsing.pagination import block_size

# Filings span a few hundred at most. A span is only ever a number here, never a run of copies.
MAX_SPAN = 100_000
# Each row steps around the cells that reach into it from above; real tables have a few dozen.
MAX_OPEN_ROW_SPANS = 1000
# A cell with several paragraphs and more text than this is part of the page, not of a table.
_WRAPPER_CHARACTERS = 800
_SPAN = re.compile(r"\s*\+?0*([1-9][0-9]{0,8})")


class GridBuilder:
    """Takes a table's cells in source order."""

    def __init__(self) -> None:
        self._items: list[Item] = []
        self._rows: list[list[GridCell]] = []
        self._cells: list[tuple[Content, int, int, int]] = []
        self._row = self._column = 0
        self._from_above: dict[int, tuple[int, int]] = {}
        """By first column: the column after the span, and the row after it."""

    def add_cell(self, content: Content | None, colspan: str | None, rowspan: str | None) -> None:
        column = self._column
        while column in self._from_above:
            column = self._from_above[column][0]
        width = _span(colspan) if colspan else 1
        height = _span(rowspan) if rowspan else 1
        self._column = column + width
        if height > 1:
            self._from_above[column] = (column + width, self._row + height)
        if content and content.items:
            if len(content.items) > 1 or type(content.items[0]) is Placed:
                content.items = lay_out_placed(content.items)
            self._cells.append((content, column, width, height))

    def end_row(self) -> None:
        cells, self._cells = self._cells, []
        if any(_is_wrapper(cell[0]) for cell in cells):
            self.add_items([item for content, *_ in cells for item in content.items])
        else:
            self._add_row(cells)
        self._row += 1
        self._column = 0
        if self._from_above:
            if len(self._from_above) > MAX_OPEN_ROW_SPANS:
                raise UnreadableInputError(
                    f"An HTML table has more than {MAX_OPEN_ROW_SPANS} cells that span one row. "
                    "Check that the file is a filing."
                )
            spans = self._from_above.items()
            self._from_above = {column: ends for column, ends in spans if ends[1] > self._row}

    def add_items(self, items: list[Item]) -> None:
        """End the grid so far, and put these after it."""
        if self._rows:
            self._items.append(Grid(self._rows))
            self._rows = []
        self._items += items

    def finish(self) -> list[Item]:
        self.add_items([])
        return self._items

    def _add_row(self, cells: list[tuple[Content, int, int, int]]) -> None:
        row: list[GridCell] = []
        for content, column, width, height in cells:
            text, bold = _flatten(content.items)
            if not text:
                continue
            if content.raised and row and len(row[-1].text) < _WRAPPER_CHARACTERS:
                # On its own, the footnote mark "(1)" would read as minus one.
                row[-1].text += f" {text}"
            else:
                row.append(
                    GridCell(text, column, width, height, bold, content.indent, content.concept)
                )
        if row:
            self._rows.append(row)


@lru_cache(maxsize=256)
def _span(attribute: str) -> int:
    """Browsers read the leading digits, and take anything else for one."""
    match = _SPAN.match(attribute)
    span = int(match[1]) if match else 1
    if span > MAX_SPAN:
        raise UnreadableInputError(
            f"An HTML table cell spans more than {MAX_SPAN:,} rows or columns. "
            "Check that the file is a filing."
        )
    return span


def _is_wrapper(content: Content) -> bool:
    items = content.items
    if len(items) == 1 and type(items[0]) is TextBlock:
        return False
    size = 0
    for item in items:
        if item is Mark.PAGE_BREAK or (isinstance(item, Grid) and len(item.rows) > 1):
            return True
        if isinstance(item, Block):
            size += block_size(item)
    return size > _WRAPPER_CHARACTERS


def _flatten(items: list[Item]) -> tuple[str, bool]:
    """A cell's text on one line, and whether it starts bold."""
    if len(items) == 1 and type(only := items[0]) is TextBlock:
        return only.text, only.bold
    runs = list(texts_of(item for item in items if isinstance(item, Block)))
    return " ".join(run.text for run in runs), bool(runs) and runs[0].bold
