"""Which of EDGAR's lists a lake has yet to read, and the filings that it wants from each.

A list is marked in the state only when the next is asked for: by then its filings are stored.
"""

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date

from filinglake.errors import UsageError
from filinglake.pipeline.edgar_state import FetchState
from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.edgar import dates
from filinglake.sources.edgar.client import EdgarClient, user_agent
from filinglake.sources.edgar.companies import company_filings, look_up_tickers
from filinglake.sources.edgar.dates import DAY, FIRST_DAILY_INDEX, FIRST_FILING_DAY, quarters
from filinglake.sources.edgar.errors import EdgarMissingError, EdgarUnavailableError
from filinglake.sources.edgar.indexes import daily_indexes, quarterly_index, read_master
from filinglake.sources.edgar.selection import Entry, Row, Selection, form_keys
from filinglake.storage.files import LakeFiles

logger = logging.getLogger(__name__)

# By then a late daily index has appeared, and the quarterly ones have been rebuilt with it.
SETTLING_TIME = 14 * DAY
# A longer gap is closed with quarterly indexes, at one request where days would take sixty.
LONGEST_DAILY_GAP = 92 * DAY
# A weekend, a holiday and a one-off closure together are shorter.
_LONGEST_CLOSURE = 6 * DAY
_GAPS_NAMED = 5
FOLLOWS_NOTHING = "The lake follows nothing on EDGAR. Run `filinglake build --ticker AAPL` once."


@dataclass
class Listing:
    name: str
    listed: int
    """Distinct filings, wanted or not."""
    entries: list[Entry]
    cik: int | None = None
    """The company whose own list this is."""

    @classmethod
    def of(cls, name: object, rows: list[Row], selection: Selection) -> "Listing":
        return cls(str(name), len({row.accession for row in rows}), selection.entries(rows))


def selection_of(settings: EdgarSettings, state: FetchState) -> Selection:
    """It asks EDGAR only for the tickers that the state lacks."""
    if unknown := [ticker for ticker in settings.tickers if ticker not in state.ciks]:
        with EdgarClient(settings) as client:
            state.ciks |= look_up_tickers(client, unknown)
    ciks = frozenset([*settings.ciks, *(state.ciks[ticker] for ticker in settings.tickers)])
    return Selection(
        None if settings.every_filer else ciks,
        form_keys(settings.forms),
        settings.since or date.min,
        settings.until or date.max,
    )


def check_selection(
    settings: EdgarSettings, lake: LakeFiles, new_ciks: Collection[int], *, fetching: bool
) -> None:
    """Refuses a selection that could never be fetched. It writes nothing."""
    if fetching:
        user_agent(settings)
        _require_start(settings)
    selection_of(settings, FetchState.load(lake))
    if fetching and new_ciks:
        with EdgarClient(settings) as client:
            for cik in new_ciks:
                next(company_filings(client, cik, date.max, date.max), None)


def end_passed(settings: EdgarSettings) -> str | None:
    """Says so if the lake has a last day, and it is over."""
    if settings.until is None or settings.until >= dates.today() - DAY:
        return None
    return (
        f"The lake takes no filing after {settings.until}. "
        "To keep it current, run `filinglake build --set edgar.until=`."
    )


def _require_start(settings: EdgarSettings) -> None:
    if settings.every_filer and settings.since is None:
        raise UsageError(
            "Every filer's whole history is terabytes. Give a first day with --since, "
            "or name companies with --ticker or --cik."
        )


def unread_lists(client: EdgarClient, state: FetchState, selection: Selection) -> Iterator[Listing]:
    _require_start(client.settings)
    if ended := end_passed(client.settings):
        logger.warning(ended)
    if state.owed:
        yield Listing("owed", len(state.owed), [owed.entry for owed in state.owed.values()])
    if selection.ciks is None:
        yield from _of_every_filer(client, state, selection)
    for cik in sorted(selection.ciks or ()):
        covered = state.coverage(selection.name_for(cik))
        last = min(selection.until, dates.today())
        rows = list(company_filings(client, cik, covered.through or selection.since, last))
        listing = replace(Listing.of(f"CIK {cik}", rows, selection), cik=cik)
        if not listing.entries and covered.through is None:
            logger.warning("CIK %d has no filing of those forms and dates.", cik)
        yield listing
        covered.through = max(last, covered.through or last)


def daily_lists(
    client: EdgarClient,
    state: FetchState,
    selection: Selection,
    first: date,
    last: date,
    passing_over: Collection[date] = (),
) -> Iterator[Listing]:
    """One for each of these days that has an index, named by its date."""
    for quarter in quarters(first, last):
        indexes = daily_indexes(client, quarter)
        if not indexes and dates.today() - quarter.first_day > _LONGEST_CLOSURE:
            raise EdgarUnavailableError(
                f"EDGAR lists no daily index for {quarter}. Check edgar.archives_url, or try later."
            )
        for day in sorted(indexes):
            if not first <= day <= last or day in passing_over:
                continue
            try:
                rows = client.get(indexes[day], read_master)
            except EdgarMissingError:
                logger.warning("EDGAR lists an index for %s but does not have it yet.", day)
                continue
            # Whoever asks for a day before the selection's first means that day's filings.
            wanted = selection if day >= selection.since else replace(selection, since=date.min)
            yield Listing.of(day, rows, wanted)
            if selection.ciks is None and selection.since <= day <= selection.until:
                state.coverage(selection.name_for()).days.add(day)


def gaps(state: FetchState, selection: Selection) -> list[str]:
    """Why the lake is still behind EDGAR after a fetch that succeeded."""
    found = [owed.reason for owed in list(state.owed.values())[:_GAPS_NAMED]]
    if len(state.owed) > _GAPS_NAMED:
        found.append(f"{len(state.owed) - _GAPS_NAMED:,} more filings could not be fetched.")
    if selection.ciks is None:
        covered = state.coverage(selection.name_for())
        latest = max(covered.days, default=covered.through or selection.since)
        if min(selection.until, dates.today()) - latest > _LONGEST_CLOSURE:
            found.append(f"EDGAR has published no daily index since {latest}.")
    return found


def _of_every_filer(
    client: EdgarClient, state: FetchState, selection: Selection
) -> Iterator[Listing]:
    covered, today = state.coverage(selection.name_for()), dates.today()
    last = min(selection.until, today)
    settled = min(last, today - SETTLING_TIME)
    first = covered.through + DAY if covered.through else max(selection.since, FIRST_FILING_DAY)
    if not covered.through or settled - first > LONGEST_DAILY_GAP or first < FIRST_DAILY_INDEX:
        for quarter in quarters(first, settled):
            yield Listing.of(quarter, quarterly_index(client, quarter), selection)
            covered.through = min(quarter.last_day, settled)
            first = covered.through + DAY
    yield from daily_lists(client, state, selection, first, last, set(covered.days))

    # Only an index that was read moves the mark, so a silent EDGAR loses no day.
    covered.through = max([first - DAY, *(day for day in covered.days if day <= settled)])
    covered.days = {day for day in covered.days if day > covered.through}
