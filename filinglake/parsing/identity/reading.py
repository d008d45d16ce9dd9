"""Filing data from every place that gives it, the most reliable first."""

import re
from dataclasses import fields

from filinglake.parsing.blocks import BlockDocument
from filinglake.parsing.dates import parse_date
from filinglake.parsing.identity import companies, fiscal
from filinglake.parsing.identity.cover import find_cover, read_cover
from filinglake.parsing.identity.file_name import read_file_name
from filinglake.parsing.identity.forms import EARNINGS, is_annual, is_current, is_quarterly
from filinglake.parsing.identity.headline import read_headline
from filinglake.parsing.identity.text import PlainText
from filinglake.parsing.model import FilingData
from filinglake.parsing.submission.header import Header

_PRESS_EXHIBIT = "EX-99"
_TICKER = re.compile(r"[A-Z]{1,5}(?:\.[A-Z])?")


def read_filing_data(
    header: Header, documents: list[tuple[str | None, BlockDocument]], name: str
) -> FilingData:
    """`documents` holds each document with its type, the primary one first."""
    type_, primary = documents[0]
    text = PlainText(primary)
    cover = find_cover(text)
    printed = read_headline(text) if cover is None else read_cover(text, cover)
    stated = [_from_header(header), _from_tags(primary.cover_facts)]
    # An exhibit's type says less about it than its headline does.
    typed = FilingData(form=type_)
    is_exhibit = (type_ or "").startswith("EX-")
    filing = _merge(*stated, *((printed, typed) if is_exhibit else (typed, printed)))
    if is_current(filing.form):
        _add_event(filing, documents)
    else:
        _add_fiscal_period(filing, text, header)
    if is_annual(filing.form) and not filing.tickers:
        filing.tickers = companies.traded_tickers(text.whole)
    filing = _merge(filing, _agreeing(read_file_name(name), filing))
    filing.amendment = filing.amendment or (filing.form or "").endswith("/A")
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


def _add_event(filing: FilingData, documents: list[tuple[str | None, BlockDocument]]) -> None:
    """A current report is of its event's year, or of the period whose earnings it announces."""
    day = filing.period_end or filing.filed
    filing.fiscal_year, filing.fiscal_period = day.year if day else None, None
    for type_, document in documents[1:]:
        if (type_ or "").startswith(_PRESS_EXHIBIT):
            text = PlainText(document)
            release = read_headline(text)
            _add_fiscal_period(release, text, Header())
            if release.form == EARNINGS and release.fiscal_year:
                filing.fiscal_year = release.fiscal_year
                filing.fiscal_period = release.fiscal_period
                return
