"""Tells grids that merely place text from tables, and turns them into text."""

import re
from itertools import pairwise

from filinglake.parsing.blocks import Box, TextBlock
from filinglake.parsing.tables.entries import Entry

Rows = list[list[Entry]]

_LIST_MARKER = re.compile(
    r"[^\w\s$]{1,3}|[a-zA-Z]|\(?(?:\d{1,2}|[a-zA-Z]|[ivxIVX]{1,4})[.)]|\(\d{1,2}\)(?: ?\(\d\))+"
)
_CONTENTS_ENTRY = re.compile(r"(?:item|part|note) +[\dIVX]", re.IGNORECASE)
_PAGE_HEADING = re.compile(r"pages?(?: no\.?| numbers?|\(s\)| reference)?", re.IGNORECASE)
_FORM_FIELD = re.compile(r"/s/|[☐☒☑þ¨]|\((?:zip code|state or other|i\.?r\.?s)", re.IGNORECASE)
_MAX_HEADING_CHARACTERS = 90
_HEADING_ROWS = 3
# Fewer rising numbers than this can be an ordinary column of figures.
_MIN_CONTENTS_ROWS = 6
_MAX_PAGE_NUMBER = 400


def has_figures(row: list[Entry]) -> bool:
    """Whether a row holds a number that is neither a year nor a list marker."""
    for position, entry in enumerate(row):
        figure = entry.figure
        if figure and not figure.like_year and (position or _stands_as_amount(row, entry)):
            return True
    return False


def is_table(rows: Rows) -> bool:
    numeric = [row for row in rows if has_figures(row)]
    if not numeric:
        return _is_text_table(rows)
    if len(rows) == 1:
        figures = [entry.figure for entry in rows[0][1:] if entry.figure]
        return len(figures) > 1 or any(figure.currency for figure in figures)
    return any(len(row) > 1 for row in rows) and not _is_contents(rows, numeric)


def as_text(rows: Rows) -> list[TextBlock]:
    """One block for each row."""
    blocks = []
    for row in rows:
        boxes = [entry.box for entry in row if entry.box]
        bold = max(row, key=lambda entry: len(entry.text)).cell.bold
        text = " ".join(entry.text for entry in row)
        blocks.append(TextBlock(text, bold, box=_enclose(boxes) if boxes else None))
    return blocks


def _enclose(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _stands_as_amount(row: list[Entry], first: Entry) -> bool:
    return bool(first.figure and first.figure.currency) or (len(row) == 1 and first.start > 1)


def _is_text_table(rows: Rows) -> bool:
    """Words in columns under headings, such as a list of officers or exhibits."""
    wide = [row for row in rows if len(row) > 1]
    if len(wide) < 2:
        return False
    heading = wide[0]
    if (
        _LIST_MARKER.fullmatch(heading[0].text)
        or _CONTENTS_ENTRY.match(heading[0].text)
        or any(len(entry.text) > _MAX_HEADING_CHARACTERS for entry in heading)
        or any(entry.text.endswith(":") for entry in heading)
        or any(_FORM_FIELD.match(entry.text) for row in rows for entry in row)
    ):
        return False
    if all(entry.cell.bold for entry in heading):
        return not all(entry.cell.bold for row in wide for entry in row)
    return sum(len(row) > 2 for row in wide) > 2


def _is_contents(rows: Rows, numeric: Rows) -> bool:
    """Titles, each with a page number."""
    pages = []
    for row in numeric:
        last = row[-1]
        if any(entry.figure for entry in row[1:-1]) or not last.text.isdecimal():
            return False
        pages.append(float(last.text))
    if any(_PAGE_HEADING.fullmatch(row[-1].text) for row in rows[:_HEADING_ROWS]):
        return True
    if 2 * sum(bool(_CONTENTS_ENTRY.match(row[0].text)) for row in rows) >= len(numeric):
        return True
    rising = all(page <= following for page, following in pairwise(pages))
    return rising and len(pages) >= _MIN_CONTENTS_ROWS and pages[-1] <= _MAX_PAGE_NUMBER
