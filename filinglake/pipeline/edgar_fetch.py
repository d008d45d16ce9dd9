"""Fetching filings from EDGAR into the raw store."""

import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from filinglake.errors import UnreadableInputError, UsageError
from filinglake.pipeline.build import Build
from filinglake.pipeline.edgar_listing import (
    FOLLOWS_NOTHING,
    SETTLING_TIME,
    Listing,
    daily_lists,
    gaps,
    selection_of,
    unread_lists,
)
from filinglake.pipeline.edgar_state import FetchState, ListedSizes, Owed
from filinglake.pipeline.steps import PAGE_OF_KEYS
from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.edgar import dates
from filinglake.sources.edgar.client import EdgarClient
from filinglake.sources.edgar.downloads import address, downloads
from filinglake.sources.edgar.errors import BadReplyError, EdgarMissingError, EdgarUnavailableError
from filinglake.sources.edgar.feed import selected_from_feeds
from filinglake.sources.edgar.selection import Entry, Selection
from filinglake.sources.files import SourceFile, refused
from filinglake.storage.delta import Query, Warehouse, sql_list
from filinglake.storage.files import LakeFiles

# One filer's batch can be withdrawn together. More failures in a row are the service's fault.
_FAILURES_IN_A_ROW = 10
# Indexes give no sizes. A guess between a modern 8-K and a 10-K, for estimates alone.
_USUAL_BYTES = 2_000_000
_SAMPLE = 3
_TALLIED = ("listed", "selected", "fetched", "bytes", "missing", "failed")


@dataclass
class Fetched:
    by_list: dict[str, Counter[str]] = field(default_factory=dict)
    samples: dict[str, list[Entry]] = field(default_factory=dict)
    """The first few that were selected from each list."""
    traffic: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0
    gaps: list[str] = field(default_factory=list)
    """Why the lake is still behind."""

    def tally(self, name: str | None = None) -> dict[str, int]:
        """For one list, or over all."""
        lists = [counts for key, counts in self.by_list.items() if name in (key, None)]
        return {what: sum(counts[what] for counts in lists) for what in _TALLIED}

    def rates(self) -> dict[str, float]:
        return {
            **{what: self.traffic[what] for what in ("requests", "retries", "throttles")},
            "seconds": round(self.seconds, 2),
            "requests_per_second": round(self.traffic["requests"] / self.seconds, 1),
            "megabytes_per_second": round(self.tally()["bytes"] / 1e6 / self.seconds, 2),
        }


def catch_up(build: Build, settings: EdgarSettings) -> Fetched:
    """Fetch all that the selection has and the lake lacks, and what the SEC has corrected."""
    _require_following(settings)
    return _fetch(build, settings, FetchState.load(build.plan.files), unread_lists)


def fetch_days(build: Build, first: date, last: date) -> Fetched:
    """Fetch what the selection has in the daily indexes of these days."""
    settings, state = build.plan.settings.edgar, FetchState.load(build.plan.files)
    _require_following(settings)
    fetched = _fetch(build, settings, state, partial(daily_lists, first=first, last=last))
    read = [*map(date.fromisoformat, fetched.by_list), state.last_index_day]
    state.last_index_day = max(filter(None, read), default=None)
    state.save(build.plan.files)
    return fetched


def fetch_relisted(build: Build, relisted: Mapping[Entry, str]) -> list[str]:
    """Fetch again the filings that an index lists otherwise than they describe themselves.

    Some always will, so each is fetched once for each way of listing it. Returns their numbers.
    """
    state = FetchState.load(build.plan.files)
    new = {e: how for e, how in relisted.items() if state.relisted.get(e.accession) != how}
    if new:
        listing = Listing("relisted", len(new), list(new))
        _fetch(build, build.plan.settings.edgar, state, lambda *_: [listing])
        state.relisted |= {entry.accession: how for entry, how in new.items()}
        state.save(build.plan.files)
    return [entry.accession for entry in new]


def would_fetch(warehouse: Warehouse, lake: LakeFiles, settings: EdgarSettings) -> list[int]:
    """The size of each filing that `catch_up` would download. It reads lists alone."""
    state = FetchState.load(lake)
    selection = selection_of(settings, state)
    with EdgarClient(settings) as client:
        sizes = {
            entry.accession: entry.size or _USUAL_BYTES
            for listing in unread_lists(client, state, selection)
            for entry in _lacking(warehouse, listing)
        }
    return list(sizes.values())


def narrow_feeds(
    files: Iterable[SourceFile], lake: LakeFiles, settings: EdgarSettings
) -> Iterable[SourceFile]:
    """A lake that follows nothing takes a Feed archive whole."""
    if not settings.follows_something:
        return files
    return selected_from_feeds(files, lambda: selection_of(settings, FetchState.load(lake)))


def _require_following(settings: EdgarSettings) -> None:
    if not settings.follows_something:
        raise UsageError(FOLLOWS_NOTHING)


def _fetch(
    build: Build,
    settings: EdgarSettings,
    state: FetchState,
    lists: Callable[[EdgarClient, FetchState, Selection], Iterable[Listing]],
) -> Fetched:
    started, fetched, lake = time.perf_counter(), Fetched(), build.plan.files
    selection = selection_of(settings, state)
    with EdgarClient(settings) as client:
        download = _Download(client, state, build.plan.settings.parsing.max_file_mb)
        for listing in lists(client, state, selection):
            counts = Counter(listed=listing.listed, selected=len(listing.entries))
            fetched.by_list[listing.name] = counts
            fetched.samples[listing.name] = listing.entries[:_SAMPLE]
            lacking = _lacking(build.engine.warehouse, listing)
            if untried := [entry for entry in lacking if entry.accession not in download.failed]:
                with closing(download.files(untried, counts)) as files:
                    try:
                        build.take_in(files)
                    finally:
                        build.intake.counts["fetched"] += counts["fetched"]
                        state.save(lake)
            if listing.cik:
                ListedSizes(lake, listing.cik).save(listing.entries)
            # A daily index that names a filing says nothing of a correction that is still owed.
            for accession in {entry.accession for entry in listing.entries} - download.failed:
                owed = state.owed.get(accession)
                if owed and (not owed.entry.corrected or owed.entry in listing.entries):
                    del state.owed[accession]
    state.save(lake)
    fetched.traffic, fetched.seconds = client.counts, time.perf_counter() - started
    fetched.gaps = gaps(state, selection)
    return fetched


def _lacking(warehouse: Warehouse, listing: Listing) -> list[Entry]:
    """Those that the lake lacks, from whatever source, or has uncorrected; but no removed one."""
    entries = listing.entries
    if listing.cik:
        entries = list(map(ListedSizes(warehouse.files, listing.cik).marked, entries))
    lacking = []
    for start in range(0, len(entries), PAGE_OF_KEYS):
        page = entries[start : start + PAGE_OF_KEYS]
        keys = sql_list(entry.accession for entry in page)
        uncorrected = sql_list(entry.accession for entry in page if not entry.corrected)
        sql = f"""SELECT filing_id FROM inputs WHERE refusal IS NULL AND filing_id IN {uncorrected}
                  UNION ALL SELECT filing_id FROM removals WHERE filing_id IN {keys}"""
        known = set(warehouse.stream(Query(sql)).read_all()["filing_id"].to_pylist())
        lacking += [entry for entry in page if entry.accession not in known]
    return lacking


@dataclass
class _Download:
    """Lets one bad filing through to the quarantine, and stops when the service is at fault."""

    client: EdgarClient
    state: FetchState
    max_mb: int
    failed: set[str] = field(default_factory=set)
    _in_a_row: int = 0

    def files(
        self, entries: list[Entry], counts: Counter[str]
    ) -> Generator[SourceFile, None, None]:
        with closing(downloads(self.client, entries, self.max_mb)) as arriving:
            for entry, reply in arriving:
                location = address(self.client, entry.accession, entry.ciks[0])
                name = f"{entry.accession}.txt"
                file = SourceFile(location, name, reply.result, accession=entry.accession)
                try:
                    counts.update(bytes=len(reply.result()), fetched=1)
                except EdgarMissingError as error:
                    counts["missing"] += 1
                    self._owe(entry, error)
                except (BadReplyError, UnreadableInputError) as error:
                    counts["failed"] += 1
                    self._owe(entry, error)
                    yield refused(file, UnreadableInputError(str(error)))
                else:
                    self._in_a_row = 0
                    yield file

    def _owe(self, entry: Entry, error: Exception) -> None:
        self.failed.add(entry.accession)
        known, missing = self.state.owed.get(entry.accession), isinstance(error, EdgarMissingError)
        if known:
            # By now it is no delay: the filing was withdrawn before it could be fetched.
            if missing and dates.today() - known.since > SETTLING_TIME:
                del self.state.owed[entry.accession]
            return
        self.state.owed[entry.accession] = Owed(entry=entry, since=dates.today(), reason=str(error))
        self._in_a_row += 1
        if self._in_a_row >= _FAILURES_IN_A_ROW:
            raise EdgarUnavailableError(
                f"{self._in_a_row} downloads in a row failed. The last: {error}"
            ) from error
