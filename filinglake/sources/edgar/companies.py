"""Companies: their numbers by ticker, and their filings from the submissions API."""

from collections.abc import Iterator, Sequence
from datetime import date
from difflib import get_close_matches
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from filinglake.errors import UsageError
from filinglake.sources.edgar.client import EdgarClient
from filinglake.sources.edgar.errors import EdgarMissingError, NoSuchFilerError
from filinglake.sources.edgar.selection import ACCESSION, Row


class _Company(BaseModel):
    cik_str: int
    ticker: str


class _Columns(BaseModel):
    accessions: list[Annotated[str, Field(pattern=f"^{ACCESSION}$")]] = Field(
        alias="accessionNumber"
    )
    filed: list[date] = Field(alias="filingDate")
    form: list[str]
    size: list[int | None]

    def rows(self, cik: int) -> list[Row]:
        columns = zip(self.form, self.filed, self.accessions, self.size, strict=True)
        return [Row(cik, *values) for values in columns]


class _Page(BaseModel):
    name: str = Field(pattern=r"^[\w-]+\.json$")
    first: date = Field(alias="filingFrom")
    last: date = Field(alias="filingTo")


class _Filings(BaseModel):
    recent: _Columns
    files: list[_Page] = []


class _Submissions(BaseModel):
    filings: _Filings


def look_up_tickers(client: EdgarClient, tickers: Sequence[str]) -> dict[str, int]:
    url = f"{client.settings.archives_url}/files/company_tickers.json"
    companies = client.get(url, TypeAdapter(dict[str, _Company]).validate_json)
    ciks = {company.ticker: company.cik_str for company in companies.values()}
    for ticker in tickers:
        if ticker not in ciks:
            close = " or ".join(get_close_matches(ticker, ciks))
            raise UsageError(
                f"The SEC lists no ticker {ticker}. "
                + (f"Did you mean {close}? " if close else "")
                + "For a company that no longer trades, give its number with --cik."
            )
    return {ticker: ciks[ticker] for ticker in tickers}


def company_filings(client: EdgarClient, cik: int, first: date, last: date) -> Iterator[Row]:
    """The recent filings, whatever their dates, and the older pages that touch these days."""
    folder = f"{client.settings.data_url}/submissions"

    def read_recent(body: bytes) -> tuple[list[Row], list[_Page]]:
        filings = _Submissions.model_validate_json(body).filings
        return filings.recent.rows(cik), filings.files

    def read_page(body: bytes) -> list[Row]:
        return _Columns.model_validate_json(body).rows(cik)

    try:
        recent, pages = client.get(f"{folder}/CIK{cik:010d}.json", read_recent)
    except EdgarMissingError:
        raise NoSuchFilerError(
            f"The SEC has no filer with the CIK {cik}. Check the number."
        ) from None
    yield from recent
    for page in pages:
        if page.last >= first and page.first <= last:
            yield from client.get(f"{folder}/{page.name}", read_page)
