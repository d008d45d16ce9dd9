"""Company names and ticker symbols in running text."""

import re
from collections import Counter

_LEGAL_FORMS = (
    "Inc Incorporated Corp Corporation Company Companies Co Ltd Limited plc Plc LLC L.L.C LP L.P "
    "N.V NV S.A SA AG SE A/S ASA AB Oyj S.p.A Trust Bancorp Group Holdings"
)
_LEGAL_FORM = "|".join(
    re.escape(spelling) for form in _LEGAL_FORMS.split() for spelling in (form, form.upper())
)
_WORD = r"(?:[A-Z]|\d+[A-Z]|[a-z][A-Z])[\w&.'’!-]{0,30}"
_JOINER = r"(?:of|and|&|de|du|the)"
NAME = rf"{_WORD}(?:,? (?:{_JOINER} )?{_WORD}){{0,6}}"
"""A run of capitalised words."""
LEGAL_NAME = rf"{NAME},? (?:(?:&|and) )?(?:{_LEGAL_FORM})\b\.?"

_LEGAL_NAME = re.compile(rf"(?<![\w.-]){LEGAL_NAME}")
_ENDS_IN_LEGAL_FORM = re.compile(rf" (?:{_LEGAL_FORM})\.?$")
# Bodies that any report may name, and the report's word for its own company.
_NOT_A_FILER = re.compile(
    r"nasdaq|stock exchange|stock market|nyse|accounting|^(?:the|our|a|this|total|parent) "
    r"(?:company|corporation|group|trust)|reporting company|growth company|shell company",
    re.I,
)
_STATE_TAG = re.compile(r" ?[/\\] ?(?:[A-Z]{2,3}|NEW)[/\\ ]*$")

_EXCHANGE = r"(?i:NYSE|NASDAQ|New York Stock|AMEX|OTC|TSX|Cboe|LSE)"
_SYMBOL = r"[A-Z]{1,5}(?:\.[A-Z])?"
LISTING = rf"[(\[]{_EXCHANGE}[\w ,]{{0,30}}[:–-] ?[\"“]?(?P<ticker>{_SYMBOL})\b"
"""As press releases give it: `(NYSE: ACME)`."""
_REGISTERED = re.compile(
    rf"(?i:stock|shares?|units|value|\d|\))\W{{1,4}}(?P<ticker>{_SYMBOL})\W{{1,3}}"
    rf"(?:(?i:the) )?{_EXCHANGE}"
)
_TRADED_AS = re.compile(rf"symbols?:? (?:of |is |for our common stock is )?[\"“‘(]?({_SYMBOL})\b")
_NOT_A_SYMBOL = {"THE", "NYSE", "LLC", "N", "NA", "NONE", "STOCK", "SHARE", "VALUE", "PAR"}


def is_legal_name(line: str) -> bool:
    return bool(
        _ENDS_IN_LEGAL_FORM.search(line)
        and _LEGAL_NAME.fullmatch(line)
        and not _NOT_A_FILER.search(line)
    )


def most_named_company(lines: list[str]) -> str | None:
    """The company that these lines name most often, if more than once."""
    names = [
        match[0]
        for line in lines
        for match in _LEGAL_NAME.finditer(line)
        if not _NOT_A_FILER.search(match[0])
    ]
    counts = Counter(name.casefold().rstrip(".") for name in names)
    best = max(names, key=lambda name: counts[name.casefold().rstrip(".")], default=None)
    return best if best and counts[best.casefold().rstrip(".")] > 1 else None


def without_state_tag(name: str) -> str:
    """EDGAR tells namesakes apart by their state: `ACME CORP /DE/`."""
    return _STATE_TAG.sub("", name)


def registered_tickers(cover: str) -> list[str]:
    """From the cover's table of listed securities, which has had the symbols since 2019."""
    start = cover.lower().find("symbol")
    return _symbols(_REGISTERED.findall(cover, start) if start >= 0 else [])


def traded_tickers(text: str) -> list[str]:
    """From the first sentence such as `Our stock trades under the symbol "ACME"`."""
    match = _TRADED_AS.search(text)
    return _symbols([match[1]] if match else [])


def _symbols(found: list[str]) -> list[str]:
    return [symbol for symbol in dict.fromkeys(found) if symbol not in _NOT_A_SYMBOL]
