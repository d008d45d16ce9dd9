"""Notes such as "(Dollars in millions, shares in thousands, except per share amounts)"."""

import re
from functools import lru_cache
from typing import NamedTuple

from filinglake.parsing.figures import MONEY_SCALES, MULTIPLIERS

_CURRENCY_NAMES = {
    "canadian": "CAD", "cdn": "CAD", "australian": "AUD", "hong kong": "HKD", "euro": "EUR",
    "eur": "EUR", "€": "EUR", "sterling": "GBP", "£": "GBP", "gbp": "GBP", "yen": "JPY",
    "rmb": "CNY", "renminbi": "CNY", "chf": "CHF", "swiss franc": "CHF", "rupee": "INR",
    "dollar": "USD", "usd": "USD", "$": "USD",
}  # fmt: skip
_CURRENCY = re.compile(
    "|".join(rf"\b{name}s?\b" if name[0].isalpha() else re.escape(name) for name in _CURRENCY_NAMES)
)
_WORD = "|".join(MULTIPLIERS)
_OF_UNIT = r" of (?:[a-z.$]+ ){0,2}(?:dollars|shares|euros?|pounds|yen|units|francs|usd|rmb|\$)"
_SCALE = re.compile(
    rf"(?:\bin |in \$ ?)(?:(?:u\.?s\.? ?)?\$ ?|usd |eur |€ ?|£ ?)?(?P<after_in>{_WORD})s?\b"
    rf"(?:{_OF_UNIT}|(?! of ))"
    rf"|(?:^|[($€£] ?|(?:dollars|shares|amounts|usd|eur|rmb|chf),? )(?P<alone>{_WORD})s?"
    rf"(?:{_OF_UNIT}|(?= ?(?:[),;]|$|except|[-–—])))"
    rf"|nearest (?P<nearest>{_WORD})"
    r"|(?P<zeros>(?:\bin |[($€£] ?|^)['’]?000(?:['’]?s\b|(?=\))|$| omitted))"
    r"|[$€£] ?(?:in )?(?P<letters>mm|m|bn|b|k)\b"
)
_SYMBOL = re.compile(r"[$€£]")
_PER_SHARE = re.compile(r"per[- ](?:\w+ ){0,2}?(?:share|unit)s?")
_SHARES = re.compile(r"\b(?:shares?|units|options|awards|rsus)\b")
_NOT_SHARES_ALONE = re.compile(r"dollar|\$|amounts|\band\b|usd|eur")
_FILLER = re.compile(r"\b(?:unaudited|audited|all|amounts?|dollars?|shares?|and|tabular|are)\b|\W")
_SENTENCE_END = re.compile(r"(?<!u\.s)\. ")
_MAX_NOTE_CHARACTERS = 220
# The words that say what a scale is for stand just before it.
_SUBJECT_CHARACTERS = 70


class ScaleNote(NamedTuple):
    text: str
    amounts: float | None
    shares: float | None
    """Only where the note speaks of shares: 1 if it excepts them."""
    currency: str | None


def find_scale_note(text: str) -> ScaleNote | None:
    """The note on scale that a text holds, if any."""
    lower = text.lower()
    if not ("illion" in lower or "thousand" in lower or "000" in lower or _SYMBOL.search(lower)):
        return None
    matches = list(_SCALE.finditer(lower))
    if not matches:
        return None
    start, end = _extent(lower, matches)
    amounts = shares = None
    position = start
    for match in matches:
        if match.start() >= end:
            break
        scale = _multiplier(match)
        subject = _PER_SHARE.sub("", lower[position : match.end()][-_SUBJECT_CHARACTERS:])
        position = match.end()
        names_shares = bool(_SHARES.search(subject))
        if names_shares and shares is None:
            shares = scale
        if amounts is None and (not names_shares or _NOT_SHARES_ALONE.search(subject)):
            amounts = scale
    exceptions = lower[start:end].partition("except")[2]
    if shares is None and _SHARES.search(_PER_SHARE.sub("", exceptions)):
        shares = 1.0
    currency = _CURRENCY.search(lower, start, end)
    return ScaleNote(
        (text if len(text) == len(lower) else lower)[start:end].strip("() .:"),
        amounts,
        shares,
        _CURRENCY_NAMES[currency[0].removesuffix("s")] if currency else None,
    )


heading_scale_note = lru_cache(maxsize=8192)(find_scale_note)
"""The same for headings and labels, which repeat."""


@lru_cache(maxsize=8192)
def is_only_scale_note(text: str) -> bool:
    note = heading_scale_note(text) if len(text) <= _MAX_NOTE_CHARACTERS else None
    if note is None:
        return False
    before_scale = _SCALE.split(note.text.lower(), maxsplit=1)[0]
    return not _FILLER.sub("", text.replace(note.text, "").lower() + before_scale)


def _multiplier(match: re.Match[str]) -> float:
    if match["zeros"]:
        return 1e3
    return MONEY_SCALES[match["letters"] or match["after_in"] or match["alone"] or match["nearest"]]


def _extent(text: str, matches: list[re.Match[str]]) -> tuple[int, int]:
    """The parentheses or the sentence around the first scale."""
    first = matches[0]
    window = max(0, first.start() - _MAX_NOTE_CHARACTERS)
    opening = text.rfind("(", window, first.start() + 1)
    if opening >= 0 and ")" not in text[opening : first.start()]:
        closing = text.find(")", first.end())
        start, end = opening, closing if closing >= 0 else len(text)
        # "(in millions) (shares in thousands)" is one note.
        if closing >= 0 and len(matches) > 1 and text[closing + 1 :].lstrip().startswith("("):
            end = max(end, text.find(")", matches[1].end()))
    else:
        ends = [match.end() for match in _SENTENCE_END.finditer(text, window, first.start())]
        start = ends[-1] if ends else window
        stop = _SENTENCE_END.search(text, first.end())
        end = stop.start() if stop else len(text)
    return start, min(end, first.end() + _MAX_NOTE_CHARACTERS)
