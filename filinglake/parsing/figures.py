"""The text of one cell, read as a number."""

import re
from functools import lru_cache
from typing import NamedTuple

CURRENCIES = {
    "$": "USD", "US$": "USD", "U.S.$": "USD", "C$": "CAD", "CA$": "CAD", "Cdn$": "CAD",
    "A$": "AUD", "AU$": "AUD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD", "R$": "BRL",
    "€": "EUR", "£": "GBP", "¥": "¥", "₹": "INR", "₩": "KRW", "RMB": "CNY",
} | {code: code for code in ("USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "CNY")}  # fmt: skip
CURRENCY_SYMBOLS = "$€£¥₹₩"
MULTIPLIERS = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SUFFIX_UNITS = {
    "%": "percent", "percent": "percent", "x": "ratio", "¢": "cents",
    "bp": "basis points", "bps": "basis points", "basis points": "basis points",
    "pt": "points", "pts": "points", "pp": "points", "ppt": "points", "ppts": "points",
    "point": "points", "points": "points", "years": "years", "year": "years", "yrs": "years",
    "months": "months", "days": "days", "shares": "shares",
}  # fmt: skip
_SUFFIX_SCALES = MULTIPLIERS | {"mm": 1e6, "bn": 1e9}
MONEY_SCALES = _SUFFIX_SCALES | {"k": 1e3, "m": 1e6, "b": 1e9}
"""After a currency symbol. Without one, "5m" may be metres and "3M" a company."""
POINTS = frozenset(word for word, unit in _SUFFIX_UNITS.items() if unit.endswith("points"))
"""The words for a difference between two percentages."""

CURRENCY = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
SUFFIX = "(?i:{})\\.?".format("|".join(sorted(_SUFFIX_UNITS | _SUFFIX_SCALES, key=len)[::-1]))
MARK = r"(?:\((?:\d{1,2}|[a-zA-Z])(?:, ?(?:\d{1,2}|[a-zA-Z])){0,5}\)|\[\w{1,2}\]|[*†‡§¹²³⁴-⁹])"
"""A reference to a footnote."""

_FIGURE = re.compile(
    rf"(?P<before>(?:[-+−–(] ?){{0,2}})(?:(?P<currency>{CURRENCY}) ?)?"
    r"(?:(?P<sign>[-+−–(]?) ?(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)"
    r"|(?P<dash>[-‐‑‒–—―−]{1,3}|-0-|[Nn]il))"
    rf"(?: ?(?P<inside>{SUFFIX}))?(?P<closed> ?\))?(?: ?(?P<outside>{SUFFIX}))?"
    rf"(?:,? ?{MARK})*",
    re.ASCII,
)
# Most numbers look like this, which is quicker to read.
_PLAIN = re.compile(r"\d{1,3}(?:,\d{3})*(?:\.\d+)?", re.ASCII)
_LETTER_SCALE = re.compile(r"(.*\d) ?([kmb])(\)?)", re.IGNORECASE)
_PADDING = re.compile(rf"(?<=[({CURRENCY_SYMBOLS}]) +| +(?=[)%])")
_MAX_FIGURE_CHARACTERS = 48
_YEARS = range(1950, 2100)


class Figure(NamedTuple):
    value: float
    """As printed: negative in parentheses, and zero for a dash."""
    decimals: int = 0
    currency: str | None = None
    unit: str | None = None
    """What the cell's own suffix says, such as "percent"."""
    scale: float | None = None
    """What the cell's own suffix says, as in "$1.2 billion"."""
    dash: bool = False
    like_year: bool = False


@lru_cache(maxsize=16384)
def parse_figure(text: str) -> Figure | None:
    """The number that is the whole text, signs, symbols and footnote marks aside."""
    if len(text) > _MAX_FIGURE_CHARACTERS:
        return None
    if _PLAIN.fullmatch(text):
        return Figure(float(text.replace(",", "")), len(text.partition(".")[2]))
    match = _FIGURE.fullmatch(text)
    if match is None:
        return _parse_letter_scale(text)
    before, symbol, sign, digits, dash, inside, closed, outside = match.groups()
    suffix = (inside or outside or "").lower().rstrip(".")
    currency = CURRENCIES.get(symbol)
    unit = _SUFFIX_UNITS.get(suffix)
    if dash:
        return Figure(0.0, 0, currency, unit, dash=True)
    signs = before + sign
    if closed and "(" not in signs:
        return None
    value = float(digits.replace(",", ""))
    like_year = len(digits) == 4 and value in _YEARS and not (signs or symbol or suffix)
    if value and signs.strip("+ "):
        value = -value
    decimals = len(digits.partition(".")[2])
    return Figure(value, decimals, currency, unit, _SUFFIX_SCALES.get(suffix), False, like_year)


def without_padding(text: str) -> str:
    """`$ ( 12 )` as `$(12)`."""
    return _PADDING.sub("", text) if " " in text else text


def _parse_letter_scale(text: str) -> Figure | None:
    if short := _LETTER_SCALE.fullmatch(text):
        figure = parse_figure(short[1] + short[3])
        if figure and figure.currency:
            return figure._replace(scale=MONEY_SCALES[short[2].lower()])
    return None
