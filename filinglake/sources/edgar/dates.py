"""EDGAR's calendar."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

TIME_ZONE = "America/New_York"
FIRST_FILING_DAY = date(1993, 1, 1)
FIRST_DAILY_INDEX = date(1994, 7, 1)
DAY = timedelta(days=1)


def today() -> date:
    return datetime.now(ZoneInfo(TIME_ZONE)).date()


class Quarter(NamedTuple):
    year: int
    number: int

    @classmethod
    def of(cls, day: date) -> "Quarter":
        return cls(day.year, (day.month + 2) // 3)

    @property
    def first_day(self) -> date:
        return date(self.year, self.number * 3 - 2, 1)

    @property
    def last_day(self) -> date:
        return date(self.year + self.number // 4, self.number % 4 * 3 + 1, 1) - DAY

    def __str__(self) -> str:
        """As EDGAR names its folder."""
        return f"{self.year}/QTR{self.number}"


def quarters(first: date, last: date) -> Iterator[Quarter]:
    while first <= last:
        yield Quarter.of(first)
        first = Quarter.of(first).last_day + DAY
