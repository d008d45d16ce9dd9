"""What a heading, label or sentence says about a period. Most say only a part of it."""

import re
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from filinglake.parsing.dates import (
    DATE,
    DAY,
    MONTH,
    ORDINAL,
    ORDINALS,
    YEAR,
    full_year,
    month_number,
    parse_date,
)

_COUNTS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8,
    "nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14,
    "sixteen": 16, "seventeen": 17, "twenty-four": 24, "twenty-six": 26, "twenty-seven": 27,
    "twenty-eight": 28, "thirty-six": 36, "thirty-nine": 39, "forty": 40, "fifty-two": 52,
    "fifty-three": 53,
}  # fmt: skip
_COUNT = "|".join(word.replace("-", "[- ]") for word in sorted(_COUNTS, key=len, reverse=True))

_PHRASE = re.compile(
    r"\b(?=[0-9adefhjmnoqsty])(?:"
    rf"(?P<date>{DATE})"
    rf"|(?P<month>{MONTH}) ?(?:(?P<day>{DAY})\b|[-,'’]? ?(?P<month_year>{YEAR}|(?<=[-'’])\d\d)\b)"
    rf"|(?P<day_first>{DAY}) (?P<month_second>{MONTH})"
    rf"|(?P<either>(?:{_COUNT})-? (?:and|or) )?(?P<count>{_COUNT}|\d\d?)[- ](?:fiscal )?"
    r"(?P<unit>month|week)s?\b"
    rf"|(?:q(?P<q>[1-4])|(?P<q_first>[1-4])q)(?: ?(?:fy)? ?['’]?(?P<q_year>{YEAR}|\d\d))?\b"
    rf"|(?P<ordinal>{ORDINAL})[- ](?:fiscal )?(?:quarter|qtr)\b"
    r"|(?P<half>first half|h1|1h)\b"
    r"|(?P<to_date>year[- ]to[- ]date|ytd)\b"
    r"|(?P<quarterly>quarters?(?= end|$)|qtd)\b"
    rf"|fy ?['’]?(?P<fy>{YEAR}|\d\d)\b"
    r"|(?P<yearly>years?(?= end(?:ed|ing))|full[- ]year|fiscal(?: years?)?(?= \d|$)|for the year)"
    rf"|(?<![$.,\d])(?P<year>{YEAR})(?![\d%]|[.,]\d)"
    r"|(?P<instant>as (?:of|at)|at(?= [adfjmnos][aceopu][bcglnprtvy]))\b"
    r")"
)
_WORTH_READING = re.compile(r"\d|month|week|quarter|qt[rd]|year|ytd|fiscal|half|as of|as at")
_AGE = re.compile(r"\b(?:less|more|greater|within|over|under|next|than|after|longer)\b")
_RANGE = re.compile(
    rf"(?P<month>{MONTH}) ?(?P<day>{DAY})(?:,? (?P<year>{YEAR}))?(?: \([a-z ]+\))?"
    rf" ?(?:[-–—]|to|through) ?(?P<end>{DATE})"
)
_FILLER = re.compile(
    r"\([^()]*\)|\b(?:for|the|of|and|ended|ending|end|periods?|fiscal|years?|quarters?|first|to"
    r"|through|from|unaudited|audited|restated|as|at|during|in|activity)\b|[\W_]"
)
_MAX_PERIOD_CHARACTERS = 120


class Length(NamedTuple):
    count: int  # type: ignore[assignment]
    unit: Literal["month", "week", "to date", "several"]


YEAR_LONG = Length(12, "month")
QUARTER_LONG = Length(3, "month")
YEAR_TO_DATE = Length(0, "to date")


class Phrase(NamedTuple):
    years: tuple[int, ...] = ()
    """Every year that it names, alone or in a date."""
    dates: tuple[date, ...] = ()
    month: int | None = None
    day: int | None = None
    quarter: int | None = None
    length: Length | None = None
    start: date | None = None
    instant: bool = False
    fiscal: bool = False
    """Its years are fiscal years, which may be named for another year than they end in."""


NOTHING = Phrase()


def within(outer: Phrase, inner: Phrase) -> Phrase:
    """What two headings say together. The inner one has the last word."""
    if outer is NOTHING or inner is NOTHING:
        return inner if outer is NOTHING else outer
    years = inner.years or outer.years
    dates = inner.dates
    if not dates and not inner.month and not inner.quarter:
        dates = tuple(day for day in outer.dates if day.year in years)
    day = inner if inner.month or inner.quarter else outer
    return Phrase(
        years=years,
        dates=dates,
        month=day.month,
        day=day.day,
        quarter=inner.quarter or outer.quarter,
        length=inner.length or (None if inner.instant else outer.length),
        start=inner.start or (None if inner.years else outer.start),
        instant=inner.instant or (outer.instant and not inner.length),
        fiscal=inner.fiscal or outer.fiscal,
    )


@lru_cache(maxsize=8192)
def parse_period(text: str) -> Phrase | None:
    text = text.lower()
    if not _WORTH_READING.search(text):
        return None
    years: list[int] = []
    dates: list[date] = []
    days: set[tuple[int, int | None]] = set()
    quarters: set[int] = set()
    lengths: set[Length] = set()
    instant = False
    for match in _PHRASE.finditer(text):
        if match["date"]:
            if day := parse_date(match["date"]):
                dates.append(day)
                years.append(day.year)
                days.add((day.month, day.day))
        elif month := match["month"] or match["month_second"]:
            number = match["day"] or match["day_first"]
            days.add((month_number(month), int(number.rstrip("stndrh")) if number else None))
        elif match["instant"]:
            instant = True
        elif quarter := match["q"] or match["q_first"] or match["ordinal"]:
            quarters.add(ORDINALS.get(quarter) or int(quarter))
            lengths.add(QUARTER_LONG)
        elif length := _length(match, text):
            lengths.add(length)
        if year := match["year"] or match["month_year"] or match["q_year"] or match["fy"]:
            years.append(full_year(year))
    if not (years or days or lengths or instant):
        return None
    if len(dates) in (1, 2) and (ranged := _range(text)):
        return ranged
    if len(lengths) > 1 and "fiscal" in text:
        lengths.discard(YEAR_LONG)
    month_of_year, day_of_month = days.pop() if len(days) == 1 else (None, None)
    return Phrase(
        years=tuple(dict.fromkeys(years)),
        dates=tuple(dict.fromkeys(dates)),
        month=month_of_year,
        day=day_of_month,
        quarter=quarters.pop() if len(quarters) == 1 else None,
        length=Length(0, "several") if len(lengths) > 1 else next(iter(lengths), None),
        instant=instant,
        fiscal="fiscal" in text or "fy" in text,
    )


@lru_cache(maxsize=8192)
def is_only_period(text: str) -> bool:
    """Whether the text names a period, or a part of one, and nothing else."""
    if len(text) > _MAX_PERIOD_CHARACTERS or parse_period(text) is None:
        return False
    return not _FILLER.sub("", _PHRASE.sub(" ", text.lower()))


def _length(match: re.Match[str], text: str) -> Length | None:
    if count := match["count"]:
        if _AGE.search(text) and "end" not in text[match.end() :][: len(" period ending")]:
            return None
        if match["either"]:
            return Length(0, "several")
        number = int(count) if count.isdecimal() else _COUNTS[count.replace(" ", "-")]
        return Length(number, "month" if match["unit"] == "month" else "week")
    if match["half"]:
        return Length(6, "month")
    if match["to_date"]:
        return YEAR_TO_DATE
    if match["quarterly"]:
        return QUARTER_LONG
    return YEAR_LONG if match["yearly"] or match["fy"] else None


def _range(text: str) -> Phrase | None:
    """A period given by both its ends: "October 1 to October 31, 2023"."""
    match = _RANGE.search(text)
    end = parse_date(match["end"]) if match else None
    if match is None or end is None:
        return None
    start = parse_date(f"{match['month']} {match['day']}, {match['year'] or end.year}")
    if start is None or start > end:
        return None
    return Phrase((end.year,), (end,), end.month, end.day, start=start)
