"""Stages that ask the index for matches."""

from abc import abstractmethod
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from filinglake.index.interface import Filter, Level, Match
from filinglake.retrieval.routing.route import Scope
from filinglake.retrieval.stages.base import Details, Stage
from filinglake.retrieval.state import Search
from filinglake.retrieval.vocabulary.catalog import STATEMENT_KINDS


class Retriever(Stage):
    level: Level = "chunk"
    depth: PositiveInt = 100
    """How many matches. A routed search takes fewer from the less likely filings."""
    within: Literal["lake", "candidates"] = "lake"
    """`candidates` searches only the pages found so far: the second half of page-then-chunk."""

    @abstractmethod
    def find(self, search: Search, scope: Scope, depth: int) -> list[Match]: ...

    def run(self, search: Search) -> Details:
        found: dict[object, Match] = {}
        for scope in self._scopes(search):
            depth = round(max(self.depth, search.k) * scope.share)
            if scope.last_resort and len(found) < search.k:
                depth = max(depth, search.k)
            for match in self.find(search, scope, max(depth, 1)):
                found.setdefault((match.key, match.chunk), match)
        search.rankings[self.name] = list(found.values())
        return {"matches": len(found)}

    def _scopes(self, search: Search) -> list[Scope]:
        if self.within == "candidates":
            pages = list(dict.fromkeys(candidate.key for candidate in search.candidates))
            # A page has a handful of chunks, and each may matter.
            share = max(1, len(pages) * (1 if self.level == "page" else 5) / self.depth)
            return [Scope(Filter(pages=pages), share)] if pages else []
        return search.route.scopes if search.route else [Scope(search.where, 1)]


class Keyword(Retriever):
    """BM25."""

    fields: dict[str, float] = Field(default_factory=lambda: {"text": 1.0})
    """Weights of `text` and, for pages, `card`, `section` and `table`."""

    def find(self, search: Search, scope: Scope, depth: int) -> list[Match]:
        index, query = search.tools.index, search.query
        if scope.last_resort and search.route:
            # Each further field costs a pass over the whole lake.
            names = {term: 1.0 for name in search.route.names for term in name}
            return index.keyword(self.level, query.search_terms | names, scope.where, depth)
        return index.keyword(self.level, query.search_terms, scope.where, depth, self.fields)


class Dense(Retriever):
    """The nearest vectors: of chunks, or of pages' cards."""

    rewrites: Literal["mean", "each"] = "mean"
    """Search once with the mean of the question and its rewrites, or with each in turn."""

    def find(self, search: Search, scope: Scope, depth: int) -> list[Match]:
        if scope.last_resort:
            return []
        vectors = [search.vector(text) for text in (search.query.wording, *search.rewrites)]
        if self.rewrites == "mean":
            vectors = [np.mean(vectors, axis=0)]
        ranked = [
            (rank, -match.score, match)
            for vector in vectors
            for rank, match in enumerate(
                search.tools.index.vector(self.level, vector, scope.where, depth)
            )
        ]
        return [match for *_, match in sorted(ranked, key=lambda entry: entry[:2])]


class Statements(Retriever):
    """The pages of each statement that the question needs, whatever words they use."""

    level: Level = "page"
    depth: PositiveInt = 6

    def find(self, search: Search, scope: Scope, depth: int) -> list[Match]:
        query, where = search.query, scope.where
        needed = [STATEMENT_KINDS[name] for name in query.statements]
        needed += [kind for topic in query.topics for kind in topic.kinds]
        return [
            match
            for kind in dict.fromkeys(needed)
            if not scope.last_resort and (where.kinds is None or kind in where.kinds)
            for match in search.tools.index.keyword(
                # Every statement has a total, so one is found even under labels of its own.
                self.level,
                {"total": 0.1} | query.search_terms,
                replace(where, kinds=[kind]),
                depth,
            )
        ]
