"""Dropping companies from a lake, and taking them back."""

from collections.abc import Iterable, Mapping

from filinglake.errors import UsageError
from filinglake.pipeline.edgar_state import FetchState
from filinglake.pipeline.history import record_removals
from filinglake.settings.edgar import EdgarSettings
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.schemas import REMOVALS

Company = int | str
"""Its CIK, or its ticker if the lake has never looked that up."""


def companies(lake: LakeFiles, named: EdgarSettings) -> list[Company]:
    ciks: Mapping[str, Company] = FetchState.load(lake).ciks
    return [*named.ciks, *(ciks.get(ticker, ticker) for ticker in named.tickers)]


def without(lake: LakeFiles, followed: EdgarSettings, named: EdgarSettings) -> dict[str, object]:
    """The `edgar` settings that leave the named companies out, by whichever name they are in."""
    ciks, dropped = FetchState.load(lake).ciks, companies(lake, named)
    return {
        "tickers": [each for each in followed.tickers if ciks.get(each, each) not in dropped],
        "ciks": [cik for cik in followed.ciks if cik not in dropped],
    }


def filings_of(warehouse: Warehouse, company: Company, spared: Iterable[Company]) -> list[str]:
    """But for those that it filed together with one of the spared companies."""
    theirs = " OR ".join(["FALSE", *map(_is_party, spared)])
    return _ids(
        warehouse, f"SELECT filing_id FROM filings WHERE {_is_party(company)} AND NOT ({theirs})"
    )


def take_out(warehouse: Warehouse, company: Company, filing_ids: list[str]) -> None:
    record_removals(warehouse, filing_ids, _reason(company))


def bring_back(warehouse: Warehouse, company: Company) -> list[str]:
    """Undoes `take_out`. What was removed by its own id, or withdrawn, stays out."""
    filing_ids = _ids(
        warehouse, f"SELECT filing_id FROM removals WHERE reason = '{_reason(company)}'"
    )
    warehouse.delete(REMOVALS, filing_ids)
    return filing_ids


def _reason(company: Company) -> str:
    return f"removed with {_checked(company)}"


def _is_party(company: Company) -> str:
    if isinstance(company, int):
        return f"COALESCE(cik = {company} OR array_has(ciks, {company}), FALSE)"
    # Covers write BRK.B where the SEC's list has BRK-B.
    spellings = f"['{_checked(company)}', '{company.replace('-', '.')}']"
    return f"COALESCE(array_has_any(tickers, {spellings}), FALSE)"


def _checked(company: Company) -> Company:
    if not str(company).replace("-", "").isalnum():
        raise UsageError(f"{company!r} is not a ticker. Write it as AAPL or BRK.B.")
    return company


def _ids(warehouse: Warehouse, sql: str) -> list[str]:
    return list(warehouse.stream(Query(sql)).read_all()["filing_id"].to_pylist())
