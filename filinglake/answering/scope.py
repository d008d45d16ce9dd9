"""The filings that a request is about."""

import re
from dataclasses import replace

from filinglake.answering.expressions import When
from filinglake.answering.questions.request import Request
from filinglake.answering.results import Inquiry, NoAnswerError
from filinglake.index.interface import Filter, IndexedFiling
from filinglake.retrieval.filters import missing_note, narrow
from filinglake.retrieval.routing.directory import Company
from filinglake.retrieval.tools import Tools

# A report repeats the two years before its own, and looks ahead to the next.
_YEARS_BACK, _YEARS_AHEAD = 2, 1
_PAST = re.compile(r"\b(?:was|were|did|had|drove|\w{3,}ed)\b", re.IGNORECASE)


class Scope:
    """Raises NoAnswerError if the lake lacks a company or a year that the request names."""

    def __init__(self, request: Request, inquiry: Inquiry, tools: Tools) -> None:
        where, notes = narrow(tools, Filter(), inquiry.company, inquiry.form, inquiry.year)
        if notes:
            raise NoAnswerError(notes[0])
        if request.unknown_companies and not _may_be_a_subject(request, inquiry):
            raise NoAnswerError(missing_note(request.unknown_companies[0]))
        if (year := inquiry.year or inquiry.implied_year) and not request.periods:
            request.periods = [When(year)]
        companies = request.companies or _implied(inquiry, tools)
        self.filings: dict[Company, list[IndexedFiling]] = {}
        for company in companies:
            names = [name for name in company.names if name in (where.companies or company.names)]
            filings = self.filings[company] = tools.index.filings(replace(where, companies=names))
            if not filings:
                raise NoAnswerError(f"No filing of {company.name} passes the filters.")
            _check_years(request, company, filings)
        names = [name for company in companies for name in company.names]
        self.where = replace(where, companies=where.companies or names or None)


def _may_be_a_subject(request: Request, inquiry: Inquiry) -> bool:
    """A name that is no company's may be a person's or a product's, if the company is known."""
    person = f"who is {request.unknown_companies[0]}".lower()
    return bool(inquiry.company) or request.text.lower().startswith((person, "which compan"))


def _implied(inquiry: Inquiry, tools: Tools) -> list[Company]:
    """That of the filter, or the only one in the lake."""
    if name := inquiry.company or inquiry.implied_company:
        return tools.directory.look_up(name)
    known = tools.directory.companies
    return known if len(known) == 1 else []


def _check_years(request: Request, company: Company, filings: list[IndexedFiling]) -> None:
    held = sorted({filing.fiscal_year for filing in filings if filing.fiscal_year})
    asked = request.fiscal_years
    is_covered = any(-_YEARS_AHEAD <= own - year <= _YEARS_BACK for own in held for year in asked)
    # A later year may be a deadline or a goal, which a passage will then name.
    is_ahead = held and asked and min(asked) > held[-1] and not _PAST.search(request.text)
    if held and asked and not is_covered and not is_ahead:
        raise NoAnswerError(
            f"No filing of {company.name} covers {max(asked)}."
            f" The lake has its filings for {', '.join(map(str, held))}."
        )
