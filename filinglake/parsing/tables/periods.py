"""The period of each cell, from its row, its column, the table's caption and the calendar."""

import re
from datetime import date, timedelta

from filinglake.parsing.dates import make_date
from filinglake.parsing.tables.captions import Caption
from filinglake.parsing.tables.fiscal_calendar import FiscalCalendar
from filinglake.parsing.tables.frame import Row
from filinglake.parsing.tables.headers import Header
from filinglake.parsing.tables.period_phrases import (
    NOTHING,
    YEAR_LONG,
    YEAR_TO_DATE,
    Phrase,
    is_only_period,
    parse_period,
    within,
)
from filinglake.parsing.tables.period_resolver import UNKNOWN, Period, Resolver
from filinglake.parsing.tables.row_dates import RowDate, is_balance_item, row_date

_DAY = timedelta(days=1)
_FLOW_STATEMENTS = ("income_statement", "comprehensive_income", "cash_flow")
# An annual report compares two balance sheets, but three years of flows.
_YEARS_OF_FLOWS = 3
_DIFFERENCE = re.compile(r"change|increase|decrease|growth|prior|previous|%", re.IGNORECASE)
_CHANGE = re.compile(r"\bvs\b|versus|compared|\bover\b|\bfrom\b", re.IGNORECASE)


class TablePeriods:
    """The periods of one table's cells."""

    def __init__(self, rows: list[Row], caption: Caption, calendar: FiscalCalendar) -> None:
        self._rows = rows
        self._caption = caption.period or NOTHING
        self._calendar = calendar
        self._holds_balances = caption.statement == "balance_sheet"
        holds_flows = caption.statement in _FLOW_STATEMENTS or self._compares_years()
        self._dates = [row_date(row.label) if row.label else None for row in rows]
        self._is_schedule = self._looks_ahead()
        self._resolve = Resolver(self._caption, calendar, holds_flows, self._is_schedule).resolve

    def by_row(self) -> list[list[Period]]:
        """For each row, the period of each column."""
        periods: list[list[Period]] = []
        header: Header | None = None
        columns: list[Phrase] = []
        grouped: list[Phrase] = []
        plain: list[Period] = []
        balances: list[int] = []
        in_roll_forward = False
        for position, (row, dated) in enumerate(zip(self._rows, self._dates, strict=True)):
            if row.header is not header:
                self._roll_forward(periods, balances)
                header, balances = row.header, []
                columns = grouped = self._column_phrases(header)
                plain = self._across(header, columns)
            if dated and dated.phrase and self._is_ahead(dated.phrase):
                dated = None
            if dated is None:
                if in_roll_forward:
                    periods.append([self._as_flow(period) for period in plain])
                elif self._holds_balances or is_balance_item(row.label):
                    periods.append([(None, end) for _, end in plain])
                else:
                    periods.append(plain)
            elif dated.phrase and not row.values:
                grouped = [within(column, dated.phrase) for column in columns]
                plain = self._across(header, grouped)
                periods.append(plain)
            elif dated.phrase and _has_balance_columns(header):
                phrases = [within(dated.phrase, column) for column in columns]
                periods.append(self._across(header, phrases))
            else:
                periods.append([self._of_dated_row(dated, column) for column in grouped])
                if dated.role in ("opening", "closing"):
                    in_roll_forward = dated.role == "opening"
                elif dated.role == "balance" and dated.phrase and not dated.phrase.years:
                    in_roll_forward = dated.phrase.day == 1
                elif dated.role == "balance" and not any(column.years for column in columns):
                    balances.append(position)
        self._roll_forward(periods, balances)
        return periods

    def _compares_years(self) -> bool:
        """Whether the columns are several years, named with no day and no "as of"."""
        header = self._rows[0].header
        phrases = [parse_period(" ".join(path)) for path in (*header.names, header.stub)]
        said = [phrase for phrase in (*phrases, self._caption) if phrase]
        if self._holds_balances or any(phrase.instant or phrase.month for phrase in said):
            return False
        return len({year for phrase in said for year in phrase.years}) >= _YEARS_OF_FLOWS

    def _across(self, header: Header, phrases: list[Phrase]) -> list[Period]:
        """The period of each column. A roll-forward may run from left to right."""
        periods = [self._resolve(phrase) for phrase in phrases]
        known = set(periods) - {UNKNOWN}
        if len(known) == 1 and not self._is_schedule:
            # "As of June 30, 2024 | Level 1 | Level 2": the one period is that of every column.
            (only,) = known
            periods = [
                only if phrase is NOTHING and not _names_change(path) else period
                for phrase, path, period in zip(phrases, header.names, periods, strict=True)
            ]
        opened: int | None = None
        for column, path in enumerate(header.names):
            dated = row_date(path[-1]) if path else None
            if dated and dated.role in ("opening", "closing"):
                periods[column] = self._of_dated_row(dated, phrases[column])
            elif dated and dated.role == "balance" and (day := periods[column][1]):
                if opened is not None and column > opened + 1:
                    before = self._as_close(periods[opened][1] or day)
                    changes = range(opened + 1, column)
                    if before < day and not any(phrases[each].years for each in changes):
                        periods[opened] = (None, before)
                        periods[opened + 1 : column] = [(before + _DAY, day)] * len(changes)
                opened = column
        return periods

    def _as_flow(self, period: Period) -> Period:
        """In an annual report, the changes up to a year's end are those of that year."""
        start, end = period
        if end and not start and self._calendar.is_annual and self._calendar.ends_year(end):
            return self._calendar.start(end, YEAR_LONG), end
        return period

    def _column_phrases(self, header: Header) -> list[Phrase]:
        stub = parse_period(" ".join(header.stub)) or NOTHING
        phrases = []
        for path in header.paths:
            text = " ".join(path)
            phrase = parse_period(text) or NOTHING
            if len(phrase.years) > 1 and len(path) > 1 and not _is_comparison(path):
                phrase = NOTHING
                for heading in path:
                    phrase = within(phrase, parse_period(heading) or NOTHING)
            phrases.append(within(stub, NOTHING if self._is_ahead(phrase) else phrase))
        return phrases

    def _looks_ahead(self) -> bool:
        """Whether the table lists the years to come, as a schedule of payments does."""
        year = self._calendar.fiscal_year
        if year is None:
            return False
        phrases = [dated.phrase for dated in self._dates if dated]
        phrases += [parse_period(path[-1]) for path in self._rows[0].header.paths if path]
        return len({p.years for p in phrases if p and p.years and p.years[-1] > year}) > 1

    def _is_ahead(self, phrase: Phrase) -> bool:
        if not self._is_schedule:
            return False
        end = self._calendar.report_end
        return not phrase.dates or (end is not None and phrase.dates[-1] > end)

    def _of_dated_row(self, dated: RowDate, column: Phrase) -> Period:
        own = dated.phrase
        if own and dated.role == "period":
            return self._resolve(within(column, own))
        if own and own.years and not column.dates:
            return None, self._resolve(within(column, own))[1]
        start, end = self._as_flow(self._resolve(column))
        if end and not start and dated.of_year:
            start = self._calendar.start(end, YEAR_TO_DATE)
        before = start - _DAY if start else None
        if own is None:
            return None, before if dated.role == "opening" else end
        if own.dates or not (end and own.month and own.day):
            return None, own.dates[0] if own.dates else end
        day = make_date(end.year, own.month, own.day)
        if day and day > end:
            day = make_date(end.year - 1, own.month, own.day)
        return None, self._as_close(day) if day else None

    def _as_close(self, day: date) -> date:
        """A balance at the start of a period is that at the close of the one before."""
        closes = self._calendar.closes_period
        return day - _DAY if closes(day - _DAY) and not closes(day) else day

    def _roll_forward(self, periods: list[list[Period]], balances: list[int]) -> None:
        """Rows between two dated balances are the changes from the one to the other."""
        if not balances:
            return
        width = len(periods[balances[0]])
        days = [end and self._as_close(end) for _, end in (periods[row][0] for row in balances)]
        for number, (row, day) in enumerate(zip(balances, days, strict=True)):
            periods[row] = [(None, day)] * width
            is_last = number + 1 == len(balances)
            until = len(periods) if is_last else balances[number + 1]
            following = None if is_last else days[number + 1]
            if day and following and following > day:
                between: Period = (day + _DAY, following)
            elif is_last and number:
                between = (None, day)
            else:
                continue
            for position in range(row + 1, until):
                dated = self._dates[position]
                if not (dated and dated.phrase and dated.phrase.years):
                    periods[position] = [between] * width
                elif not self._rows[position].values:
                    break


def _is_comparison(path: list[str]) -> bool:
    """Whether a column compares years. A year under a whole "2024 vs. 2023" is just that year."""
    if not _CHANGE.search(" ".join(path)):
        return False
    above = parse_period(" ".join(path[:-1])) or NOTHING
    return len(above.years) < 2 or not is_only_period(path[-1])


def _names_change(path: list[str]) -> bool:
    return any(_DIFFERENCE.search(heading) for heading in path)


def _has_balance_columns(header: Header) -> bool:
    dates = (row_date(path[-1]) for path in header.names if path)
    return any(dated and dated.role == "opening" for dated in dates)
