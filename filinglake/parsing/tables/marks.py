"""Footnote marks: at the end of a heading, or in a column of their own."""

import re

from filinglake.parsing.figures import MARK
from filinglake.parsing.tables.columns import Columns
from filinglake.parsing.tables.entries import Entry

_MARKS = re.compile(rf"(?:,? ?{MARK})+")
_MAX_MARK_CHARACTERS = 16
_TRAILING_MARKS = re.compile(rf"(?:,? ?{MARK}){{1,6}}:?$")
_MARKS_WINDOW = 40


def without_marks(text: str) -> str:
    """A heading without the footnote marks and colon at its end."""
    if text[-1] in ")]*†‡§¹²³⁴⁵⁶⁷⁸⁹:":
        marks = _TRAILING_MARKS.search(text, max(1, len(text) - _MARKS_WINDOW))
        if marks and not text.endswith(("401(k)", "(s)")):
            text = text[: marks.start()]
        return text.rstrip(": ") or text
    return text


def join_mark_columns(body: list[list[Entry]], headings: list[Entry], columns: Columns) -> bool:
    """Move columns of marks to the values before them, or "(1)" reads as minus one. True if any.

    A column of small losses looks the same, but has a heading to itself.
    """
    marks = [entry for row in body for entry in row[1:] if _is_mark(entry)]
    suspects = {columns.of(entry) for entry in marks} if headings else set()
    suspects -= {columns.under(heading).start for heading in headings if not _is_mark(heading)}
    if suspects:
        suspects -= {columns.of(entry) for row in body for entry in row if not _is_mark(entry)}
    if not suspects:
        return False
    for row in body:
        kept = row[:1]
        for entry in row[1:]:
            if columns.of(entry) in suspects:
                kept[-1].text += f" {entry.text}"
            else:
                kept.append(entry)
        row[:] = kept
    return True


def _is_mark(entry: Entry) -> bool:
    text = entry.text
    return text[0] in "([*†‡" and len(text) <= _MAX_MARK_CHARACTERS and bool(_MARKS.fullmatch(text))
