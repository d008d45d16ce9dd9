"""A table as Markdown: one heading line, the rule, then one line for each row."""

from filinglake.parsing.tables.frame import Row
from filinglake.parsing.tables.headers import Header


def to_markdown(rows: list[Row], column_count: int) -> str:
    header = rows[0].header
    has_labels = any(row.label or row.header.stub for row in rows)
    lines = [_heading_cells(header), ["---"] * (column_count + 1)]
    for row in rows:
        if row.header is not header:
            header = row.header
            lines.append(_heading_cells(header))
        cells = [row.label] + [""] * column_count
        for column, entry in row.values:
            held = cells[column + 1]
            cells[column + 1] = f"{held} {entry.text}" if held else entry.text
        lines.append(cells)
    return "\n".join(_line(cells if has_labels else cells[1:]) for cells in lines)


def _heading_cells(header: Header) -> list[str]:
    return [" ".join(header.stub), *(" ".join(path) for path in header.paths)]


def _line(cells: list[str]) -> str:
    line = " | ".join(cells)
    if line.count("|") >= len(cells):
        line = " | ".join(cell.replace("|", "\\|") for cell in cells)
    return f"| {line} |"
