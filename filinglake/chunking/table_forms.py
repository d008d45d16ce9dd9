"""A Markdown table in the two forms that the papers compare: plain text and JSON."""

import json
from typing import Literal

from filinglake.chunking.table_text import CELL_BORDER, table_lines


def table_rows(markdown: str, form: Literal["text", "json"]) -> list[str]:
    """One line for each row. In JSON, each figure stays with its row's and column's headings."""
    heading, rows = table_lines(markdown)
    if form == "text" or not rows:
        return [" ".join(filter(None, _cells(line))) + "\n" for line in (heading, *rows)]
    names: list[str] = []
    for number, name in enumerate(_cells(heading), 1):
        name = name or ("row" if number == 1 else f"column {number}")
        names.append(f"{name} ({number})" if name in names else name)
    records = (
        {name: cell for name, cell in zip(names, _cells(row), strict=False) if cell} for row in rows
    )
    return [json.dumps(record, ensure_ascii=False) + "\n" for record in records if record]


def _cells(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in CELL_BORDER.split(line)[1:-1]]
