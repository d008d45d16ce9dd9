"""Reading rows of a lake's indices."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from filinglake.index.elastic.connection import Connection
from filinglake.index.elastic.layout import KINDS, Kind, Query, index_name

_ROWS_PER_REQUEST = 1_000


@dataclass(frozen=True)
class Indices:
    connection: Connection
    name: str

    def search(self, kind: Kind, query: Query, **options: Any) -> dict[str, Any]:
        """Fails if any shard does, since part of a ranking is a wrong ranking."""
        options = {"track_total_hits": False, "allow_partial_search_results": False} | options
        index = index_name(self.name, kind)
        response = self.connection.call(lambda es: es.search(index=index, query=query, **options))
        return dict(response.body)

    def count(self, kind: Kind, query: Query) -> int:
        found = self.search(kind, query, size=0, track_total_hits=True)
        return int(found["hits"]["total"]["value"])

    def scan(self, kind: Kind, query: Query, source: list[str]) -> Iterator[dict[str, Any]]:
        """Every hit in key order. Unlike a scroll, this outlives a restart of the cluster."""
        sort = [*key_fields(kind), "added"]
        after = None
        while True:
            found = self.search(
                kind,
                query,
                size=_ROWS_PER_REQUEST,
                sort=sort,
                search_after=after,
                source=source or False,
            )
            hits = found["hits"]["hits"]
            yield from hits
            if len(hits) < _ROWS_PER_REQUEST:
                return
            after = hits[-1]["sort"]

    def refresh(self) -> None:
        names = [index_name(self.name, kind) for kind in KINDS]
        self.connection.call(lambda es: es.indices.refresh(index=names))


def key_fields(kind: Kind) -> list[str]:
    page = ["filing_id", "sequence", "page"]
    return {"filing": page[:1], "page": page, "chunk": [*page, "chunk"]}[kind]
