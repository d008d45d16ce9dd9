"""The indices of a lake in Elasticsearch, and which of their rows a state sees.

Updates are numbered. A row records the update that added it and those that removed it, and a
state lists the updates that led to it. So states share rows, and none disturbs another.
"""

from collections.abc import Iterable
from typing import Any, Literal

from filinglake.index.entries import TERM_FIELDS
from filinglake.index.interface import IndexState
from filinglake.settings.index import IndexSettings

Kind = Literal["filing", "page", "chunk"]
KINDS: tuple[Kind, ...] = ("filing", "page", "chunk")
Query = dict[str, Any]

_MOST_TERMS = 65_536  # Elasticsearch's default for `index.max_terms_count`.
# A query may have as few as 1,024 clauses, so short ranges of updates share one.
_LONGEST_LISTED_RANGE = 64


def index_name(name: str, kind: Kind) -> str:
    return f"{name}-{kind}s"


def write_alias(name: str, kind: Kind) -> str:
    return f"{index_name(name, kind)}-load"


def definition(name: str, kind: Kind, settings: IndexSettings, dimension: int | None) -> Query:
    """The arguments that create one index."""
    properties: Query = {
        "added": {"type": "long"},
        "removed": {"type": "long"},
        "tags": {"type": "keyword", "doc_values": False},
        "filing_id": {"type": "keyword", "index": False},
        "stored": {"type": "object", "enabled": False},
    }
    if kind == "filing":
        properties |= {field: {"type": "keyword"} for field in ("company", "recency")}
    else:
        numbers = ("sequence", "page", "chunks" if kind == "page" else "chunk")
        properties |= {field: {"type": "integer", "index": False} for field in numbers}
        terms = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
        properties |= dict.fromkeys(TERM_FIELDS[kind], terms)
        if dimension:
            properties["vector"] = {
                "type": "dense_vector",
                "dims": dimension,
                "similarity": "cosine",
                # The default differs between versions and licences.
                "index_options": {"type": settings.vector_index},
            }
    return {
        "index": index_name(name, kind),
        "aliases": {write_alias(name, kind): {}},
        "mappings": {"dynamic": "strict", "properties": properties},
        "settings": {
            "number_of_shards": 1 if kind == "filing" else settings.shards,
            "auto_expand_replicas": f"0-{settings.replicas}",
            # No reader waits for rows before the update ends, and that refreshes.
            "refresh_interval": "60s",
            "codec": "best_compression",
        },
    }


def with_update(lineage: list[list[int]], number: int) -> list[list[int]]:
    """A lineage is a list of ranges of updates: one range, until a rollback or a failed update."""
    if lineage and lineage[-1][1] == number - 1:
        return [*lineage[:-1], [lineage[-1][0], number]]
    return [*lineage, [number, number]]


def visible(state: IndexState, required_tags: Iterable[list[str]] = ()) -> Query:
    """The rows of a state that have a tag from each list."""

    def in_lineage(field: str) -> Query:
        lineage = state["lineage"]
        listed = [n for a, b in lineage if b - a < _LONGEST_LISTED_RANGE for n in range(a, b + 1)]
        ranges = [{"gte": a, "lte": b} for a, b in lineage if b - a >= _LONGEST_LISTED_RANGE]
        return any_of([{"terms": {field: listed}}, *({"range": {field: each}} for each in ranges)])

    tagged = [
        any_of(
            {"terms": {"tags": tags[start : start + _MOST_TERMS]}}
            for start in range(0, len(tags), _MOST_TERMS)
        )
        for tags in required_tags
    ]
    return {"bool": {"filter": [in_lineage("added"), *tagged], "must_not": in_lineage("removed")}}


def any_of(queries: Iterable[Query]) -> Query:
    should = list(queries)
    return {"bool": {"should": should}} if should else {"match_none": {}}
