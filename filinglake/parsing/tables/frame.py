"""The shape of a table: which rows are headings, which cells are labels, which are values."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

from filinglake.parsing.tables.columns import Columns, Heading
from filinglake.parsing.tables.entries import Entry
from filinglake.parsing.tables.headers import MAX_HEADING_ROWS, Header, next_header
from filinglake.parsing.tables.layout_grids import Rows, has_figures
from filinglake.parsing.tables.marks import join_mark_columns
from filinglake.parsing.tables.period_phrases import is_only_period, parse_period
from filinglake.parsing.tables.scales import is_only_scale_note

_NO_VALUE = re.compile(r"n/?[am]|n\.[am]\.?|none|\*+|not (?:applicable|meaningful)", re.IGNORECASE)
_RANGE = re.compile(r"\$? ?\(?[\d.,]+\)? ?%? ?(?:[-–—]|to) ?\$? ?\(?[\d.,]+\)? ?%?")
# Every row is written out over all columns. A wider grid is no printed table, and stays text.
MAX_COLUMNS = 200
# With one word to a line, as on a typewriter, they take more rows. Those above are a caption.
_MAX_HEADER_ROWS = 16
_MAX_HEADING_CHARACTERS = 200
# Words after the label make a column of their own when this share of the rows has them.
_TEXT_COLUMN_SHARE = 0.3


@dataclass(slots=True)
class Row:
    header: Header
    label: str
    depth: tuple[int, float]
    """The label's grid column and its indent there."""
    bold: bool
    values: list[tuple[int, Entry]] = field(default_factory=list)
    """With the column of each."""
    repeats_label: bool = False
    """The label is that of a cell that spans down from the row above."""


@dataclass(slots=True)
class Frame:
    above: Rows
    """Title lines that the grid holds."""
    rows: list[Row]
    below: Rows
    """Footnotes that the grid holds."""
    column_count: int


def build_frame(rows: Rows) -> Frame | None:
    """None where the rows have no column of values."""
    numeric = [has_figures(row) and not _is_numbered_heading(row) for row in rows]
    top = _body_start(rows, numeric)
    data = [row for row, is_numeric in zip(rows, numeric, strict=True) if is_numeric] or rows[top:]
    edge = _stub_edge(data, rows[:top])
    if edge is None:
        return None
    parts = [_split(row, edge) for row in rows]
    while top and not parts[top - 1][1] and any(values for _, values in parts[: top - 1]):
        if _belongs_to_header(rows[top - 1][0].text):
            break
        top -= 1
    first = next((position for position in range(top) if parts[position][1]), None)
    if first is None:
        # Without headings, the lines down to a note on scale are the caption.
        notes = [
            position + 1 for position in range(top) if is_only_scale_note(rows[position][0].text)
        ]
        first = top = max(notes, default=0)
    first = max(first, top - _MAX_HEADER_ROWS)
    bottom = len(rows)
    while bottom > top and not parts[bottom - 1][1]:
        bottom -= 1

    is_heading = [position < top for position in range(bottom)]
    if any(numeric):
        _mark_inner_headings(parts, numeric, is_heading, top)
    body_values = [parts[row][1] for row in range(top, bottom) if not is_heading[row]]
    if not any(body_values):
        return None
    columns = Columns(list(chain.from_iterable(body_values)))
    if len(columns) > MAX_COLUMNS:
        return None
    headings = [entry for _, entries in parts[first:top] for entry in entries]
    if join_mark_columns(body_values, headings, columns):
        columns = Columns(list(chain.from_iterable(body_values)))
    if top > first:
        columns.add_empty(max((entries for _, entries in parts[:top]), key=len)[:MAX_COLUMNS])
    body = _body(parts[first:bottom], is_heading[first:], columns)
    return Frame(rows[:first], body, rows[bottom:], len(columns))


def _body_start(rows: Rows, numeric: list[bool]) -> int:
    """The first row that is no heading."""
    if not any(numeric):
        return next(position for position, row in enumerate(rows) if len(row) > 1) + 1
    first = numeric.index(True)
    top = 0
    headed = False
    while top < first:
        row = rows[top]
        if headed and len(row) > 1 and (_holds_values(row[1:]) or _is_plain_after_bold(rows, top)):
            break
        headed = headed or len(row) > 1 or row[0].start > 0
        top += 1
    if top > MAX_HEADING_ROWS and sum(len(row) > 1 for row in rows[:top]) > MAX_HEADING_ROWS:
        return next(position for position, row in enumerate(rows) if len(row) > 1) + 1
    return top


def _is_plain_after_bold(rows: Rows, position: int) -> bool:
    row, above = rows[position], rows[position - 1]
    return (
        above[-1].cell.bold
        and row[0].start == 0
        and len(row) <= len(above) + 1
        and not any(entry.cell.bold or is_only_period(entry.text) for entry in row)
        and not is_only_scale_note(row[0].text)
    )


def _is_numbered_heading(row: list[Entry]) -> bool:
    """Headings among which one reads as a number: "1-3 years", "5 years", "Total"."""
    figures = [entry.figure for entry in row[1:] if entry.figure and not entry.figure.like_year]
    if len(row) - 1 > 2 * len(figures) and is_only_scale_note(row[0].text):
        return True
    if (
        len(row) > 2
        and figures
        and all(figure.unit in ("years", "months", "days") for figure in figures)
    ):
        return all(entry.cell.bold for entry in row[1:]) or row[0].start > 0
    return False


def _holds_values(entries: list[Entry]) -> bool:
    return any(
        len(entry.text) > _MAX_HEADING_CHARACTERS
        or _NO_VALUE.fullmatch(entry.text)
        or (_RANGE.fullmatch(entry.text) and ("%" in entry.text or "$" in entry.text))
        for entry in entries
    )


def _belongs_to_header(stub: str) -> bool:
    if is_only_scale_note(stub):
        return True
    period = parse_period(stub)
    return period is not None and not period.years and is_only_period(stub)


def _stub_edge(data: Rows, headings: Rows) -> int | None:
    """The grid column where the labels end and the values begin."""
    numbers = [
        entry.start
        for row in data
        for entry in (row[1:] or row)
        if entry.figure and not entry.figure.like_year
    ]
    headed = {entry.start for row in headings for entry in row if entry.text.lower() != "year"}
    # A year beside the label, with no heading of its own, says which period the row is for.
    words = Counter(
        entry.start
        for row in data
        for entry in row[1:]
        if entry.start in headed or not (entry.figure and entry.figure.like_year)
    )
    common = [start for start, count in words.items() if count >= len(data) * _TEXT_COLUMN_SHARE]
    edge = min(numbers + common, default=None)
    if edge is not None and all(row[0].figure and row[0].figure.currency for row in data):
        return min(edge, *(row[0].start for row in data))
    return edge


def _split(row: list[Entry], edge: int) -> tuple[list[Entry], list[Entry]]:
    """A row's label and the rest."""
    for position, entry in enumerate(row):
        reaches_in = entry.end > edge and (position or (entry.start and entry.figure))
        if entry.start >= edge or reaches_in or (entry.end > edge > 1 == edge - entry.start):
            return row[:position], row[position:]
    return row, []


def _mark_inner_headings(
    parts: list[tuple[list[Entry], list[Entry]]],
    numeric: list[bool],
    is_heading: list[bool],
    top: int,
) -> None:
    """Mark the rows that head a further run of rows, from the bottom up."""
    known = {entry.text for _, entries in parts[:top] for entry in entries}
    number_starts = [
        entry.start
        for position in range(top, len(is_heading))
        if numeric[position]
        for entry in parts[position][1]
        if entry.figure
    ]
    numbers_from = min(number_starts, default=0)
    room = 0
    for position in range(len(is_heading) - 1, top - 1, -1):
        label, entries = parts[position]
        if numeric[position]:
            room = MAX_HEADING_ROWS
        elif entries and room and entries[-1].end > numbers_from:
            is_heading[position] = not _holds_values(entries) and (
                not label
                or _belongs_to_header(label[0].text)
                or all(entry.text in known for entry in entries)
                or all(entry.cell.bold for entry in entries)
                or all(is_only_period(entry.text) for entry in entries)
            )
            room -= is_heading[position]


def _body(
    parts: list[tuple[list[Entry], list[Entry]]], is_heading: list[bool], columns: Columns
) -> list[Row]:
    rows: list[Row] = []
    header = Header([], [], [[] for _ in range(len(columns))])
    stub: list[str] = []
    tiers: list[list[Heading]] = []
    spanning = 0
    for (label, entries), heads in zip(parts, is_heading, strict=True):
        text = " ".join(entry.text for entry in label)
        if heads:
            stub += [text] if text else []
            tiers += [columns.headings(entries)] if entries else []
            continue
        if tiers:
            header = next_header(header, stub, tiers, len(columns))
            stub, tiers = [], []
        values = [(columns.of(entry), entry) for entry in entries]
        if len(label) > 1 and label[-1].figure and label[-1].figure.like_year:
            name = " ".join(entry.text for entry in label[:-1])
            rows.append(Row(header, name, (label[0].start, label[0].cell.indent), False))
            label, text = label[-1:], label[-1].text
        if label:
            cell = label[0].cell
            spanning = cell.row_span - 1
            rows.append(Row(header, text, (cell.column, cell.indent), cell.bold, values))
        elif spanning and rows:
            spanning -= 1
            above = rows[-1]
            rows.append(Row(header, above.label, above.depth, above.bold, values, True))
        else:
            rows.append(Row(header, "", (0, 0.0), False, values))
    return rows
