"""Taking files into the raw store, and recording each in `inputs`."""

import json
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from filinglake.errors import SkippedInputError, UnreadableInputError
from filinglake.parsing.submission.header import accession_of
from filinglake.pipeline.progress import Progress
from filinglake.sources.files import SourceFile
from filinglake.storage.delta import Query, Warehouse, sql_list
from filinglake.storage.hashing import content_hash, text_hash
from filinglake.storage.raw import put_raw
from filinglake.storage.releases import Release
from filinglake.storage.schemas import INPUTS, QUARANTINE

# What a crash can cost: this many files, or this long a download.
_COMMIT_FILES = 5000
_COMMIT_SECONDS = 30


@dataclass
class Intake:
    """What one build was given."""

    counts: Counter[str] = field(default_factory=Counter)
    """Files `given`, and those among them that had to be `read`."""
    quarantined_before: dict[str, str] = field(default_factory=dict)
    """The location of each input that the base release has in quarantine, by its id."""
    given_again: set[str] = field(default_factory=set)
    """Those of the locations that this build was given."""

    @classmethod
    def after(cls, base: Release | None, warehouse: Warehouse) -> "Intake":
        if base is None:
            return cls()
        rows = warehouse.read(QUARANTINE, base.tables[QUARANTINE.name], ["input_id", "location"])
        return cls(quarantined_before={r["input_id"]: r["location"] for r in rows.to_pylist()})


class KnownFiles:
    """Tells a file that was taken before and hasn't changed, at eight bytes for each."""

    def __init__(self, warehouse: Warehouse) -> None:
        batches = warehouse.stream(
            Query("SELECT signature FROM inputs WHERE signature IS NOT NULL")
        )
        # `to_numpy` would import pandas.
        parts = [np.from_dlpack(batch[0]) for batch in batches]
        self._signatures: NDArray[np.int64] = np.sort(
            np.concatenate([np.empty(0, np.int64), *parts])
        )

    def __contains__(self, file: SourceFile) -> bool:
        signature = _signature(file)
        if signature is None:
            return False
        place = np.searchsorted(self._signatures, signature)
        return bool(place < len(self._signatures) and self._signatures[place] == signature)


def take_in(
    warehouse: Warehouse, files: Iterable[SourceFile], intake: Intake, progress: Progress
) -> None:
    known = KnownFiles(warehouse)
    in_quarantine = set(intake.quarantined_before.values())
    added: datetime | None = None
    rows: dict[str, dict[str, Any]] = {}
    committed = time.monotonic()
    try:
        with progress("read", None) as advance:
            for file in files:
                intake.counts["given"] += 1
                if file.location in in_quarantine:
                    intake.given_again.add(file.location)
                if file in known:
                    continue
                intake.counts["read"] += 1
                # Arrival order decides between versions, so it must hold if the clock steps back.
                added = added or _last_arrival(warehouse)
                added = max(datetime.now(UTC), added + timedelta(microseconds=1))
                row, data = describe(file)
                if data is not None:
                    put_raw(warehouse.files, row["content_hash"], data)
                    advance(len(data))
                rows[row["input_id"]] = row | {"added": added}
                if len(rows) >= _COMMIT_FILES or time.monotonic() > committed + _COMMIT_SECONDS:
                    _commit(warehouse, rows)
                    committed = time.monotonic()
    finally:
        # What was downloaded before a failure is not downloaded again.
        _commit(warehouse, rows)


def describe(file: SourceFile) -> tuple[dict[str, Any], bytes | None]:
    """A file's row in `inputs`, and its bytes unless they are refused."""
    row: dict[str, Any] = dict.fromkeys(INPUTS.columns)
    row |= {"location": file.location, "name": file.name, "signature": _signature(file)}
    # Without bytes to go by, a refused file is known by its location.
    row["input_id"] = text_hash(file.location)
    row["filing_id"] = file.accession or row["input_id"]
    try:
        data = file.read()
    except SkippedInputError as error:
        row |= {"refusal": "skipped", "reason": str(error)}
        return row, None
    except UnreadableInputError as error:
        # Without a signature it is tried again whenever it is given: a limit may have changed.
        row |= {"refusal": "quarantined", "reason": str(error), "signature": None}
        return row, None
    digest, overrides = content_hash(data), _overrides(file)
    return row | {
        "input_id": text_hash(f"{file.location}\n{digest}"),
        "filing_id": accession_of(data) or file.accession or digest,
        "content_hash": digest,
        "input_hash": text_hash(f"{digest}\n{overrides}"),
        "size": len(data),
        "overrides": overrides,
    }, data


def _last_arrival(warehouse: Warehouse) -> datetime:
    (latest,) = warehouse.stream(Query("SELECT MAX(added) AS at FROM inputs")).read_all()["at"]
    return latest.as_py() or datetime.now(UTC)


def _commit(warehouse: Warehouse, rows: dict[str, dict[str, Any]]) -> None:
    if not rows:
        return
    unmoved = f"""
        SELECT i.* FROM inputs i
        JOIN (SELECT location, MAX(added) AS added FROM inputs GROUP BY location) latest
        ON i.location = latest.location AND i.added = latest.added
        WHERE i.input_id IN {sql_list(rows)}"""
    for old in warehouse.stream(Query(unmoved)).read_all().to_pylist():
        new = rows[old["input_id"]]
        if new["input_hash"] == old["input_hash"]:
            # A file that was only touched keeps its place in the order of arrival.
            new["added"] = old["added"]
        if new == old:
            del rows[old["input_id"]]
    warehouse.replace(INPUTS, list(rows), pa.Table.from_pylist(list(rows.values()), INPUTS.schema))
    rows.clear()


def _overrides(file: SourceFile) -> str | None:
    return json.dumps(file.overrides, sort_keys=True) if file.overrides else None


def _signature(file: SourceFile) -> int | None:
    if file.stamp is None:
        return None
    digest = text_hash(f"{file.location}\n{file.stamp}\n{_overrides(file)}")
    return int.from_bytes(bytes.fromhex(digest[:16]), signed=True)
