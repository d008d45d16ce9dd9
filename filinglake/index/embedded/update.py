"""Making the next state of the embedded index. It only ever adds files."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from filinglake.index.embedded.part import Part, write_part
from filinglake.index.embedded.store import PartStore
from filinglake.index.entries import Entry, read_entries
from filinglake.index.interface import IndexLoader, IndexState
from filinglake.index.states import check_count, common_fields

if TYPE_CHECKING:
    import pyarrow as pa

# A part's size bounds the memory of a load and the cost of a removal, which rewrites the part.
# Every query pays a little for each part, so they are no smaller.
PART_PAGES = 16_384
_PART_CHUNKS = 131_072  # For very long pages.
# Parts of a like size are merged when there are this many, so a page is rewritten a few times.
_MERGE_FACTOR = 4


class EmbeddedUpdate:
    on_workers = False

    def __init__(self, store: PartStore, base: IndexState | None, dimension: int | None) -> None:
        self._store = store
        self._dimension = dimension
        self._parts: list[dict[str, Any]] = list(base["parts"]) if base else []
        self._base_parts = {part["name"] for part in self._parts}
        self._removed: set[str] = set()
        self._waiting: list[Entry] = []
        self._waiting_chunks = 0

    def remove(self, filing_ids: Sequence[str]) -> None:
        self._removed.update(filing_ids)

    def loader(self) -> IndexLoader:
        return self._load

    def finish(self, pages: int) -> IndexState:
        if self._removed:
            self._rewrite([part for part in self._parts if self._holds_removed(part)])
        self._flush()
        while crowded := self._crowded_parts():
            self._rewrite(crowded)
            self._flush()
        check_count(sum(part["pages"] for part in self._parts), pages, "pages")
        described = {"dimension": self._dimension, "pages": pages, "parts": self._parts}
        return common_fields("embedded") | described

    def _load(self, rows: "pa.RecordBatch") -> None:
        self._add(read_entries(rows, self._dimension))

    def _add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._waiting.append(entry)
            self._waiting_chunks += len(entry.page.chunks)
            if len(self._waiting) >= PART_PAGES or self._waiting_chunks >= _PART_CHUNKS:
                self._flush(full=True)

    def _flush(self, *, full: bool = False) -> None:
        if self._waiting:
            self._parts.append(write_part(self._store, self._waiting) | {"full": full})
            self._waiting, self._waiting_chunks = [], 0

    def _holds_removed(self, part: dict[str, Any]) -> bool:
        return part["name"] in self._base_parts and any(
            filing["filing_id"] in self._removed
            for filing in Part(self._store, part["name"]).filings
        )

    def _rewrite(self, parts: list[dict[str, Any]]) -> None:
        for part in parts:
            self._parts.remove(part)
            without = self._removed if part["name"] in self._base_parts else set()
            self._add(Part(self._store, part["name"]).entries(without))

    def _crowded_parts(self) -> list[dict[str, Any]]:
        tiers = defaultdict(list)
        for part in self._parts:
            if not part["full"] and part["pages"] < PART_PAGES // 2:
                tiers[int(math.log(part["pages"], _MERGE_FACTOR))].append(part)
        return next((parts for parts in tiers.values() if len(parts) >= _MERGE_FACTOR), [])
