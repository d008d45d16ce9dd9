"""Changing which release is live, which are kept, and which filings are wanted."""

from collections.abc import Sequence
from datetime import UTC, datetime

import pyarrow as pa

from filinglake.errors import FilinglakeError, UsageError
from filinglake.settings.root import CONTENT_SETTINGS, Settings, merge
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.releases import Release, Releases
from filinglake.storage.schemas import OUTCOMES, REMOVALS

# A shorter start of an id is more likely a slip than a choice.
_SHORTEST_ID = 8


def roll_back(releases: Releases, to: str | None = None) -> tuple[Release, Release]:
    """Make an earlier release live again. Returns the one undone, and the one now live."""
    head = releases.head()
    undone = releases.get(releases.number_of())
    if to in head.candidates:
        raise UsageError(f"{to} is a candidate. Publish it with `filinglake promote {to}`.")
    if to is None and len(head.published) < 2:
        raise FilinglakeError(f"Release {undone.number} has no earlier release to go back to.")
    target = releases.get(head.published[-2] if to is None else releases.number_of(to))
    if target.number == undone.number:
        raise UsageError(f"Release {target.number} is live already.")

    # Filings that the rollback brings back stay after the next build, unless the SEC withdrew them.
    warehouse = Warehouse(releases.files)
    then, since = (
        {row["filing_id"]: row for row in warehouse.read(REMOVALS, at).to_pylist()}
        for at in (target.tables[REMOVALS.name], warehouse.version(REMOVALS))
    )
    removals = then | {key: row for key, row in since.items() if row["reason"] == "withdrawn"}
    if removals != since:
        rows = pa.Table.from_pylist(list(removals.values()), REMOVALS.schema)
        warehouse.replace(REMOVALS, sorted({*then, *since}), rows)

    was, now = (
        Settings(**release.settings).model_dump(mode="json", include=CONTENT_SETTINGS)
        for release in (undone, target)
    )
    changed = {
        section: {key: value for key, value in values.items() if value != now[section][key]}
        for section, values in was.items()
    }
    head.rolled_back = merge(head.rolled_back, changed)
    if target.number in head.published:
        del head.published[head.published.index(target.number) + 1 :]
    else:
        head.published.append(target.number)
    releases.save(head)
    return undone, target


def settings_that_differ(one: Release, other: Release) -> list[str]:
    ours, theirs = (Settings(**each.settings).model_dump() for each in (one, other))
    return [
        f"{section}.{key}"
        for section, values in ours.items()
        for key in values
        if values[key] != theirs[section][key]
    ]


def set_pinned(releases: Releases, name: str | None, *, pinned: bool) -> int:
    number, head = releases.number_of(name), releases.head()
    head.pinned = sorted({*head.pinned, number} if pinned else {*head.pinned} - {number})
    releases.save(head)
    return number


def discard_candidate(releases: Releases, name: str) -> None:
    head = releases.head()
    if head.candidates.pop(name, None) is None:
        raise UsageError(f"There is no candidate {name!r}. See `filinglake status`.")
    releases.save(head)


def find_filings(warehouse: Warehouse, handles: Sequence[str]) -> list[str]:
    """The ids of filings given by id, by a long enough start of it, or by a file's name or path."""
    found = []
    for handle in handles:
        text = "'" + handle.replace("'", "''") + "'"
        by_start = f"OR starts_with(filing_id, {text})" if len(handle) >= _SHORTEST_ID else ""
        sql = f"""
            SELECT named.*, f.filing_id IS NOT NULL AS present FROM (
                SELECT filing_id, MIN(location) AS location FROM inputs
                WHERE name = {text} OR location = {text} {by_start} GROUP BY filing_id
            ) named LEFT JOIN filings f ON named.filing_id = f.filing_id
            ORDER BY present DESC, location LIMIT 5"""
        matches = warehouse.stream(Query(sql)).read_all().to_pylist()
        # A name also belongs to the versions that its filing superseded.
        matches = [match for match in matches if match["present"]] or matches
        if not matches:
            raise UsageError(f"The lake has no filing with the id or file name {handle!r}.")
        if len(matches) > 1:
            options = "; ".join(f"{m['filing_id']} ({m['location']})" for m in matches)
            raise UsageError(f"{handle!r} fits several filings. Give one id: {options}.")
        found.append(matches[0]["filing_id"])
    return list(dict.fromkeys(found))


def record_removals(warehouse: Warehouse, filing_ids: Sequence[str], reason: str) -> None:
    """The next build takes these filings out."""
    rows = [
        {"filing_id": id_, "reason": reason, "removed": datetime.now(UTC)} for id_ in filing_ids
    ]
    warehouse.replace(REMOVALS, filing_ids, pa.Table.from_pylist(rows, REMOVALS.schema))


def retry_quarantine(warehouse: Warehouse) -> None:
    """Forget why files could not be parsed, so that the next build tries them again."""
    failed = Query("SELECT input_hash FROM outcomes WHERE outcome = 'quarantined'")
    warehouse.delete(OUTCOMES, warehouse.stream(failed).read_all()["input_hash"].to_pylist())
