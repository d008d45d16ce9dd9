"""When a filer's years and quarters end, from its cover data and the dates in its tables."""

from collections import Counter
from datetime import date, timedelta

from filinglake.parsing.dates import add_months, month_end
from filinglake.parsing.identity.forms import is_current
from filinglake.parsing.model import FilingData
from filinglake.parsing.tables.period_phrases import Length

_DAY = timedelta(days=1)
# A period of whole weeks ends within a week of the calendar's date.
_WEEK_DAYS = 7
# Where quarters have 12 or 16 weeks, they end up to this far from the calendar's.
_UNEVEN_QUARTER_DAYS = 25
# A date in this many headings is one of the filer's own, not a contract's or a tax year's.
_HABIT = 4
_WEEKS_IN_MONTH = 13 / 3
# A year of whole weeks ends on a month's last such weekday, or on the one nearest its last day.
_LATEST_DAYS_PAST_CLOSE = (0, 3)
_QUARTERS = {"Q1": 1, "Q2": 2, "Q3": 3, "Q4": 4, "FY": 4}


class FiscalCalendar:
    def __init__(
        self, filing: FilingData, printed: Counter[date], year_ends: Counter[date]
    ) -> None:
        """`printed` counts the dates in headings, and `year_ends` those said to end a year."""
        self._printed = printed
        end = filing.period_end
        # A current report's date is that of an event, which ends no period.
        if is_current(filing.form) and end not in printed:
            end = None
        self.quarter = _QUARTERS.get(filing.fiscal_period or "") if end else None
        """The quarter that the filing's period ends with."""
        self.is_annual = filing.fiscal_period == "FY"
        self.report_end = end if self.quarter else None
        year = filing.fiscal_year
        fits = self.report_end and year and abs(year - self.report_end.year) <= 1
        self.fiscal_year = year if fits else None
        self._reference = self.report_end or max(printed, key=printed.__getitem__, default=None)
        self._by_weeks = self._counts_weeks()
        self._closes_in_december = any(
            (day.month, day.day) == (12, 31) and not self.closes_period(day) and count >= _HABIT
            for day, count in printed.items()
        )
        self._anchor = self._known_year_end(year_ends)

    def year_end(self, fiscal_year: int) -> date | None:
        if self._anchor is None:
            return None
        year, end = self._anchor
        return self._shift(end, 12 * (fiscal_year - year))

    def ends_year(self, day: date) -> bool:
        return day in (self.year_end(day.year + shift) for shift in (0, -1, 1))

    def quarter_end(self, fiscal_year: int, quarter: int) -> date | None:
        if quarter == self.quarter and self.report_end and self.fiscal_year:
            return self._shift(self.report_end, 12 * (fiscal_year - self.fiscal_year))
        if self._anchor is None:
            return None
        year, end = self._anchor
        return self._shift(end, 12 * (fiscal_year - year) + 3 * (quarter - 4))

    def month_end(self, year: int, month: int) -> date | None:
        nominal = month_end(year, month)
        return self._printed_near(nominal, _WEEK_DAYS) if self._by_weeks else nominal

    def start(self, end: date, length: Length) -> date | None:
        """The first day of the period of that length."""
        if length.unit == "week":
            return end - timedelta(weeks=length.count) + _DAY
        if length.unit == "to date":
            ends = (self.year_end(year) for year in range(end.year + 1, end.year - 3, -1))
            return next((before + _DAY for before in ends if before and before < end), None)
        if length.unit == "several":
            return None
        nominal = add_months(end, -length.count)
        if self._by_weeks and self._reference and end.weekday() == self._reference.weekday():
            whole_weeks = end - timedelta(weeks=round(length.count * _WEEKS_IN_MONTH))
            printed = self._printed_near(nominal, _WEEK_DAYS + 2)
            return (printed or self._calendar_year_end_near(nominal) or whole_weeks) + _DAY
        return nominal + _DAY

    def closes_period(self, day: date) -> bool:
        """Whether a period could end on this day."""
        if self._by_weeks and self._reference:
            return day.weekday() == self._reference.weekday()
        return day == month_end(day.year, day.month)

    def _calendar_year_end_near(self, day: date) -> date | None:
        """Some filers close their quarters on a weekday, but their years on 31 December."""
        end = date((day - timedelta(days=_UNEVEN_QUARTER_DAYS)).year, 12, 31)
        return end if self._closes_in_december and abs((end - day).days) <= _WEEK_DAYS else None

    def _counts_weeks(self) -> bool:
        """Whether periods end on one day of the week rather than with a month."""
        end = self._reference
        if end is None:
            return False
        by_weeks = sum(self._printed[end - timedelta(weeks=weeks)] for weeks in (52, 53))
        by_months = self._printed[add_months(end, -12)]
        if by_weeks == by_months:
            return end != month_end(end.year, end.month)
        return by_weeks > by_months

    def _known_year_end(self, year_ends: Counter[date]) -> tuple[int, date] | None:
        """One fiscal year, and the day that it ends."""
        if self.report_end and self.fiscal_year and self.quarter:
            if self.quarter == 4:
                return self.fiscal_year, self.report_end
            nominal = add_months(self.report_end, -3 * self.quarter)
            end = self._printed_near(nominal, _UNEVEN_QUARTER_DAYS) if self._by_weeks else nominal
            return (self.fiscal_year - 1, end) if end else None
        # Without cover data, only a year that ends in its second half is sure of its name.
        end = max(year_ends, key=year_ends.__getitem__, default=None)
        return (end.year, end) if end and end.month >= 6 else None

    def _shift(self, end: date, months: int) -> date | None:
        nominal = add_months(end, months)
        if not self._by_weeks or not months:
            return nominal
        printed = self._printed_near(nominal, _WEEK_DAYS if months % 12 == 0 else 2 * _WEEK_DAYS)
        return printed or (self._by_rule(end, months) if months % 12 == 0 else None)

    def _by_rule(self, end: date, months: int) -> date | None:
        """An unprinted year end, if each rule that fits the printed ones gives the same day."""
        middle = end - timedelta(days=_WEEK_DAYS)
        close = month_end(middle.year, middle.month)

        def under_rule(days_past_close: int, shift: int) -> date:
            latest = add_months(close, shift) + timedelta(days=days_past_close)
            return latest - timedelta(days=(latest.weekday() - end.weekday()) % 7)

        known = {0: end} | {
            shift: day
            for shift in (-12, -24, -36)
            if (day := self._printed_near(add_months(end, shift), _WEEK_DAYS))
        }
        candidates = {
            under_rule(rule, months)
            for rule in _LATEST_DAYS_PAST_CLOSE
            if all(under_rule(rule, shift) == day for shift, day in known.items())
        }
        return candidates.pop() if len(candidates) == 1 else None

    def _printed_near(self, nominal: date, days: int) -> date | None:
        near = (nominal + timedelta(days=offset) for offset in range(-days, days + 1))
        printed = [day for day in near if day in self._printed and self.closes_period(day)]
        return max(printed, key=self._printed.__getitem__, default=None)
