"""A grid's rows, with the stray `$`, `)` and `%` cells joined to their numbers."""

import re
from dataclasses import dataclass

from filinglake.parsing.blocks import Box, GridCell
from filinglake.parsing.figures import CURRENCY, MARK, SUFFIX, Figure, parse_figure, without_padding

_OPENS = re.compile(rf"\(? ?(?:{CURRENCY}) ?\(?|\(")
_CLOSES = re.compile(rf"(?=.)%? ?\)? ?(?:{SUFFIX})? ?\)?(?:,? ?{MARK})*")
_LETTER_MARKS = re.compile(r"(?:\([a-zA-Z]\),? ?)+")
_TRAILING_CURRENCY = re.compile(rf"(.*[^ ]) ({CURRENCY})")
_LEADER = re.compile(r"(?: ?[.…]){3,}+(?P<detached>(?= |$))?")
_RULE = re.compile(r"[-_=—–─ ]{4,}|[_=]+")
_MAX_STRAY_CHARACTERS = 14
_MAX_CLOSED_CHARACTERS = 200


@dataclass(slots=True)
class Entry:
    """One label, heading or number, over the grid columns from `start` up to `end`."""

    text: str
    start: int
    end: int
    figure: Figure | None
    cell: GridCell
    box: Box | None


def join_strays(row: list[GridCell]) -> list[Entry]:
    entries: list[Entry] = []
    opening: Entry | None = None
    for cell in row:
        text = cell.text
        if ".." in text or ". ." in text or "…" in text:
            text = _LEADER.sub(_unless_attached, text).strip()
        if not text:
            continue
        figure = parse_figure(text)
        entry = Entry(text, cell.column, cell.column + cell.column_span, figure, cell, cell.box)
        if figure is None:
            if text[0] in "-_=—–─" and _RULE.fullmatch(text):
                continue
            if len(text) <= _MAX_STRAY_CHARACTERS:
                if _OPENS.fullmatch(text):
                    if opening and text != "(":
                        entries.append(opening)
                    elif opening:
                        entry.text, entry.start = opening.text + text, opening.start
                    opening = entry
                    continue
                if entries and not opening and _close(entries[-1], entry):
                    continue
            if text[-1] == "$" and cell is not row[-1] and not opening:
                opening = _split_off_currency(entry)
                entries.append(entry)
                continue
        if opening:
            _open(opening, entry, entries)
            opening = None
        entries.append(entry)
    if opening:
        entries.append(opening)
    return entries


def _unless_attached(dots: re.Match[str]) -> str:
    """Dots that run into a word stay. They are matched all the same, to be passed over at once."""
    return dots[0] if dots["detached"] is None else ""


def _open(opening: Entry, entry: Entry, entries: list[Entry]) -> None:
    joined = opening.text + (" " if opening.text[-1].isalpha() else "") + entry.text
    figure = parse_figure(joined)
    if figure or entry.text[0].isdigit():
        entry.text, entry.figure = without_padding(joined), figure
        entry.start = max(opening.start, entry.start - 1) if opening.box else opening.start
    else:
        entries.append(opening)


def _close(entry: Entry, closing: Entry) -> bool:
    """Join a closing cell to the entry before it, if it belongs there."""
    text = closing.text
    if len(entry.text) > _MAX_CLOSED_CHARACTERS or not _CLOSES.fullmatch(text):
        return False
    if entry.figure is None or entry.figure.like_year:
        if text[0] != ")" and not (_LETTER_MARKS.fullmatch(text) and closing.start == entry.end):
            return False
    elif text[0].isalpha() and closing.start > entry.end:
        return False
    entry.text = without_padding(entry.text + ("" if text[0] in ")%" else " ") + text)
    entry.figure = parse_figure(entry.text)
    return True


def _split_off_currency(entry: Entry) -> Entry | None:
    """In a tight layout, the next column's `$` lands at the end of the number before it."""
    match = _TRAILING_CURRENCY.fullmatch(entry.text)
    if match is None or (figure := parse_figure(match[1])) is None:
        return None
    entry.text, entry.figure = match[1], figure
    return Entry(match[2], entry.end, entry.end, None, entry.cell, entry.box)
