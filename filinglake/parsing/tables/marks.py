"""Footnote marks that stand in a column of their own, where "(1)" would read as minus one."""

import re

from filinglake.parsing.tables.columns import Columns
from filinglake.parsing.tables.entries import Entry
from filinglake.parsing.tables.figures import MARK

_MARKS = re.compile(rf"(?:,? ?{MARK})+")
_MAX_MARK_CHARACTERS = 16


def join_mark_columns(body: list[list[Entry]], headings: list[Entry], columns: Columns) -> bool:
    """Move such marks to the values before them. True if there were any.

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
