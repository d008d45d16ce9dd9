"""Company names and ticker symbols in running text."""

import re
from collections import Counter

NAMING_PAGES = 8
"""A document names its company, and its occasion, within this many pages."""

_LEGAL_FORMS = (
    "Inc Incorporated Corp Corporation Company Companies Co Ltd Limited plc Plc LLC L.L.C LP L.P "
    "N.V NV S.A SA AG SE A/S ASA AB Oyj S.p.A Trust Bancorp Group Holdings"
)
_LEGAL_FORM = "|".join(
    re.escape(spelling) for form in _LEGAL_FORMS.split() for spelling in (form, form.upper())
)
LEGAL_WORDS = frozenset(_LEGAL_FORMS.casefold().split())
_WORD = r"(?:[A-Z]|\d+[A-Z]|[a-z][A-Z])[\w&.'’!-]{0,30}"
_JOINER = r"(?:of|and|&|de|du|the)"
NAME = rf"{_WORD}(?:,? (?:{_JOINER} )?{_WORD}){{0,6}}"
"""A run of capitalised words."""
LEGAL_NAME = rf"{NAME},? (?:(?:&|and) )?(?:{_LEGAL_FORM})\b\.?"

_LEGAL_NAME = re.compile(rf"(?<![\w.-]){LEGAL_NAME}")
_ENDS_IN_LEGAL_FORM = re.compile(rf" (?:{_LEGAL_FORM})\.?$")
_NAME_END = re.compile(rf"(?:,? (?:& )?(?:{_LEGAL_FORM})\b\.?)+(?! of )")
# Bodies that any report may name, and the report's word for its own company.
_NOT_A_FILER = re.compile(
    r"nasdaq|stock exchange|stock market|nyse|accounting|^(?:the|our|a|this|total|parent) "
    r"(?:company|corporation|group|trust)|reporting company|growth company|shell company",
    re.I,
)
# Where a report names its own company: above the signatures, the audit report and the statements.
_OWN_NAME = re.compile(
    r"(?:duly authorized\.|(?i:directors|(?:share|stock)(?:holder|owner)s) of"
    rf"|(?i:balance sheets? of)) (?P<name>{LEGAL_NAME})"
)
_RENAMINGS = [
    re.compile(rf"name from [\"“]?(?P<old>{NAME})[\"”]? to [\"“]?(?P<new>{NAME})"),
    re.compile(rf"name to [\"“]?(?P<new>{NAME})[\"”]?,? from [\"“]?(?P<old>{NAME})"),
]
_FORMERLY = re.compile(rf"(?:formerly|f/k/a)(?: known as| named| called)?,? [\"“]?(?P<old>{NAME})")
_ASIDE = re.compile(r"(?:\([^()]*\))?[\s,(]*$")
# The company's name stands this close before "formerly", with at most a definition between.
_FORMERLY_REACH = 160
_STATE_TAG = re.compile(r" ?[/\\] ?(?:[A-Z]{2,3}|NEW)[/\\ ]*$")

_EXCHANGE = r"(?i:NYSE|NASDAQ|New York Stock|AMEX|OTC|TSX|Cboe|LSE)"
TICKER = r"[A-Z]{1,5}(?:\.[A-Z])?"
LISTING = rf"[(\[]{_EXCHANGE}[\w ,]{{0,30}}[:–-] ?[\"“]?(?P<ticker>{TICKER})\b"
"""As press releases give it: `(NYSE: ACME)`."""
_REGISTERED = re.compile(
    rf"(?i:stock|shares?|units|value|per|(?<!\b20\d)\d|\))\W{{1,4}}(?P<ticker>{TICKER})\W{{1,3}}"
    rf"(?:(?i:the) )?{_EXCHANGE}"
)
_TRADED_AS = re.compile(rf"symbols?:? (?:of |is |for our common stock is )?[\"“‘(]?({TICKER})\b")
_NOT_A_TICKER = {"THE", "NYSE", "LLC", "N", "NA", "NONE", "STOCK", "SHARE", "VALUE", "PER", "PAR"}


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


def first_legal_name(text: str) -> str | None:
    names = (match[0] for match in _LEGAL_NAME.finditer(text))
    return next((name for name in names if not _NOT_A_FILER.search(name)), None)


def own_name(text: str, cover: str) -> str | None:
    """The company that signs a report, and whose statements are audited.

    Where subsidiaries file with their parent, the cover names the parent first.
    """
    names = (_shortest(match["name"]) for match in _OWN_NAME.finditer(text))
    counts = Counter(name for name in names if not _NOT_A_FILER.search(name))
    cover = cover.lower()
    on_cover = [name for name in counts if name.lower() in cover]
    first = min(on_cover, key=lambda name: cover.index(name.lower()), default=None)
    return first or max(counts, key=counts.__getitem__, default=None)


def former_names(company: str, text: str) -> list[str]:
    """The names that the text says this company had, and not its subsidiaries or products."""
    own = _key(company)
    names = [
        match["old"]
        for renaming in _RENAMINGS
        for match in renaming.finditer(text)
        if _key(_shortest(match["new"])) == own
    ]
    for match in _FORMERLY.finditer(text):
        before = text[max(match.start() - _FORMERLY_REACH, 0) : match.start()]
        if own and _key(_ASIDE.sub("", before, count=1)).endswith(own):
            names.append(match["old"])
    by_key = {_key(name): name for name in map(_shortest, names)}
    return [name for key, name in by_key.items() if key != own]


def _shortest(name: str) -> str:
    """A run of capitalised words can go on into the next sentence: `Acme Inc. The`."""
    end = _NAME_END.search(name)
    return name[: end.end()] if end else name.partition(". ")[0].rstrip(".")


def _key(name: str) -> str:
    words = re.findall(r"\w+", name.casefold())
    while words and words[-1] in LEGAL_WORDS:
        words.pop()
    return "".join(words[words[:1] == ["the"] :])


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
    return [symbol for symbol in dict.fromkeys(found) if symbol not in _NOT_A_TICKER]
