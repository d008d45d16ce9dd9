"""Periods in a company's own fiscal quarters, so that years of 52 and 53 weeks compare."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import total_ordering

from filinglake.index.interface import IndexedFiling
from filinglake.retrieval.routing.fit import SAME_DAY, fiscal_quarter

YEAR = 4
_DAYS_IN_QUARTER = 91.3
# Quarters of 12 weeks end up to 25 days from those of the calendar.
_QUARTER_SLACK = 0.35


@total_ordering
@dataclass(frozen=True, slots=True)
class Period:
    end: int
    """Its last quarter: four times the fiscal year, plus 0 to 3."""
    length: int | None
    """In quarters. None for a date that may end a quarter or a year to date."""
    days: tuple[date, date] | None = field(default=None, compare=False)
    """The range in which it must end, if the question gives a date."""

    @classmethod
    def of(cls, year: int, quarter: int = YEAR, length: int | None = YEAR) -> "Period":
        return cls(year * YEAR + quarter - 1, length)

    @property
    def year(self) -> int:
        return self.end // YEAR

    @property
    def quarter(self) -> int:
        return self.end % YEAR + 1

    def earlier(self, quarters: int) -> "Period":
        return replace(self, end=self.end - quarters, days=None) if quarters else self

    def opening(self) -> "Period":
        return self.earlier(self.length or self.quarter)

    def may_end_on(self, day: date | None) -> bool:
        if not self.days or not day:
            return True
        return (self.days[0] - day).days <= SAME_DAY >= (day - self.days[1]).days

    def as_date(self) -> str:
        """For a balance."""
        return f"end of {Period(self.end, YEAR if self.quarter == YEAR else 1)}"

    def __lt__(self, other: "Period") -> bool:
        return (self.end, self.length or 0) < (other.end, other.length or 0)

    def __str__(self) -> str:
        if self.length == YEAR == self.quarter:
            return f"FY{self.year}"
        if self.length in (1, None):
            return f"Q{self.quarter} FY{self.year}"
        return f"{3 * (self.length or 0)} months to Q{self.quarter} FY{self.year}"


def whole_quarters(days: int) -> int | None:
    quarters = days / _DAYS_IN_QUARTER
    return round(quarters) if abs(quarters - round(quarters)) <= _QUARTER_SLACK else None


def own_period(filing: IndexedFiling) -> Period | None:
    """What a filing reports on, if it is a periodic report or an earnings release."""
    quarter = fiscal_quarter(filing)
    if not filing.fiscal_year or not quarter:
        return None
    return Period.of(filing.fiscal_year, quarter, YEAR if quarter == YEAR else 1)
