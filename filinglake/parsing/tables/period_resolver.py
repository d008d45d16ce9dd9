"""Completes what a heading says of a period into dates, from the caption and the calendar."""

from datetime import date

from filinglake.parsing.dates import make_date
from filinglake.parsing.tables.fiscal_calendar import FiscalCalendar
from filinglake.parsing.tables.period_phrases import YEAR_LONG, Phrase, within

Period = tuple[date | None, date | None]
"""First and last day. A balance, or a period of unknown length, has no first day."""

UNKNOWN: Period = (None, None)

_WEEKS_IN_YEAR = (52, 53)


class Resolver:
    """For one table. A schedule lists years to come, and is as of the day of the report."""

    def __init__(
        self, caption: Phrase, calendar: FiscalCalendar, holds_flows: bool, is_schedule: bool
    ) -> None:
        self._caption = caption
        self._calendar = calendar
        self._holds_flows = holds_flows
        self._is_schedule = is_schedule
        self._resolved: dict[Phrase, Period] = {}

    def resolve(self, phrase: Phrase) -> Period:
        period = self._resolved.get(phrase)
        if period is None:
            period = self._resolved[phrase] = self._period(phrase)
        return period

    def _period(self, phrase: Phrase) -> Period:
        caption = self._caption
        if not phrase.years:
            if self._is_schedule:
                past = [day for day in caption.dates if caption.instant]
                return None, past[0] if len(past) == 1 else self._calendar.report_end
            if len(caption.years) != 1 or not (caption.dates or caption.length or phrase.month):
                return UNKNOWN
            phrase = within(caption, phrase)
        if len(phrase.years) > 1 or len(phrase.dates) > 1:
            return UNKNOWN
        end = phrase.dates[0] if phrase.dates else self._end(phrase)
        if end is None or phrase.start:
            return phrase.start, end
        length = phrase.length
        if length is None and not phrase.instant:
            agrees = caption.month is None or caption.month == end.month or not phrase.month
            if caption.length and not caption.instant and agrees:
                length = caption.length
            elif self._holds_flows and self._calendar.is_annual:
                length = YEAR_LONG
        return self._calendar.start(end, length) if length else None, end

    def _end(self, phrase: Phrase) -> date | None:
        """The last day of a period whose year is printed apart from its day, or alone."""
        year, caption, calendar = phrase.years[0], self._caption, self._calendar
        if phrase.month:
            if phrase.day:
                return make_date(year, phrase.month, phrase.day)
            return calendar.month_end(year, phrase.month)
        if phrase.quarter:
            return calendar.quarter_end(year, phrase.quarter)
        length = phrase.length or caption.length
        whole_year = length is None or length == YEAR_LONG or length.count in _WEEKS_IN_YEAR
        year_end = calendar.year_end(year)
        agrees = year_end and (caption.month in (None, year_end.month) or caption.dates)
        if agrees and whole_year and (calendar.is_annual or phrase.fiscal):
            return year_end
        named = [day for day in caption.dates if day.year == year]
        if len(named) == 1:
            return named[0]
        if caption.month and caption.day:
            day = make_date(year, caption.month, caption.day)
            if not caption.dates or (day and calendar.closes_period(day)):
                return day
        if length is None:
            return None
        if whole_year:
            return year_end
        quarter = caption.quarter or calendar.quarter
        if length.unit == "month" and length.count in (6, 9):
            quarter = length.count // 3
        return calendar.quarter_end(year, quarter) if quarter else None
