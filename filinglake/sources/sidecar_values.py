"""A sidecar's columns, and their values as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Any

from dateutil import parser

from filinglake.parsing.identity.forms import known_form

_HEADINGS = {
    "file": "file filename filepath path document documentname docname doc id",
    "company": "company companyname registrant issuer",
    "cik": "cik",
    "tickers": "tickers ticker symbol",
    "former_names": "formernames formername",
    "form": "form formtype doctype filingtype type",
    "fiscal_year": "fiscalyear year fy docperiod",
    "fiscal_period": "fiscalperiod quarter fiscalquarter",
    "period_end": "periodend periodenddate periodofreport reportdate",
    "filed": "filed filingdate datefiled",
    "amendment": "amendment",
}
FIELD_OF_HEADING = {word: name for name, words in _HEADINGS.items() for word in words.split()}
"""By the heading's letters alone, in lower case."""

_FLAGS = dict.fromkeys(["true", "yes", "y", "1", "x"], True) | dict.fromkeys(
    ["false", "no", "n", "0"], False
)
# Spreadsheets add thousands separators and decimals to whole numbers.
_WHOLE_NUMBER = re.compile(r"'?([0-9]+|[0-9]{1,3}(?:[,.'’\s][0-9]{3})+)(?:[.,]00?)?")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b")
# A date cell that has lost its format shows the days since this one, in five digits.
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_YEARS = range(1900, 2100)


def read_value(field: str, text: str, day_first: bool | None) -> Any:
    """The JSON value. A ValueError says what is wrong, to follow the value in a sentence."""
    match field:
        case "cik":
            return _number(text, range(1, 10**10), "is not a CIK. Write up to ten digits.")
        case "fiscal_year":
            digits = text.upper().removeprefix("FY").strip()
            return _number(digits, _YEARS, "is not a year. Write it as 2024.")
        case "fiscal_period":
            if period := re.fullmatch(r"FY|Q?([1-4])(?:Q|\.0)?", text.upper()):
                return f"Q{period[1]}" if period[1] else "FY"
            raise ValueError("is not a fiscal period. Write FY, or Q1 to Q4.")
        case "period_end" | "filed":
            return _date(text, day_first).isoformat()
        case "form":
            return known_form(text) or text.upper()
        case "tickers":
            return re.findall(r"[^\s,;|]+", text.upper())
        case "former_names":
            return [name.strip() for name in text.split(";") if name.strip()]
        case "amendment":
            if text.casefold() not in _FLAGS:
                raise ValueError("is neither true nor false.")
            return _FLAGS[text.casefold()]
    return " ".join(text.split())


def day_comes_first(values: Iterable[str]) -> bool | None:
    """The order of a file's dates, where those with a day past the 12th agree on it."""
    orders = {
        int(match[1]) > 12
        for match in map(_DAY_AND_MONTH.match, values)
        if match and max(int(match[1]), int(match[2])) > 12
    }
    return orders.pop() if len(orders) == 1 else None


def _number(text: str, allowed: range, fault: str) -> int:
    match = _WHOLE_NUMBER.fullmatch(text)
    number = int(re.sub(r"\D", "", match[1])) if match else None
    if number is None or number not in allowed:
        raise ValueError(fault)
    return number


def _date(text: str, day_first: bool | None) -> date:
    if re.fullmatch(r"[3-6][0-9]{4}", text):
        return _SPREADSHEET_EPOCH + timedelta(days=int(text))
    numeric = _DAY_AND_MONTH.match(text)
    try:
        # Two defaults expose a date that lacks its day, month or year.
        readings = {
            parser.parse(text, default=default, dayfirst=bool(numeric and order)).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            for order in ((True, False) if day_first is None else (day_first,))
        }
    except (ValueError, OverflowError) as error:
        raise ValueError("is not a date. Write it as 2024-12-31.") from error
    if len(readings) > 1 or min(readings).year not in _YEARS:
        raise ValueError("can be read as more than one date. Write it as 2024-12-31.")
    return readings.pop()
