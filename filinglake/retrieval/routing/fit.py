"""How well a filing suits the periods and forms that a question names."""

from collections.abc import Sequence
from datetime import date, timedelta

from filinglake.index.interface import IndexedFiling
from filinglake.parsing.identity import forms
from filinglake.retrieval.understanding.periods import Period
from filinglake.retrieval.understanding.query import Query

NEAR = 0.75
"""A filing that fits this well is one of those asked for."""

# By how many years the filing is later than the one asked for. Later reports repeat the figures
# as comparatives; earlier ones hold only plans.
_FOR_YEAR = {
    "annual": {0: 1.0, 1: 0.6, 2: 0.4, -1: 0.35},
    "year_end_earnings": {0: 0.9, 1: 0.5, -1: 0.3},
    "proxy": {0: 0.75, 1: 0.75},
    "other": {0: 0.6, 1: 0.35},
}
_FOR_QUARTER = {
    "same_quarter": {0: 1.0, 1: 0.55},
    "annual": {0: 0.6, 1: 0.3},
    "other": {0: 0.45, 1: 0.25},
}
_FAR = 0.2
_UNKNOWN = 0.7
# People also name a fiscal year or a quarter for the calendar year in which either ends.
_BY_CALENDAR = 0.9
# A year whose figures the report for a later year of the question repeats.
_COMPARATIVE = 0.55
_OTHER_FORM = 0.5
_AMENDMENT = 0.85
_UNDATED_OTHER = 0.85
_PER_YEAR_OLDER = 0.1
_PER_YEAR_OLDER_THAN_LATEST = 0.4
# Fiscal periods of 52 and 53 weeks end within a week of the month's end.
SAME_DAY = 7
_QUARTER_DAYS = 88  # Rather too few, so that a year ending on 31 December stays in its year.


def form_kind(filing: IndexedFiling) -> str:
    """One of the kinds that questions name: annual, quarterly, current, earnings or proxy."""
    form = filing.form or ""
    if forms.is_annual(form):
        return "annual"
    if forms.is_quarterly(form):
        return "quarterly"
    if forms.is_current(form):
        return "current"
    if form in (forms.EARNINGS, forms.TRANSCRIPT):
        return "earnings"
    return "proxy" if "14A" in form else "other"


def _kinds(filing: IndexedFiling) -> set[str]:
    kind = form_kind(filing)
    # A current report has a fiscal period only if it carries an earnings release.
    return {kind, "earnings"} if kind == "current" and filing.fiscal_period else {kind}


def separate_periods(query: Query) -> list[Period]:
    """The periods that each need a filing of their own, the latest first."""
    # A balance sheet shows two years, and the other statements of an annual report three.
    years_shown = 2 if "balance" in query.statements else 3
    needed: list[Period] = []
    for period in sorted(query.periods, key=_recency, reverse=True):
        if not any(_repeats(later, period, years_shown) for later in needed):
            needed.append(period)
    return needed


def _recency(period: Period) -> tuple[int, bool, int]:
    month = period.day.month if period.day else (period.quarter or 4) * 3
    return period.year or 0, bool(period.day or period.quarter), month


def _repeats(later: Period, earlier: Period, years_shown: int) -> bool:
    apart = (later.year or 0) - (earlier.year or 0)
    if earlier.quarter:
        return later.quarter == earlier.quarter and apart <= 1
    return apart < (2 if later.quarter else years_shown)


def fit(filing: IndexedFiling, query: Query, periods: Sequence[Period], newest: date) -> float:
    """From 0 to 1, for the best of the periods. `newest` dates the latest filing on offer."""
    kinds = _kinds(filing)
    if not periods:
        suits = _undated_fit(filing, query, newest)
    else:
        suits = max(_period_fit(filing, query, period) for period in periods)
        for period in query.periods:
            suits = max(suits, _COMPARATIVE * _period_fit(filing, query, period))
    if query.forms and filing.form and not kinds.intersection(query.forms):
        suits *= _OTHER_FORM
    return suits * _AMENDMENT if forms.is_amendment(filing.form) else suits


def filing_date(filing: IndexedFiling) -> date | None:
    by_year = date(filing.fiscal_year, 12, 31) if filing.fiscal_year else None
    return filing.period_end or filing.filed or by_year


def _is_usual_place(filing: IndexedFiling, query: Query) -> bool:
    """Whether the question names this kind of filing, or a topic that it reports."""
    kinds = _kinds(filing)
    return any(
        kinds.intersection(named) for named in (query.forms, *(t.forms for t in query.topics))
    )


def _undated_fit(filing: IndexedFiling, query: Query, newest: date) -> float:
    age = max((newest - (filing_date(filing) or newest)).days, 0) / 365
    if query.latest:
        return max(1 - _PER_YEAR_OLDER_THAN_LATEST * age, _FAR)
    is_main = form_kind(filing) == "annual" or not filing.form or _is_usual_place(filing, query)
    return max(1 - _PER_YEAR_OLDER * age, _UNKNOWN) * (1 if is_main else _UNDATED_OTHER)


def _period_fit(filing: IndexedFiling, query: Query, period: Period) -> float:
    ended = filing.period_end or filing.filed
    year = filing.fiscal_year or (ended and ended.year)
    if not year:
        return _UNKNOWN
    if period.year is None:
        return 1.0 if fiscal_quarter(filing) == period.quarter else _UNKNOWN
    table = _table(filing, query, period)
    suits = table.get(year - period.year, _FAR / (1 + abs(year - period.year) / 4))
    if ended and filing.fiscal_period:
        year_end = ended + timedelta(days=_QUARTER_DAYS * (4 - (fiscal_quarter(filing) or 4)))
        for calendar_year in (ended.year, year_end.year):
            suits = max(suits, _BY_CALENDAR * table.get(calendar_year - period.year, 0))
    if period.day and ended:
        return max(_day_fit(filing, period.day, ended, period.whole_month), suits * _COMPARATIVE)
    return suits


def fiscal_quarter(filing: IndexedFiling) -> int | None:
    """The one with which its period ends."""
    return {"Q1": 1, "Q2": 2, "Q3": 3, "Q4": 4, "FY": 4}.get(filing.fiscal_period or "")


def _table(filing: IndexedFiling, query: Query, period: Period) -> dict[int, float]:
    kind, quarter = form_kind(filing), fiscal_quarter(filing)
    if period.quarter:
        row = "same_quarter" if quarter == period.quarter else kind
        table = _FOR_QUARTER.get(row, _FOR_QUARTER["other"])
    else:
        row = "year_end_earnings" if quarter == 4 and kind != "annual" else kind
        table = _FOR_YEAR.get(row, _FOR_YEAR["other"])
    if _is_usual_place(filing, query) and (quarter is None or not period.quarter):
        table = table | {0: 1.0 if quarter in (None, 4) else _FOR_YEAR["proxy"][0]}
    if quarter == 4 and not period.quarter and any(topic.forward for topic in query.topics):
        table = table | {-1: _BY_CALENDAR}
    return table


def _day_fit(filing: IndexedFiling, day: date, ended: date, whole_month: bool) -> float:
    """A date is a period's end, an event of a current report, or an event within a period."""

    def is_near(other: date, years_later: int = 0) -> bool:
        late = (other - day).days - 365 * years_later
        return -(day.day if whole_month else SAME_DAY) <= late <= SAME_DAY

    if is_near(ended) or (filing.filed and is_near(filing.filed)):
        return 1.0
    kind, days_before_end = form_kind(filing), (ended - day).days
    if kind == "current":
        return _FOR_YEAR["other"][0] if 0 < days_before_end <= 92 else 0
    # Covers and notes on later events carry dates from the weeks after the period.
    if -62 <= days_before_end <= (350 if kind == "annual" else 92):
        return _FOR_YEAR["proxy"][0]
    return _FOR_YEAR["annual"][1] if is_near(ended, years_later=1) else 0
