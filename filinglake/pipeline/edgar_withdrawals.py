"""Finding the filings that the SEC has withdrawn or listed anew. Only the full indexes show it."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from filinglake.errors import FilinglakeError
from filinglake.pipeline.history import record_removals
from filinglake.settings.root import Settings
from filinglake.sources.edgar import dates
from filinglake.sources.edgar.client import EdgarClient
from filinglake.sources.edgar.companies import company_filings
from filinglake.sources.edgar.dates import DAY, Quarter
from filinglake.sources.edgar.downloads import FILINGS_FOLDER, download
from filinglake.sources.edgar.errors import EdgarMissingError, NoSuchFilerError
from filinglake.sources.edgar.feed import FEED_ENDING
from filinglake.sources.edgar.indexes import quarterly_index
from filinglake.sources.edgar.selection import ACCESSION, Entry, Row, form_key
from filinglake.storage.delta import Query, Warehouse

logger = logging.getLogger(__name__)

# In a small lake one withdrawal is a large share.
_ALWAYS_BELIEVED = 3
# A quarter's index is built after its first business day.
_NEW_QUARTER = 7 * DAY

# A file that a user gave is theirs to remove, even if it is a full submission.
_FROM_EDGAR = f"""
    FROM filings f LEFT SEMI JOIN (
        SELECT filing_id FROM inputs
        WHERE location LIKE 'http%{FILINGS_FOLDER}%' OR location LIKE '%{FEED_ENDING}!%'
    ) i ON f.filing_id = i.filing_id
    LEFT ANTI JOIN removals r ON f.filing_id = r.filing_id
    WHERE f.cik IS NOT NULL AND f.filed IS NOT NULL
      AND regexp_like(f.filing_id, '^{ACCESSION}$')"""


class BadIndexError(FilinglakeError):
    """Too many filings are absent from an index for it to be believed."""


@dataclass
class Reconciled:
    quarters: int = 0
    compared: int = 0
    withdrawn: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    """Absent from their quarter's index, but still on EDGAR: late, or given another date."""
    relisted: dict[Entry, str] = field(default_factory=dict)
    """Listed under another filer, form or date than their header's, and how."""


def reconcile(warehouse: Warehouse, settings: Settings) -> Reconciled:
    """Records the withdrawn filings in `removals`, for the next build to take out."""
    result = Reconciled()
    days = warehouse.stream(Query(f"SELECT DISTINCT f.filed {_FROM_EDGAR}")).read_all()["filed"]
    held = sorted({Quarter.of(day) for day in days.to_pylist()})
    if not held:
        return result
    if not settings.edgar.contact:
        logger.warning("Withdrawals were not looked for, since edgar.contact is not set.")
        return result
    with EdgarClient(settings.edgar) as client:
        absent: dict[int, dict[str, date]] = defaultdict(dict)
        for quarter in held:
            for row in _absent(client, warehouse, quarter, result):
                absent[row["cik"]][row["filing_id"]] = row["filed"]
        for cik, filed in absent.items():
            listed = _listed_by(client, cik, min(filed.values()))
            for accession in filed:
                stands = accession in listed and _is_served(client, accession, cik, settings)
                (result.unconfirmed if stands else result.withdrawn).append(accession)
    if result.withdrawn:
        record_removals(warehouse, result.withdrawn, "withdrawn")
    return result


def _absent(
    client: EdgarClient, warehouse: Warehouse, quarter: Quarter, result: Reconciled
) -> list[dict[str, Any]]:
    try:
        index = quarterly_index(client, quarter)
    except EdgarMissingError:
        if dates.today() - quarter.first_day < _NEW_QUARTER:
            return []
        raise
    # The index is built each night, so it cannot know of what was fetched since.
    last = min(quarter.last_day, dates.today() - 2 * DAY)
    sql = f"""SELECT f.filing_id, f.cik, f.form, f.filed {_FROM_EDGAR}
              AND f.filed BETWEEN DATE '{quarter.first_day}' AND DATE '{last}'"""
    held = warehouse.stream(Query(sql)).read_all().to_pylist()
    listed: dict[str, list[Row]] = {row["filing_id"]: [] for row in held}
    for listing in index:
        if listing.accession in listed:
            listed[listing.accession].append(listing)
    absent = [row for row in held if not listed[row["filing_id"]]]
    believed = max(_ALWAYS_BELIEVED, client.settings.max_withdrawn_share * len(held))
    if absent and (len(absent) > believed or not index):
        raise BadIndexError(
            f"EDGAR's index of {quarter} lacks {len(absent):,} of the lake's {len(held):,} filings "
            f"from that quarter, such as {absent[0]['filing_id']}. The index is probably faulty, "
            "so nothing was removed. If they really are gone, raise edgar.max_withdrawn_share."
        )
    result.quarters += 1
    result.compared += len(held)
    for row in held:
        if rows := listed[row["filing_id"]]:
            _compare(row, rows, result)
    return absent


def _compare(held: dict[str, Any], rows: list[Row], result: Reconciled) -> None:
    ciks = sorted({row.cik for row in rows})
    kinds = {(form_key(row.form), str(row.filed)) for row in rows}
    if held["cik"] not in ciks or (form_key(held["form"] or ""), str(held["filed"])) not in kinds:
        entry = Entry(held["filing_id"], tuple(ciks), corrected=True)
        result.relisted[entry] = f"{ciks} {sorted(kinds)}"


def _listed_by(client: EdgarClient, cik: int, since: date) -> set[str]:
    try:
        return {row.accession for row in company_filings(client, cik, since, dates.today())}
    except NoSuchFilerError:
        return set()


def _is_served(client: EdgarClient, accession: str, cik: int, settings: Settings) -> bool:
    try:
        download(client, Entry(accession, (cik,)), settings.parsing.max_file_mb)
    except EdgarMissingError:
        return False
    return True
