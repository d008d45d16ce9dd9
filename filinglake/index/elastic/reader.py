"""Searching one state of the Elasticsearch index."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from filinglake.errors import UsageError
from filinglake.index.elastic.indices import Indices, key_fields
from filinglake.index.elastic.layout import Query, any_of, visible
from filinglake.index.entries import (
    load_filing,
    load_page,
    query_vector,
    required_tags,
    weighted_terms,
)
from filinglake.index.interface import (
    Filter,
    IndexedFiling,
    IndexedPage,
    IndexState,
    Level,
    Match,
    PageKey,
)
from filinglake.index.states import in_order

_MOST_RESULTS = 10_000  # Elasticsearch's limit on hits, and on kNN candidates.
# The graph is searched this much wider than asked, and what it finds is scored unquantised.
_CANDIDATES_PER_RESULT = 4
_FEWEST_CANDIDATES = 400
_COMPANIES_PER_REQUEST = 2_000


class ElasticIndex:
    def __init__(self, indices: Indices, state: IndexState) -> None:
        self._indices = indices
        self._state = state

    def keyword(
        self,
        level: Level,
        terms: Mapping[str, float],
        where: Filter,
        k: int,
        fields: Mapping[str, float] | None = None,
    ) -> list[Match]:
        scored = any_of(
            {"term": {field: {"value": term, "boost": weight}}}
            for field, term, weight in weighted_terms(level, terms, fields)
        )
        query = {"bool": {"must": scored, "filter": self._passing(where)}}
        # Without this search type, each shard would score by its own term statistics.
        return self._best(level, query, k, search_type="dfs_query_then_fetch")

    def vector(
        self, level: Level, vector: NDArray[np.float32], where: Filter, k: int
    ) -> list[Match]:
        target = query_vector(vector, self._state["dimension"])
        if not target.any():
            return []
        candidates = min(max(k * _CANDIDATES_PER_RESULT, _FEWEST_CANDIDATES), _MOST_RESULTS)
        nearest = {
            "field": "vector",
            "query_vector": target.tolist(),
            "k": candidates,
            "num_candidates": candidates,
            "rescore_vector": {"oversample": 1},
            "filter": self._passing(where),
        }
        # Elasticsearch scores (1 + cosine) / 2.
        matches = self._best(level, {"knn": nearest}, k)
        return [match._replace(score=2 * match.score - 1) for match in matches]

    def frequencies(self, terms: Sequence[str]) -> dict[str, float]:
        if not terms:
            return {}
        holding = {"filters": {"filters": [{"term": {"text": term}} for term in terms]}}
        found = self._indices.search(
            "page", visible(self._state), size=0, aggs={"holding": holding}
        )
        return {
            term: bucket["doc_count"] / max(self._state["pages"], 1)
            for term, bucket in zip(terms, found["aggregations"]["holding"]["buckets"], strict=True)
        }

    def pages(self, keys: Sequence[PageKey]) -> list[IndexedPage]:
        hits = self._indices.scan("page", self._passing(Filter(pages=keys)), ["stored"])
        return in_order(keys, (load_page(hit["_source"]["stored"]) for hit in hits))

    def companies(self) -> list[IndexedFiling]:
        names: Query = {
            "size": _COMPANIES_PER_REQUEST,
            "sources": [{"company": {"terms": {"field": "company"}}}],
        }
        latest = {"top_hits": {"size": 1, "sort": [{"recency": "desc"}], "_source": ["stored"]}}
        filings = []
        while True:
            aggs = {"names": {"composite": names, "aggs": {"latest": latest}}}
            found = self._indices.search("filing", visible(self._state), size=0, aggs=aggs)
            page = found["aggregations"]["names"]
            filings += [_filing(bucket["latest"]["hits"]["hits"][0]) for bucket in page["buckets"]]
            if len(page["buckets"]) < _COMPANIES_PER_REQUEST:
                return filings
            names["after"] = page["after_key"]

    def filings(self, where: Filter) -> list[IndexedFiling]:
        query = visible(self._state, required_tags(where, of_pages=False))
        return [_filing(hit) for hit in self._indices.scan("filing", query, ["stored"])]

    def _passing(self, where: Filter) -> Query:
        return visible(self._state, required_tags(where))

    def _best(self, level: Level, query: Query, k: int, **options: Any) -> list[Match]:
        if k > _MOST_RESULTS:
            raise UsageError(
                f"Elasticsearch returns at most {_MOST_RESULTS:,} results. Ask for fewer."
            )
        if k < 1:
            return []
        sort = ["_score", *key_fields(level)]
        found = self._indices.search(level, query, size=k, sort=sort, source=False, **options)
        return [
            Match(PageKey(*key[:3]), key[3] if level == "chunk" else None, score)
            for score, *key in (hit["sort"] for hit in found["hits"]["hits"])
        ]


def _filing(hit: dict[str, Any]) -> IndexedFiling:
    return load_filing(orjson.loads(hit["_source"]["stored"]))
