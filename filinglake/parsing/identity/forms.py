"""Form types: how they are spelled, and which of them report on a period."""

import re

EARNINGS = "EARNINGS"
TRANSCRIPT = "TRANSCRIPT"
ANNUAL_REPORT = "ANNUAL REPORT"

_ANNUAL = ("10-K", "10-K405", "10-KT", "10-KSB", "10-KSB40", "20-F", "40-F", "11-K", "ARS")
_QUARTERLY = ("10-Q", "10-QT", "10-QSB")
_CURRENT = ("8-K", "8-K12B", "8-K12G3", "8-K15D5", "6-K")
_OTHER = ("DEF 14A", "S-1", "S-3", "S-4", "S-8", "F-1", "F-3", "F-4", EARNINGS, TRANSCRIPT)
_NICKNAMES = {
    "PROXY": "DEF 14A",
    "EARNINGSRELEASE": EARNINGS,
    "EARNINGSCALL": TRANSCRIPT,
    "10KANNUALREPORT": "10-K",
}


def _letters(form: str) -> str:
    return re.sub(r"[\W_]", "", form).upper().removeprefix("FORM")


_SPELLINGS = _NICKNAMES | {
    _letters(form + ending): form + ending
    for form in (*_ANNUAL, *_QUARTERLY, *_CURRENT, *_OTHER, ANNUAL_REPORT)
    for ending in ("", "/A")
}


def known_form(text: str) -> str | None:
    """EDGAR's spelling of a common form: `10k` is `10-K`."""
    return _SPELLINGS.get(_letters(text))


def is_annual(form: str | None) -> bool:
    return _original(form) in (*_ANNUAL, ANNUAL_REPORT)


def is_quarterly(form: str | None) -> bool:
    return _original(form) in _QUARTERLY


def is_current(form: str | None) -> bool:
    return _original(form) in _CURRENT


def is_amendment(form: str | None) -> bool:
    return (form or "").endswith("/A")


def _original(form: str | None) -> str:
    return (form or "").removesuffix("/A")
