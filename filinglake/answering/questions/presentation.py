"""The unit and the rounding that a question asks for."""

import re
from dataclasses import dataclass, replace
from typing import Literal

SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
COUNTS = {
    word: number
    for number, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    )
}

_SHORT_SCALES = {
    "k": 1e3,
    "000s": 1e3,
    "m": 1e6,
    "mm": 1e6,
    "mn": 1e6,
    "mil": 1e6,
    "b": 1e9,
    "bn": 1e9,
}
_CURRENCIES = {
    r"usd|us ?\$|\$|(?:u\.?s\.? )?dollars?": "USD",
    r"eur|euros?|€": "EUR",
    r"gbp|£|pounds?(?: sterling)?": "GBP",
    r"jpy|(?:japanese )?yen|¥": "JPY",
    r"cad|canadian dollars?": "CAD",
    r"cny|rmb|yuan|renminbi": "CNY",
    r"chf|swiss francs?": "CHF",
}
_CURRENCY = rf"(?<![a-z])(?:{'|'.join(_CURRENCIES)})(?![ac-jln-z])"
_SCALE = rf"(?:{'|'.join(SCALES)})s?"
_COUNT = rf"(?:\d\d?|no|a single|{'|'.join(COUNTS)})"
_ROUND = r"(?:(?:and |please )*round(?:ed|ing)? (?:[a-z]+ ){0,4}?)?(?:up to |to |with |at |using )?"
_PLACES = {"tenth": 1, "hundredth": 2, "thousandth": 3, "cent": 2, "penny": 2}

_ROUNDING = re.compile(
    rf"""\b{_ROUND}(?:
        (?P<places>{_COUNT})[ -]?(?:decimals?(?:[ -](?:place|point|digit)s?)?|d\.?p\b\.?|places)
      | (?P<digits>{_COUNT})[ -]?(?:significant[ ](?:figure|digit)s?|sig\.?[ ]?figs?|s\.?f\b\.?)
      | (?:the[ ])?(?:nearest|closest)[ ](?:whole[ ])?(?:(?P<step>(?:ten[ ]|hundred[ ])?{_SCALE})
          (?:[ ]dollars)? | 0?\.(?P<zeros>0*)1 | (?P<place>{"|".join(_PLACES)})(?:[ ]of[ ]a)?
          | number | integer | dollar | day | unit | (?=percent|%|basis))
      | (?:a[ ]|an[ ])?(?:whole[ ]number|integer)s?
    )(?![a-z])""".replace(_ROUND, _ROUND.replace(" ", "[ ]")).replace("a single", "a[ ]single"),
    re.IGNORECASE | re.VERBOSE,
)
_SHORT = "|".join(_SHORT_SCALES)
_MONEY = re.compile(
    rf"(?:\bin (?:units of )?)?(?:(?:{_CURRENCY},? ?(?:in )?|(?<!\d )\b){_SCALE}"
    rf"|(?:{_CURRENCY} ?|(?<=\bin )|(?<=\())(?:{_SHORT}))\b(?: (?:of )?{_CURRENCY})?"
    rf"|(?:\bin (?:whole |full |actual |absolute )?|(?<=\()){_CURRENCY}(?! ?\d)(?: terms)?",
    re.IGNORECASE,
)
Form = Literal["percent", "points", "basis points", "ratio", "cents", "days"]
_FORMS: dict[Form, str] = {
    "basis points": r"(?:\bhow many )?\b(?:basis points?|bps)\b",
    "points": r"(?:\bhow many )?(?:(?:\bpercentage|%)[ -]points?|\bppts?|\bin pp|\bin points)\b",
    "percent": r"\b(?:in|as) (?:units of |an? )?(?:percent(?:age)?s?\b|%)(?! of\b)(?: terms)?"
    r"|\( ?% ?\)|, ?%",
    "ratio": r"\b(?:in|as) (?:an? )?(?:plain )?(?:decimal|fraction|ratio|multiple)\b(?! (?:of|to))(?: form)?|\bin times\b",  # noqa: E501
    "cents": r"\bin cents\b",
    "days": r"\bin (?:number of )?days\b(?! (?:sales|payable|inventory|of))",
}


@dataclass(frozen=True, slots=True)
class Presentation:
    """None is for what the question leaves open."""

    scale: float | None = None
    currency: str | None = None
    form: Form | None = None
    places: int | None = None
    digits: int | None = None
    step: float | None = None
    """"To the nearest million", whatever the scale."""


def read_presentation(text: str) -> tuple[Presentation, str]:
    """Also gives the text without the words that ask for it."""
    asked = Presentation()
    if rounding := _ROUNDING.search(text):
        asked = _rounding(rounding)
    text = _ROUNDING.sub(" ", text)
    for money in _MONEY.findall(text):
        asked = replace(
            asked, scale=_scale(money) or asked.scale, currency=_currency(money) or asked.currency
        )
    text = _MONEY.sub(" ", text)
    for form, pattern in _FORMS.items():
        text, found = re.subn(pattern, " ", text, flags=re.IGNORECASE)
        if found and not asked.form:
            asked = replace(asked, form=form)
    return replace(asked, scale=asked.scale or (1.0 if asked.currency else None)), text


def count_of(word: str) -> int:
    return int(word) if word.isdecimal() else (COUNTS | {"no": 0, "a single": 1})[word.lower()]


def _rounding(match: re.Match[str]) -> Presentation:
    if match["digits"]:
        return Presentation(digits=max(count_of(match["digits"]), 1))
    if step := (match["step"] or "").lower():
        times = {"ten": 10, "hundred": 100}.get(step.split()[0], 1)
        return Presentation(scale=_scale(step), step=times * (_scale(step) or 1))
    if match["zeros"] is not None:
        return Presentation(places=len(match["zeros"]) + 1)
    if match["place"]:
        return Presentation(places=_PLACES[match["place"].lower()])
    return Presentation(places=count_of(match["places"] or "0"))


def _scale(text: str) -> float | None:
    for word in re.findall(r"\w+", re.sub(_CURRENCY, " ", text.lower())):
        if scale := SCALES.get(word.removesuffix("s")) or _SHORT_SCALES.get(word):
            return scale
    return None


def _currency(text: str) -> str | None:
    written = re.search(_CURRENCY, text, re.IGNORECASE)
    codes = (
        code
        for name, code in _CURRENCIES.items()
        if written and re.fullmatch(name, written[0].lower())
    )
    return next(codes, None)
