"""Searching one state of the embedded index."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from filinglake.index.embedded.keywords import keyword_query
from filinglake.index.embedded.part import Part, open_searcher, stored_page
from filinglake.index.embedded.vectors import Rows, nearest
from filinglake.index.entries import (
    TERM_FIELDS,
    filing_tags,
    load_filing,
    query_vector,
    recency,
    required_tags,
    weighted_terms,
)
from filinglake.index.interface import Filter, IndexedFiling, IndexedPage, Level, Match, PageKey
from filinglake.index.states import in_order

# Tantivy adds a document's term scores as float32, in an order that depends on its neighbours.
# Scores as close as this, relative to their size, are one score.
_ROUNDING_NOISE = 1e-6
_SPARE_HITS = 16  # Usually enough to see where a tie for the last place ends.


class EmbeddedIndex:
    """Every file is mapped on opening, so the index keeps answering after its state is dropped."""

    def __init__(self, parts: list[Part], dimension: int | None) -> None:
        self._dimension = dimension
        self._parts = {
            level: [part for part in parts if part.count(level)] for level in TERM_FIELDS
        }
        self._searchers = {
            level: open_searcher(held, level) for level, held in self._parts.items() if held
        }
        self._filings: dict[str, IndexedFiling] = {}
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._tagged: dict[str, set[str]] = defaultdict(set)
        for number, part in enumerate(parts):
            for position, filing in enumerate(map(load_filing, part.filings)):
                self._filings[filing.filing_id] = filing
                self._places[filing.filing_id].append((number, position))
                for tag in filing_tags(filing):
                    self._tagged[tag].add(filing.filing_id)

    def keyword(
        self,
        level: Level,
        terms: Mapping[str, float],
        where: Filter,
        k: int,
        fields: Mapping[str, float] | None = None,
    ) -> list[Match]:
        clauses = weighted_terms(level, terms, fields)
        if k < 1 or not clauses or level not in self._searchers:
            return []
        query = keyword_query(level, clauses, required_tags(where))
        searcher, parts = self._searchers[level], self._parts[level]
        limit = min(k, searcher.num_docs) + _SPARE_HITS
        while True:
            hits = searcher.search(query, limit, count=False).hits
            scores = _without_noise([score for score, _ in hits])
            if len(hits) < limit or scores[-1] < scores[k - 1]:
                break
            limit *= 8
        matches = [
            parts[address.segment_ord].match(level, address.doc, score)
            for score, (_, address) in zip(scores, hits, strict=True)
            if len(hits) <= k or score >= scores[k - 1]
        ]
        return _best(matches, k)

    def vector(
        self, level: Level, vector: NDArray[np.float32], where: Filter, k: int
    ) -> list[Match]:
        query = query_vector(vector, self._dimension)
        parts = self._parts["page"]
        selected: Mapping[int, Rows | None] = (
            dict.fromkeys(range(len(parts))) if where == Filter() else self._select(level, where)
        )
        if k < 1 or not selected or not query.any():
            return []
        numbers = list(selected)
        sources = [(parts[number].vectors(level), rows) for number, rows in selected.items()]
        found = nearest(query, sources, k)
        return _best([parts[numbers[at]].match(level, row, score) for at, row, score in found], k)

    def frequencies(self, terms: Sequence[str]) -> dict[str, float]:
        if "page" not in self._searchers:
            return dict.fromkeys(terms, 0.0)
        searcher = self._searchers["page"]
        return {term: searcher.doc_freq("text", term) / searcher.num_docs for term in terms}

    def pages(self, keys: Sequence[PageKey]) -> list[IndexedPage]:
        found = (
            stored_page(self._searchers["page"], number, row)
            for number, rows in self._select("page", Filter(pages=keys)).items()
            for row in rows.tolist()
        )
        return in_order(keys, found)

    def companies(self) -> list[IndexedFiling]:
        oldest_first = sorted(self._filings.values(), key=recency)
        latest = {filing.company: filing for filing in oldest_first if filing.company is not None}
        return [latest[company] for company in sorted(latest)]

    def filings(self, where: Filter) -> list[IndexedFiling]:
        return [self._filings[filing_id] for filing_id in sorted(self._filing_ids(where))]

    def _filing_ids(self, where: Filter) -> set[str]:
        conditions = [
            [self._tagged[tag] for tag in tags if tag in self._tagged]
            for tags in required_tags(where, of_pages=False)
        ]
        if not conditions:
            return set(self._filings)
        # Starting from the narrowest keeps a routed query's cost free of the lake's size.
        narrowest, *others = sorted(conditions, key=lambda sets: sum(map(len, sets)))
        passed = set(chain.from_iterable(narrowest))
        for sets in others:
            passed = set(chain.from_iterable(passed & tagged for tagged in sets))
        return passed

    def _select(self, level: Level, where: Filter) -> dict[int, Rows]:
        """The rows that pass, by the number of their part."""
        pages: dict[str, list[PageKey]] | None = None
        if where.pages is not None:
            pages = defaultdict(list)
            for key in where.pages:
                pages[key[0]].append(key)
            allowed = pages.keys() if where.filing_ids is None else pages.keys() & where.filing_ids
            where = replace(where, filing_ids=list(allowed))
        positions = defaultdict(list)
        for filing_id in self._filing_ids(where):
            for number, position in self._places[filing_id]:
                positions[number].append(position)
        return {
            number: self._parts["page"][number].select(level, sorted(filings), where.kinds, pages)
            for number, filings in positions.items()
        }


def _without_noise(descending: list[float]) -> list[float]:
    scores = descending[:1]
    for before, score in pairwise(descending):
        scores.append(scores[-1] if before - score <= _ROUNDING_NOISE * before else score)
    return scores


def _best(matches: list[Match], k: int) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.score, match.key, match.chunk))[:k]
