"""What a row's label, or the heading of a roll-forward's column, says about time."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from filinglake.parsing.tables.period_phrases import Phrase, is_only_period, parse_period

_OPENING = re.compile(
    r"\b(?:beginning|start) of (?:the )?(?:fiscal )?(?:period|year|quarter)"
    r"|^(?:beginning|opening)\b|\b(?:beginning|opening) balance|[-–—,] ?beginning$"
)
_CLOSING = re.compile(
    r"\bend of (?:the )?(?:fiscal )?(?:period|year|quarter)|^(?:ending|closing)\b"
    r"|\b(?:ending|closing) balance|[-–—,] ?ending$|\b(?:period|year)[- ]end$"
)
# A label with these words describes a thing that has a date; the date is not the figure's.
_DESCRIBES = re.compile(
    r"\b(?:due|matur\w+|expir\w+|dated|payable|authorized|par value|respectively|notes?|through"
    r"|effective|thereafter|after|before|prior|remainder|remaining|program|plan)\b"
)
_BALANCE = re.compile(r"\b(?:balances?|outstanding|(?:non-?|un)vested|as of|at)\b")
_BALANCE_ITEM = re.compile(
    r"(?:total )?(?:identifiable |segment |current |long-lived )?(?:assets|liabilities)"
    r"|total (?:\w+ )?(?:debt|(?:\w+holders['’]? )?equity)|working capital",
    re.IGNORECASE,
)
_PARENTHESES = re.compile(r"\([^()]*\)")
# A longer label is a description, in which a date or "beginning of the year" is incidental.
_MAX_LABEL_CHARACTERS = 110


class RowDate(NamedTuple):
    """What a row's label says about time."""

    phrase: Phrase | None
    role: Literal["period", "balance", "opening", "closing"]
    of_year: bool = False
    """It is the opening balance of a year, whatever the period of its column."""


@lru_cache(maxsize=8192)
def row_date(label: str) -> RowDate | None:
    if len(label) > _MAX_LABEL_CHARACTERS:
        return None
    if "(" in label and not is_only_period(label):
        label = _PARENTHESES.sub("", label).strip()
    lower = label.lower()
    phrase = parse_period(label)
    if phrase and not (phrase.years or phrase.month or phrase.length):
        phrase = None
    if phrase and is_only_period(label):
        is_day = phrase.day and not (phrase.length or phrase.start)
        return RowDate(phrase, "balance" if is_day else "period")
    if phrase and len(phrase.dates) <= 1 and not _DESCRIBES.search(lower):
        if phrase.length and phrase.years and not _BALANCE.search(lower):
            return RowDate(phrase, "period")
        if phrase.day or (len(phrase.years) == 1 and _BALANCE.search(lower)):
            return RowDate(phrase, "balance")
    if "included" in lower:
        return None
    if ("begin" in lower or "open" in lower or "start" in lower) and _OPENING.search(lower):
        return RowDate(None, "opening", "year" in lower)
    if ("end" in lower or "clos" in lower) and _CLOSING.search(lower):
        return RowDate(None, "closing")
    return None


def is_balance_item(label: str) -> bool:
    """Whether the label is of an amount held on a day, even under "Year ended"."""
    return _BALANCE_ITEM.fullmatch(label.partition(" (")[0]) is not None
