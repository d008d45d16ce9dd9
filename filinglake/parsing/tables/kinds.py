"""What the words of a row label or column heading say that its numbers count."""

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    AMOUNT = auto()
    PER_SHARE = auto()
    SHARES = auto()
    PERCENT = auto()
    YEARS = auto()
    COUNT = auto()
    """Things, ratios and references, to which a note on amounts does not apply."""


_PER_SHARE = (
    r"\bper[- ](?:[\w-]+ ){0,4}?(?:share|unit|ads|option|award|rsu)\b|\beps\b"
    r"|(?:exercise|share|stock|average|strike|market|closing|purchase) price\b(?! alloc)"
    r"|grant[- ]date (?:fair )?value|average (?:grant[- ]date )?fair value"
)
_SAID_TO_BE_SHARES = (
    r"\((?:in )?shares\)|number of (?:\w+ ){0,3}(?:shares|options|units|awards|warrants|rsus)"
    r"|^[a-z -]{0,30}\bshares (?:issued and )?outstanding(?: at [a-z -]+)?$"
)
_ROW_SHARES = (
    rf"{_SAID_TO_BE_SHARES}"
    r"|(?:average|basic|diluted|dilutive|potential|incremental)[^:;]{0,50}\b(?<!per )shares\b"
    r"|average[^:;]{0,40}\b(?:stock|units) outstanding"
    r"|\bshares (?:\w+ ){0,3}(?:outstanding|used)|share count|^denominator|anti-?dilutive"
    r"|dilutive (?:effect|impact|securities)|effect of dilut|share equivalents"
    r"|^(?:(?:common|ordinary|treasury) )?shares(?: (?:issued|repurchased|purchased|authorized))?$"
    r"|^(?:common )?shares,? (?:at )?(?:beginning|end|period|year)"
)
_YEARS = r"\((?:in )?years\)|in years"
_ROW_KINDS = (
    (Kind.AMOUNT, r"par value|authorized[;,]|at cost|^numerator"),
    (Kind.SHARES, _ROW_SHARES),
    (Kind.PER_SHARE, _PER_SHARE),
    (
        Kind.PERCENT,
        r"\(%\)|^%|%$|\bpercent(?:age)?\b|% of|% change|(?:tax|interest|discount) rate$"
        r"|^return on (?!plan)",
    ),
    (Kind.YEARS, _YEARS),
    (
        Kind.COUNT,
        r"^(?:total |average )?number of|\b(?:ratio|headcount|store count)(?: \(.*\))?$"
        r"|^(?:(?:total|average|full-time|part-time|equivalent) )*employees\b(?: at .*)?$",
    ),
)
_COLUMN_KINDS = (
    (Kind.PERCENT, r"%(?! (?:senior|notes|conv|series))(?<!\d%)|\bpercent|\b(?:rate|yield)s?$"),
    (Kind.YEARS, rf"{_YEARS}|(?:useful|contractual|average) (?:li[fv]es?|term)"),
    (
        Kind.AMOUNT,
        r"\bamounts?$|aggregate|intrinsic|dollar value|par value|\(\$\)$(?<!price \(\$\))",
    ),
    (Kind.PER_SHARE, _PER_SHARE),
    (Kind.AMOUNT, r"\bvalue\b|\bcost\b|capital|earnings|\bequity$"),
    (Kind.SHARES, r"\b(?:shares|options|units|[rp]sus|awards|warrants|securities to be)\b"),
    (Kind.COUNT, r"\bnumber\b|^no\. of|\(#\)|^notes?$|^age$|\bratio$"),
)
_ROW_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _ROW_KINDS]
_COLUMN_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _COLUMN_KINDS]
_ROW_WORDS = re.compile(
    r"share|per[- ]|eps|price|value|%|percent|rate|ratio|years|number|dilut|ator|employ|count|cost"
    r"|outstanding|return"
)
_COUNTS_SHARES = re.compile(_SAID_TO_BE_SHARES)
_STOCK = re.compile(r"\b(?:stock|shares)\b", re.IGNORECASE)
# "Dividends ($0.50 per share)" and "in millions, except per share" name no per-share row.
_ASIDE = re.compile(r"\$ ?[\d.]+ per[- ](?:\w+ ){0,2}share|except[^)]*")


def row_kind(path: list[str], in_money_statement: bool) -> Kind | None:
    """The innermost label that says anything decides.

    In a balance sheet or cash flow statement, "Treasury shares" and "Shares repurchased" are
    sums of money, so there a count of shares must say that it is one.
    """
    if path and path[0].lower().startswith("numerator") and _label_kind(path[-1]) is Kind.SHARES:
        return Kind.AMOUNT
    for label in reversed(path):
        kind = _label_kind(label)
        if kind is None:
            continue
        if in_money_statement and kind is not Kind.PER_SHARE:
            counts = kind is Kind.SHARES and _COUNTS_SHARES.search(label.lower())
            return Kind.SHARES if counts else Kind.AMOUNT
        return kind
    return None


def column_kind(path: list[str]) -> Kind | None:
    kind = next(filter(None, map(_heading_kind, reversed(path))), None)
    return Kind.SHARES if kind is Kind.COUNT and _STOCK.search(" ".join(path)) else kind


@lru_cache(maxsize=8192)
def _label_kind(label: str) -> Kind | None:
    label = label.lower()
    if not _ROW_WORDS.search(label):
        return None
    label = _ASIDE.sub("", label)
    return next((kind for kind, pattern in _ROW_PATTERNS if pattern.search(label)), None)


@lru_cache(maxsize=4096)
def _heading_kind(heading: str) -> Kind | None:
    heading = _ASIDE.sub("", heading.lower())
    return next((kind for kind, pattern in _COLUMN_PATTERNS if pattern.search(heading)), None)
