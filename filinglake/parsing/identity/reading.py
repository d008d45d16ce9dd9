"""Filing data from every place that gives it, the most reliable first."""

import re
from dataclasses import fields

from filinglake.parsing.blocks import BlockDocument
from filinglake.parsing.dates import parse_date
from filinglake.parsing.identity import companies, fiscal
from filinglake.parsing.identity.cover import find_cover, read_cover
from filinglake.parsing.identity.file_name import read_file_name
from filinglake.parsing.identity.forms import (
    EARNINGS,
    is_amendment,
    is_annual,
    is_current,
    is_quarterly,
)
from filinglake.parsing.identity.headline import read_headline
from filinglake.parsing.identity.text import PlainText
from filinglake.parsing.model import FilingData
from filinglake.parsing.submission.header import Header

_PRESS_EXHIBIT = "EX-99"
_RESULTS_ITEM = "results of operations and financial condition"
# A current report takes at least two pages, and its first exhibit begins within a few more.
_FORM_PAGES = 2
_RELEASE_PAGES = 7
_TICKER = re.compile(companies.TICKER)


def read_filing_data(
    header: Header, documents: list[tuple[str | None, BlockDocument]], name: str
) -> FilingData:
    """`documents` holds each document with its type, the primary one first."""
    type_, primary = documents[0]
    text = PlainText(primary.pages)
    cover = find_cover(text)
    stated = _merge(_from_header(header), _from_tags(primary.cover_facts))
    # An exhibit's type says less about it than its headline does.
    if not (type_ or "").startswith("EX-"):
        stated.form = stated.form or type_
    if cover is not None:
        printed = read_cover(text, cover)
    else:
        printed = read_headline(text)
        if stated.form and not is_annual(stated.form):
            # A letter or a prospectus that speaks of some results is no report for that period.
            printed = FilingData(company=printed.company, tickers=printed.tickers)
    filing = _merge(stated, printed, FilingData(form=type_))
    if is_current(filing.form):
        _add_event(filing, text, documents[1:])
    else:
        _add_fiscal_period(filing, text, header)
    if is_annual(filing.form) and not filing.tickers:
        filing.tickers = companies.traded_tickers(text.whole)
    if filing.company and not header.subject:
        filing.former_names = companies.former_names(filing.company, text.whole)
    filing = _merge(filing, _agreeing(read_file_name(name), filing))
    filing.amendment = filing.amendment or is_amendment(filing.form)
    return filing


def _merge(*sources: FilingData) -> FilingData:
    merged = FilingData()
    for field in fields(FilingData):
        if value := next(filter(None, (getattr(each, field.name) for each in sources)), None):
            setattr(merged, field.name, value)
    return merged


def _agreeing(hint: FilingData, filing: FilingData) -> FilingData:
    """A name that gives another form than the content does is about some other file."""
    return hint if filing.form in (None, hint.form) else FilingData()


def _from_header(header: Header) -> FilingData:
    filing = FilingData(form=header.form, period_end=header.period, filed=header.filed)
    filing.ciks = list(dict.fromkeys(party.cik for party in header.parties if party.cik))
    if subject := header.subject:
        filing.company = subject.name and companies.without_state_tag(subject.name)
        filing.cik = subject.cik
        filing.former_names = list(map(companies.without_state_tag, subject.former_names))
    return filing


def _from_tags(facts: dict[str, list[str]]) -> FilingData:
    def first(concept: str, pattern: str = ".+") -> str | None:
        values = (value.strip() for value in facts.get(concept, []))
        return next((value for value in values if re.fullmatch(pattern, value)), None)

    cik = first("EntityCentralIndexKey", "[0-9]{1,10}")
    year = first("DocumentFiscalYearFocus", "(?:19|20)[0-9][0-9]")
    symbols = (symbol.strip().upper() for symbol in facts.get("TradingSymbol", []))
    return FilingData(
        company=companies.without_state_tag(first("EntityRegistrantName") or ""),
        cik=int(cik) if cik else None,
        ciks=[int(cik)] if cik else [],
        tickers=list(dict.fromkeys(filter(_TICKER.fullmatch, symbols))),
        form=(first("DocumentType") or "").upper().replace("‑", "-").replace("–", "-"),
        fiscal_year=int(year) if year else None,
        fiscal_period=first("DocumentFiscalPeriodFocus", "FY|Q[1-4]"),
        period_end=parse_date(first("DocumentPeriodEndDate") or ""),
        amendment=first("AmendmentFlag", "(?i)true") is not None,
    )


def _add_fiscal_period(filing: FilingData, text: PlainText, header: Header) -> None:
    if is_annual(filing.form):
        filing.fiscal_period = "FY"
    if filing.period_end is None:
        return
    if is_quarterly(filing.form) and not filing.fiscal_period:
        year_end = header.subject.fiscal_year_end if header.subject else None
        quarter = fiscal.fiscal_quarter(filing.period_end, text, year_end)
        filing.fiscal_period = f"Q{quarter}" if quarter else None
    if filing.fiscal_period and not filing.fiscal_year:
        quarter = 4 if filing.fiscal_period == "FY" else int(filing.fiscal_period[1])
        end = fiscal.year_end_after(filing.period_end, quarter)
        filing.fiscal_year = fiscal.fiscal_year(end, text)


def _add_event(
    filing: FilingData, text: PlainText, exhibits: list[tuple[str | None, BlockDocument]]
) -> None:
    """A current report is of its event's year, or of the period whose earnings it announces."""
    day = filing.period_end or filing.filed
    filing.fiscal_year, filing.fiscal_period = day.year if day else None, None
    places = [
        PlainText(document.pages)
        for type_, document in exhibits
        if (type_ or "").startswith(_PRESS_EXHIBIT)
    ]
    if _RESULTS_ITEM in text.lower or str(filing.form).startswith("6-K"):
        # Printed to one file, the release follows the form. The item's own words come last.
        places += map(text.starting_at, [*range(_FORM_PAGES, _RELEASE_PAGES), 1, 0])
    for place in places:
        release = read_headline(place)
        if release.form == EARNINGS:
            _add_fiscal_period(release, place, Header())
            if release.fiscal_year and release.fiscal_period:
                filing.fiscal_year = release.fiscal_year
                filing.fiscal_period = release.fiscal_period
                return
