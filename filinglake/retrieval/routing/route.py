"""Where to look for a question's answer: a preference among the lake's own filings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from filinglake.index.interface import Filter, IndexedFiling, SearchIndex
from filinglake.index.terms import terms
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.routing.directory import Company, Directory
from filinglake.retrieval.routing.fit import NEAR, filing_date, fit, separate_periods
from filinglake.retrieval.routing.mentions import Grade, Mention
from filinglake.retrieval.understanding.periods import Period
from filinglake.retrieval.understanding.query import Query

# Shares of a retriever's depth. The likely filings have all of it.
_OTHER_FILINGS = 0.4
_ANYWHERE = 0.2
# Without a company to go by, many more pages look alike.
_UNROUTED = 2
# Beyond these, a company's filings suit too little to be worth a search.
_MOST_LIKELY = 12
_MOST_OTHERS = 24
_MOST_TARGETS = 12
# What is left of a filing's fit if it is not known to be the company's. The second figure is
# for a page that names the company.
_UNIDENTIFIED = (0.6, 0.95)
_ANOTHER_COMPANY = (0.0, 0.2)
_ANOTHER_COMPANY_IF_UNSURE = (0.5, 0.7)
_KIN = 0.8


@dataclass(frozen=True, slots=True)
class Scope:
    where: Filter
    share: float
    """Of a retriever's depth."""
    last_resort: bool = False
    """It is searched by the keywords of its text only, the companies' names among them."""


@dataclass(slots=True)
class Target:
    """One company's filings for one period. A comparison has several."""

    company: str
    period: Period | None
    fits: dict[str, float]
    """By filing, best first, and 1 for the best."""

    @property
    def likely(self) -> list[str]:
        return [filing for filing, suits in self.fits.items() if suits >= NEAR][:_MOST_LIKELY]


@dataclass(slots=True)
class Route:
    query: Query
    targets: list[Target] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    names: list[list[str]] = field(default_factory=list)
    """The terms of each company's name, as asked."""
    sure: bool = True
    notes: list[str] = field(default_factory=list)

    def fit(self, text: PageText) -> float:
        """From 0 to 1, for the filing of any page of the lake."""
        filing = text.page.filing
        fits = [t.fits[filing.filing_id] for t in self.targets if filing.filing_id in t.fits]
        if fits:
            return max(fits)
        periods = separate_periods(self.query)
        suits = fit(filing, self.query, periods, date.min)
        if not self.targets:
            return suits
        is_named = any(all(f" {term} " in text.whole for term in name) for name in self.names)
        if filing.company is None:
            return _UNIDENTIFIED[is_named] * (suits if filing.fiscal_year else 1)
        return (_ANOTHER_COMPANY if self.sure else _ANOTHER_COMPANY_IF_UNSURE)[is_named] * suits

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"company": t.company, "period": t.period and str(t.period), "filings": t.likely}
            for t in self.targets
        ]


def plan_route(
    index: SearchIndex,
    directory: Directory,
    query: Query,
    mentions: Sequence[Mention],
    where: Filter,
) -> Route:
    subjects = [mention for mention in mentions if mention.subject and mention.companies]
    route = Route(query, names=[terms(mention.text) for mention in subjects])
    route.sure = any(mention.grade > Grade.DOUBTFUL for mention in subjects)
    for companies, periods in _wanted(query, subjects, where, directory):
        kin = (other for company in companies for other in directory.kin(company))
        shares = {name: _KIN for other in kin for name in other.names}
        shares |= {name: 1.0 for company in companies for name in company.names}
        allowed = [name for name in shares if where.companies is None or name in where.companies]
        if filings := index.filings(replace(where, companies=allowed)):
            _add_targets(route, filings, periods, shares)
    if len(route.targets) > _MOST_TARGETS:
        route.notes.append(
            f"Only the first {_MOST_TARGETS} of {len(route.targets)} reports were looked for."
            " Split the question."
        )
        del route.targets[_MOST_TARGETS:]
    route.scopes = _scopes(route, where) if route.targets else _by_year(query, where)
    return route


def _wanted(
    query: Query, subjects: list[Mention], where: Filter, directory: Directory
) -> list[tuple[Sequence[Company], list[Period]]]:
    """What each name may mean, with the periods that are asked of it."""
    wanted = list(dict.fromkeys(tuple(mention.companies) for mention in subjects))
    if not wanted and where.companies:
        wanted = [tuple(c for name in where.companies if (c := directory.company_of(name)))]
    if len(wanted) == len(query.periods) > 1:
        # "Apple in 2024 or Intel in 2023"
        return [(one, [period]) for one, period in zip(wanted, query.periods, strict=True)]
    return [(companies, separate_periods(query)) for companies in wanted]


def _add_targets(
    route: Route, filings: list[IndexedFiling], periods: list[Period], shares: dict[str, float]
) -> None:
    latest_first = sorted(filings, key=lambda f: filing_date(f) or date.min, reverse=True)
    newest = filing_date(latest_first[0]) or date.min
    lacking = []
    for asked in [[period] for period in periods] or [[]]:
        period = asked[0] if asked else None
        fits = {
            f.filing_id: shares[f.company or ""] * fit(f, route.query, asked, newest)
            for f in latest_first
        }
        best = max(latest_first, key=lambda filing: fits[filing.filing_id])
        top = fits[best.filing_id]
        ranked = {id: fits[id] / top for id in sorted(fits, key=lambda id: -fits[id])}
        target = Target(best.company or "", period, ranked)
        if period and top < NEAR:
            lacking.append(str(period))
        if all(target.likely != other.likely for other in route.targets):
            route.targets.append(target)
    if lacking:
        route.notes.append(
            f"The lake has no report of {latest_first[0].company} for {', '.join(lacking)};"
            " the nearest are used."
        )


def _scopes(route: Route, where: Filter) -> list[Scope]:
    share = max(1 / len(route.targets), _OTHER_FILINGS)
    scopes = [Scope(replace(where, filing_ids=t.likely), share) for t in route.targets]
    likely = {filing for target in route.targets for filing in target.likely}
    others = {
        filing
        for target in route.targets
        for filing in [id for id in target.fits if id not in likely][:_MOST_OTHERS]
    }
    if others:
        scopes.append(Scope(replace(where, filing_ids=sorted(others)), _OTHER_FILINGS))
    return [*scopes, Scope(where, _ANYWHERE if route.sure else 1, last_resort=route.sure)]


def _by_year(query: Query, where: Filter) -> list[Scope]:
    years = [period.year for period in separate_periods(query) if period.year]
    if where.fiscal_years is not None or not years:
        return [Scope(where, _UNROUTED)]
    return [Scope(replace(where, fiscal_years=years), _OTHER_FILINGS), Scope(where, _UNROUTED)]
