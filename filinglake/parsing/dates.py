"""Dates as filings print them."""

import calendar
import re
from datetime import date

_MONTH_NUMBERS = {
    "jan": 1, "feb": 2, "mar": 3, "apr": 4, "may": 5, "jun": 6,
    "jul": 7, "aug": 8, "sep": 9, "oct": 10, "nov": 11, "dec": 12,
}  # fmt: skip

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
YEAR = r"(?:19|20)\d\d"
DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
DATE = (
    rf"(?:\b{MONTH} ?{DAY}(?: ?[,.] ?| ){YEAR}"
    rf"|\b{DAY}[ -](?:of )?{MONTH},?[ -]{YEAR}"
    rf"|\b{YEAR}-\d\d-\d\d"
    r"|(?<![\d/])[0-3]?\d/[0-3]?\d/(?:19|20)?\d\d)(?!\d)"
)
"""A whole date, in text whose white space is single blanks. It has no groups; ignore case."""

ORDINALS = {
    "first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4,
}  # fmt: skip
"""Of the quarters."""
ORDINAL = "|".join(ORDINALS)

_DATE = re.compile(DATE, re.IGNORECASE)
_WORD_OR_NUMBER = re.compile(rf"{MONTH}|\d+", re.IGNORECASE)

# Two-digit years: debt in today's filings matures up to the 2060s, and EDGAR began in 1993.
_CENTURY_PIVOT = 70


def month_number(name: str) -> int:
    """1 to 12, for anything that `MONTH` matches."""
    return _MONTH_NUMBERS[name[:3].lower()]


def full_year(digits: str) -> int:
    """The year that two or four digits stand for."""
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < _CENTURY_PIVOT else 1900)


def make_date(year: int, month: int, day: int) -> date | None:
    """The date, or None where the calendar has no such day."""
    try:
        return date(year, month, day)
    except ValueError:
        return None


def month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def add_months(day: date, months: int) -> date:
    """The same day of another month. A month's last day stays a last day."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = month_end(year, month + 1)
    if day == month_end(day.year, day.month):
        return last
    return last.replace(day=min(day.day, last.day))


def parse_date(text: str) -> date | None:
    """The first whole date in the text."""
    return next(filter(None, map(_read, _DATE.findall(" ".join(text.split())))), None)


def _read(printed: str) -> date | None:
    first, second, third = _WORD_OR_NUMBER.findall(printed)
    if first[0].isalpha():
        return make_date(int(third), month_number(first), int(second))
    if second[0].isalpha():
        return make_date(int(third), month_number(second), int(first))
    if len(first) == 4:
        return make_date(int(first), int(second), int(third))
    year = full_year(third)
    # The month comes first in American filings; a first number above 12 can only be a day.
    return make_date(year, int(first), int(second)) or make_date(year, int(second), int(first))
