"""Making the next state of the Elasticsearch index. No other state sees what it writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from filinglake.index.elastic.connection import Action, Connection
from filinglake.index.elastic.indices import Indices, key_fields
from filinglake.index.elastic.layout import KINDS, Kind, visible, with_update, write_alias
from filinglake.index.entries import (
    dump_page,
    filing_tags,
    page_tags,
    page_terms,
    read_entries,
    recency,
    required_tags,
)
from filinglake.index.interface import Filter, IndexLoader, IndexState
from filinglake.index.states import check_count

if TYPE_CHECKING:
    import pyarrow as pa


class ElasticUpdate:
    on_workers = True

    def __init__(self, indices: Indices, base: IndexState) -> None:
        self._indices = indices
        self._base = base
        # The version of one document counts the updates, unfinished ones included.
        counter = indices.connection.call(
            lambda es: es.index(
                index=write_alias(indices.name, "filing"),
                id="updates",
                document={},
                require_alias=True,
            )
        )
        self._number: int = counter["_version"]

    def remove(self, filing_ids: Sequence[str]) -> None:
        query = visible(self._base, required_tags(Filter(filing_ids=filing_ids)))
        for kind in KINDS:
            self._indices.connection.send(
                {
                    "_op_type": "update",
                    "_index": write_alias(self._indices.name, kind),
                    "_id": hit["_id"],
                    # A request that timed out may still be running when it is repeated.
                    "retry_on_conflict": 3,
                    "doc": {"removed": [*hit["_source"].get("removed", []), self._number]},
                }
                for hit in self._indices.scan(kind, query, ["removed"])
            )

    def loader(self) -> IndexLoader:
        return _Loader(
            self._indices.connection, self._indices.name, self._number, self._base["dimension"]
        )

    def finish(self, pages: int) -> IndexState:
        state = self._base | {"lineage": with_update(self._base["lineage"], self._number)}
        self._indices.refresh()
        query = visible(state)
        counts = {f"{kind}s": self._indices.count(kind, query) for kind in KINDS}
        check_count(counts["pages"], pages, "pages")
        found = self._indices.search(
            "page", query, size=0, aggs={"all": {"sum": {"field": "chunks"}}}
        )
        check_count(counts["chunks"], round(found["aggregations"]["all"]["value"]), "chunks")
        return state | counts


@dataclass(frozen=True)
class _Loader:
    connection: Connection
    name: str
    number: int
    dimension: int | None

    def __call__(self, rows: "pa.RecordBatch") -> None:
        self.connection.send(self._actions(rows))

    def _actions(self, rows: "pa.RecordBatch") -> Iterator[Action]:
        seen = set()
        for page, vector, chunk_vectors in read_entries(rows, self.dimension):
            if (filing := page.filing).filing_id not in seen:
                seen.add(filing.filing_id)
                described = {
                    "filing_id": filing.filing_id,
                    "tags": filing_tags(filing),
                    "company": filing.company,
                    "recency": recency(filing),
                    "stored": orjson.dumps(filing).decode(),
                }
                yield self._add("filing", described)
            fields, texts = page_terms(page)
            shared = page.key._asdict() | {"tags": page_tags(page)}
            stored = {"stored": dump_page(page).decode(), "chunks": len(texts)}
            yield self._add("page", shared | fields | stored | _vector(vector))
            for chunk, text, vector in zip(page.chunks, texts, chunk_vectors, strict=True):
                own = {"chunk": chunk.number, "text": text}
                yield self._add("chunk", shared | own | _vector(vector))

    def _add(self, kind: Kind, row: dict[str, Any]) -> Action:
        key = [self.number, *(row[field] for field in key_fields(kind))]
        return {
            "_index": write_alias(self.name, kind),
            "_id": "/".join(map(str, key)),
            "_source": row | {"added": self.number},
        }


def _vector(vector: NDArray[np.int8]) -> dict[str, Any]:
    """Small whole numbers point the same way as the floats, in a third of the JSON."""
    return {"vector": vector} if vector.any() else {}
