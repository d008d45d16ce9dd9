"""A stored table as a grid, and as CSV."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from io import StringIO
from typing import Any

from filinglake_app.web.originals.words import Range, align
from filinglake_app.web.shapes import Cell, Table

_FIELD = re.compile(r"(?<=\| )((?:\\\||[^|\n])*?) (?=\|)")
_LINE = re.compile(r".+")
_RULE_LINE = 1
_LABEL = -1  # In place of a cell's position.
# A spreadsheet runs a cell that starts with one of these, in either width, as a formula.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?[\d.,]*%?")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA_INSIDE = re.compile(r"(?<=[;\t\r\n])(?=[ \"]*[=+\-@])")
_CELL_COLUMNS = ("text", "value", "scale", "unit", "period_start", "period_end")


@dataclass(frozen=True, slots=True)
class PlacedTable:
    table: Table
    ranges: dict[int, Range]
    """Where each cell stands in the page's text, by its position in `cells`."""
    boxes: list[list[float] | None]


def place_table(stored: Mapping[str, Any], text: str, start: int, end: int) -> PlacedTable:
    """The page's `text` holds the table as Markdown, from `start` to `end`."""
    lines = [list(_FIELD.finditer(text, *line.span())) for line in _LINE.finditer(text, start, end)]
    del lines[_RULE_LINE : _RULE_LINE + 1]
    grid = [[field[1].replace("\\|", "|") for field in line] for line in lines]
    filled = [(i, j) for i, line in enumerate(grid) for j, value in enumerate(line) if i and value]
    # With each row's label before its cells, equal figures can't slip into a neighbouring row.
    wanted: list[tuple[int, str]] = []
    for at, cell in enumerate(cells := stored["cells"]):
        if cell["row"] and (not at or cell["row"] != cells[at - 1]["row"]):
            wanted.append((_LABEL, cell["row"][-1]))
        wanted.append((at, cell["text"]))
    found = align([value for _, value in wanted], [grid[i][j] for i, j in filled])
    places = {wanted[here][0]: filled[there] for here, there in found.items()}
    places.pop(_LABEL, None)
    placed = [Cell(**cell, place=places.get(at)) for at, cell in enumerate(cells)]
    return PlacedTable(
        Table(**{**stored, "cells": placed, "grid": grid}),
        {at: lines[i][j].span(1) for at, (i, j) in places.items()},
        [cell["box"] for cell in cells],
    )


def printed_csv(table: Table) -> str:
    """The grid. Its corner states the scale, without which the figures would mislead."""
    headings, *rows = table.grid or [[""]]
    note = table.scale_note or ""
    corner = headings[0] if note in headings[0] else f"{headings[0]} ({note})".strip()
    return _csv([[corner, *headings[1:]], *rows])


def cells_csv(table: Table) -> str:
    """A line for each cell, with its headings and its number."""
    rows = (
        [" > ".join(cell.row), " > ".join(cell.column), *(getattr(cell, n) for n in _CELL_COLUMNS)]
        for cell in table.cells
    )
    return _csv([["row", "column", *_CELL_COLUMNS], *rows])


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    # Without the byte order mark, Excel reads UTF-8 as the system's code page.
    text = StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return f"\ufeff{text.getvalue()}"


def _inert(value: Any) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if not isinstance(value, str) or _PLAIN_NUMBER.fullmatch(value):
        return value
    return "'" * bool(_FORMULA.match(value)) + _FORMULA_INSIDE.sub("'", value)
