"""One company's filings: which of them a figure is taken from, and what its periods are."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from filinglake.answering.expressions import When
from filinglake.answering.figures.periods import YEAR, Period, own_period, whole_quarters
from filinglake.answering.figures.rows import AmbiguousError, Fact
from filinglake.answering.questions.request import Basis
from filinglake.answering.results import NoAnswerError
from filinglake.answering.shelf import Report, Shelf
from filinglake.index.interface import IndexedFiling
from filinglake.parsing.identity import forms

Finder = Callable[[Report], list[Fact]]

# An annual report repeats the figures of the two years before it.
_QUARTERS_REPEATED = 2 * YEAR
# Less than this share of a figure is rounding, not a restatement.
_RESTATED_BY = 0.0005
_MOST_PERIODS = 40


class Ledger:
    def __init__(self, company: str | None, filings: Sequence[IndexedFiling], shelf: Shelf):
        self.company = company
        self._shelf = shelf
        dated = {filing.filing_id: own_period(filing) for filing in filings}
        self._periodic = [(own, f) for f in filings if (own := dated[f.filing_id])]
        # Only where nothing better exists, as an excerpt's years may not be fiscal years.
        self._excerpts = [] if self._periodic else list(filings)

    def coverage(self) -> str:
        periods = sorted({own for own, _ in self._periodic})
        if not periods:
            return f"The lake has no periodic report of {self.company or 'this company'}."
        listed = (
            ", ".join(map(str, periods)) if len(periods) < 9 else f"{periods[0]} to {periods[-1]}"
        )
        return f"The lake has its reports for {listed}."

    def has_year(self) -> bool:
        return any(own.quarter == YEAR for own, _ in self._periodic)

    def latest(self, length: int | None) -> Period:
        ends = [own.end for own, _ in self._periodic if length != YEAR or own.quarter == YEAR]
        if not ends:
            raise NoAnswerError(f"The question names no period. {self.coverage()}")
        return Period(max(ends), length)

    def resolve(self, when: When, around: Period | None = None) -> Period:
        """`around` is the period under discussion."""
        if when.day:
            period = self._ending_on(when.day, when.whole_month)
        elif when.year and (when.quarter or not (when.to_date or when.length in (1, 2, 3))):
            period = Period.of(when.year, when.quarter or YEAR, 1 if when.quarter else YEAR)
        elif when.year:
            period = self._latest_within(when)
        elif when.quarter:
            latest = around or self.latest(1)
            period = Period.of(latest.year, when.quarter, 1)
            period = period.earlier(YEAR) if period.end > latest.end else period
        else:
            period = around or self.latest(1 if when.to_date or when.length == 1 else YEAR)
        length = when.length or (period.quarter if when.to_date else period.length)
        if when.back and when.back % YEAR and length == YEAR and not when.to_date:
            raise NoAnswerError("A whole year has no quarter before it. Name the quarter.")
        return replace(period, length=length).earlier(when.back or 0)

    def resolve_all(self, whens: Sequence[When], around: Period | None = None) -> list[Period]:
        """In the question's order, with ranges filled in."""
        absolute = [self.resolve(when, around) for when in whens if when.year or when.day]
        around = max(absolute, default=around)
        periods: list[Period] = []
        for when in whens:
            period = self.resolve(when, around)
            around = around or period
            if when.through and periods and periods[-1].length == period.length:
                start = periods[-1]
                step = YEAR if (period.end - start.end) % YEAR == 0 else period.length or 1
                step = step if period.end > start.end else -step
                periods += [
                    Period(end, period.length) for end in range(start.end + step, period.end, step)
                ]
            periods.append(period)
        if len(periods) > _MOST_PERIODS:
            raise NoAnswerError(f"It spans more than {_MOST_PERIODS} periods. Ask for fewer.")
        return list(dict.fromkeys(periods))

    def ends_with_calendar(self, period: Period) -> bool:
        _, filing = min(self._periodic, key=lambda each: abs(each[0].end - period.end))
        report = self._shelf.report(filing)
        if not report.period or not report.last_day:
            return False
        start = date(report.period.year, 1, 1)
        return abs((report.last_day - start).days / 365 * YEAR - report.period.quarter) < 0.3

    def find(
        self, finder: Finder, period: Period, home: Period, basis: Basis | None, pinned: bool
    ) -> list[Fact]:
        """From the report on `home` if it can, so that a formula's inputs share one basis.

        If `pinned`, from no other.
        """
        for filing in self._in_order(period, home, basis):
            report = self._shelf.report(filing)
            if pinned and report.period and report.period.end != home.end:
                continue
            if facts := finder(report):
                self._check_basis(facts[0], period, basis)
                return facts
        return []

    def other_versions(self, finder: Finder, period: Period, used: list[Fact]) -> list[list[Fact]]:
        """The same figure in other reports, where it differs."""
        amounts, versions = [sum(fact.amount for fact in used)], []
        for own, filing in self._candidates(period):
            report = used[0].row.sheet.report
            if own.quarter != period.quarter or filing.filing_id == report.filing.filing_id:
                continue
            try:
                facts = finder(self._shelf.report(filing))
            except AmbiguousError:
                continue
            amount = sum(fact.amount for fact in facts)
            if facts and all(abs(amount - seen) > _RESTATED_BY * abs(seen) for seen in amounts):
                amounts.append(amount)
                versions.append(facts)
        return versions

    def reports_on(self, period: Period) -> bool:
        return bool(self._candidates(period) or self._excerpts)

    def _candidates(self, period: Period) -> list[tuple[Period, IndexedFiling]]:
        """Later annual reports, and the quarterly ones that hold the period as a comparative."""
        found = []
        for own, filing in self._periodic:
            later = own.end - period.end
            repeats = later in (0, YEAR) or (period.quarter == YEAR and later < YEAR)
            if 0 <= later <= _QUARTERS_REPEATED and (own.quarter == YEAR or repeats):
                found.append((own, filing))
        return sorted(found, key=lambda each: (each[0], _standing(each[1])))

    def _in_order(self, period: Period, home: Period, basis: Basis | None) -> list[IndexedFiling]:
        found = self._candidates(period)
        if basis == "restated":
            found.sort(key=lambda each: -each[0].end)
        elif basis == "original":
            found.sort(key=lambda each: (each[0], forms.is_amendment(each[1].form)))
        else:
            found.sort(
                key=lambda each: (each[0].end != home.end, each[0].quarter != period.quarter)
            )
        return [filing for _, filing in found] + self._excerpts

    def _check_basis(self, fact: Fact, period: Period, basis: Basis | None) -> None:
        report = fact.row.sheet.report
        is_own = report.period is not None and report.period.end == period.end
        is_first = fact.is_first_reported or (is_own and not forms.is_amendment(report.filing.form))
        if basis == "original" and not is_first:
            raise NoAnswerError(
                f"The lake lacks the first report on {period}, and a later one may have restated"
                f" it. {self.coverage()}"
            )
        if basis == "restated" and is_first:
            raise NoAnswerError(
                f"No later filing in the lake repeats or restates {period}. {self.coverage()}"
            )

    def _latest_within(self, when: When) -> Period:
        """A year to date, or a quarter, of a year with no quarter named."""
        within = [own for own, _ in self._periodic if own.year == when.year]
        if not when.to_date or not within:
            raise NoAnswerError(f"Say which quarter of {when.year} you mean. {self.coverage()}")
        return max(within)

    def _ending_on(self, day: date, whole_month: bool) -> Period:
        days = (day.replace(day=1) if whole_month else day, day)
        if not self._periodic:
            return replace(Period.of(day.year), days=days)
        _, filing = min(self._periodic, key=lambda each: abs(each[0].year - day.year))
        report = self._shelf.report(filing)
        later = whole_quarters((day - report.last_day).days) if report.last_day else None
        if later is None or report.period is None:
            raise NoAnswerError(f"No fiscal period of {self.company} ends on {day}.")
        period = Period(report.period.end + later, None, days)
        # "In January" must not be taken for the year that ends then.
        return replace(
            period, length=None if whole_month else {1: 1, YEAR: YEAR}.get(period.quarter)
        )


def _standing(filing: IndexedFiling) -> tuple[bool, bool, str]:
    """An amendment supersedes its report, and that supersedes the earnings release."""
    is_report = forms.is_annual(filing.form) or forms.is_quarterly(filing.form)
    return not is_report, not forms.is_amendment(filing.form), filing.filing_id
