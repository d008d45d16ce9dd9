"""The fiscal year and quarter of a report, as the company itself names them."""

import re
from collections import Counter
from datetime import date, timedelta

from filinglake.parsing.dates import (
    DATE,
    MONTH,
    YEAR,
    add_months,
    full_year,
    make_date,
    parse_date,
)
from filinglake.parsing.identity.text import PlainText

# A year of 52 or 53 weeks that ends in the first days of a month belongs to the month before.
_WEEKS_SLACK = timedelta(days=10)
# A year that ends by March is named for either calendar year. Later ones, for the year they end.
_LAST_AMBIGUOUS_MONTH = 3
# A report names its own year about as often as the one before, and the coming one far less.
_OWN_YEAR_SHARE = 0.4
_FEWEST_MENTIONS = 3
# The statements of a quarterly report stand on its first pages, except at banks.
_STATEMENT_PAGES = 12
_DAYS_IN_QUARTER = 91.3
# A later date that is named far less often than the commonest is an outlook or an aside.
_REPORTED_SHARE = 0.2

_NAMED_YEAR = re.compile(
    rf"(?:fiscal(?: years?)?|fy|quarter(?: of)?|half of|months of|q[1-4]|full[ -]year) ?({YEAR})\b"
)
_SHORT_YEAR = re.compile(r"fy ?['’]?(\d\d)\b")
_BARE_YEAR = re.compile(rf"{DATE}|\b({YEAR})\b")
_DEFINITIONS = [
    re.compile(
        rf"fiscal (?:years? )?(?P<year>{YEAR})"
        r"(?:(?!compar|versus|vs|prior|from|than)[^.;]){0,70}?"
        rf"\b(?:end(?:ed|ing|s)?)(?: on)? (?:saturday, |sunday, )?(?P<date>{DATE})"
    ),
    re.compile(rf"(?P<date>{DATE}),? (?:\(|or )[\"“]?fiscal (?:year )?(?P<year>{YEAR})"),
]
_PERIOD_ENDED = re.compile(
    r"(?:months?|weeks?|quarters?|years?|periods?|half)(?: of)?(?: fiscal)?(?: (?:fy ?)?\d{2,4})?"
    r"(?: \([^()]{1,40}\)){0,2}"
    rf",?(?: which)? ended(?: on)?,? (?P<date>{DATE})(?P<years>(?:,?(?: and)? {YEAR}\b){{0,5}})"
)
_YEAR_TO_DATE = re.compile(
    r"(?:(?P<Q2>six|6|twenty[ -](?:four|six|seven|eight)|2[4678])"
    r"|(?P<Q3>nine|9|thirty[ -](?:six|nine)|forty|3[69]|40))"
    r"[ -](?:fiscal )?(?:months?|weeks?)(?: periods?)? end"
)
_QUARTER_ALONE = re.compile(r"(?:months?|weeks?|quarters?|periods?) ended")
_YEAR_ENDED = re.compile(rf"year end(?:ed|ing) (?P<date>{MONTH} \d\d?, ?\d{{4}})")


def fiscal_year(year_end: date, text: PlainText) -> int:
    """The name of the fiscal year that ends about `year_end`."""
    end = year_end - _WEEKS_SLACK
    if end.month > _LAST_AMBIGUOUS_MONTH:
        return end.year
    if (lag := _defined_lag(year_end, text.lower)) is not None:
        return end.year - lag
    if end.month == _LAST_AMBIGUOUS_MONTH:
        return end.year
    mentions = Counter(map(int, _NAMED_YEAR.findall(text.lower)))
    mentions.update(map(full_year, _SHORT_YEAR.findall(text.lower)))
    if mentions[end.year] + mentions[end.year - 1] < _FEWEST_MENTIONS:
        mentions = Counter(int(year) for year in _BARE_YEAR.findall(text.lower) if year)
    is_own = mentions[end.year] >= _OWN_YEAR_SHARE * mentions[end.year - 1]
    return end.year if is_own else end.year - 1


def _defined_lag(year_end: date, text: str) -> int | None:
    """1 if the company names its years for the calendar year before their end, 0 if for that one.

    Most say so in words such as "fiscal 2022 ended January 28, 2023".
    """
    lags: Counter[int] = Counter()
    for definition in _DEFINITIONS:
        for match in definition.finditer(text):
            day = parse_date(match["date"])
            if day and _quarters_between(day, year_end) % 4 == 0:
                lags[day.year - int(match["year"])] += 1
    return None if lags[0] == lags[1] else int(lags[1] > lags[0])


def reported_period_end(text: str) -> date | None:
    """The latest period that the text keeps reporting on. It names earlier ones to compare."""
    counts: Counter[date] = Counter()
    for match in _PERIOD_ENDED.finditer(text.lower()):
        if day := parse_date(match["date"]):
            # Column headings give the day once, and then each column's year.
            year = max([day.year, *map(int, re.findall(YEAR, match["years"]))])
            counts[make_date(year, day.month, day.day) or day] += 1
    fewest = _REPORTED_SHARE * max(counts.values(), default=0)
    return max((day for day, count in counts.items() if count >= fewest), default=None)


def year_end_after(period_end: date, quarter: int) -> date:
    return add_months(period_end, 3 * (4 - quarter))


def fiscal_quarter(period_end: date, text: PlainText, year_end_mmdd: str | None) -> int | None:
    """1 to 3: by the last year's end, else by the length of the year to date."""
    front = text.pages(0, _STATEMENT_PAGES).lower()
    return (
        _by_year_to_date(front)
        or _by_last_year_end(period_end, text.lower)
        or _by_year_to_date(text.lower)
        or _by_header(period_end, year_end_mmdd)
        or (1 if len(_QUARTER_ALONE.findall(text.lower)) > 1 else None)
    )


def _by_year_to_date(text: str) -> int | None:
    lengths = Counter(str(match.lastgroup) for match in _YEAR_TO_DATE.finditer(text))
    for period, count in lengths.most_common(1):
        if count > 1:
            return int(period[1])
    return None


def _by_last_year_end(period_end: date, text: str) -> int | None:
    quarters = Counter(
        _quarters_between(day, period_end)
        for match in _YEAR_ENDED.finditer(text)
        if (day := parse_date(match["date"]))
    )
    return next((quarter for quarter, _ in quarters.most_common() if 0 < quarter < 4), None)


def _by_header(period_end: date, mmdd: str | None) -> int | None:
    # Both are put in leap years, as either day may be 29 February.
    try:
        year_end = date.fromisoformat(f"2000{mmdd}")
    except ValueError:
        return None
    return _quarters_between(year_end, period_end.replace(year=2004)) % 4 or None


def _quarters_between(start: date, end: date) -> int:
    return round((end - start).days / _DAYS_IN_QUARTER)
