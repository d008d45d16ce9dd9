"""The light reranker: a weighted sum of the retrievers' scores and of a page's structure.

Each signal runs from 0 to 1. A score is in log-odds: a lead of 1 makes a page about e times
as likely to hold the answer.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from filinglake.index.interface import Match
from filinglake.retrieval.page_text import PageText, spaced
from filinglake.retrieval.state import Candidate, Search
from filinglake.retrieval.understanding.query import Query
from filinglake.retrieval.vocabulary.catalog import STATEMENT_KINDS, LineItem

WEIGHTS = {
    "page_keyword": 2.0,
    "page_dense": 1.0,
    "chunk_keyword": 2.0,
    "chunk_dense": 2.0,
    "coverage": 2.0,
    "page_coverage": 1.0,
    "phrases": 1.0,
    "row": 1.0,
    "line_items": 1.0,
    "heading": 1.0,
    "topic": 1.0,
    "statement": 4.0,
    "listing": -1.0,
}
"""The first four are the scores of the retrievers of those names."""

# Pages that name many subjects and report none.
_LISTINGS = ("contents", "exhibit", "signatures")
# A cosine this far below the best counts for nothing.
_COSINE_RANGE = 0.4
# No term counts as rarer than this, lest one odd word outweigh the rest.
_RAREST = 0.002
_PART_OF_LABEL = 0.6

Signals = dict[str, float]


@dataclass(slots=True)
class PageSignals:
    page: Signals
    chunks: dict[int, Signals]


def score_pages(search: Search, candidates: list[Candidate], weights: Mapping[str, float]) -> None:
    """Adds the signals to each candidate's score, and picks its best chunk."""
    for candidate, found in zip(candidates, signals(search, candidates), strict=True):
        scores = {
            number: sum(weights.get(name, 0) * value for name, value in chunk.items())
            for number, chunk in found.chunks.items()
        }
        best = candidate.chunk = max(scores, key=scores.__getitem__, default=None)
        if best is not None:
            found.page |= found.chunks[best]
            candidate.runners_up = {n: scores[best] - s for n, s in scores.items() if n != best}
        candidate.parts |= {name: weights.get(name, 0) * x for name, x in found.page.items()}


def signals(search: Search, candidates: list[Candidate]) -> list[PageSignals]:
    matcher = _Matcher(search.query, search.tools.index.frequencies(list(search.query.own_terms)))
    retrieved = {name: _scaled(name, matches) for name, matches in search.rankings.items()}

    def scores(text: PageText, chunk: int | None) -> Signals:
        slot = text.page.key, chunk
        return {name: by_slot[slot] for name, by_slot in retrieved.items() if slot in by_slot}

    return [
        PageSignals(
            scores(text, None) | matcher.of_page(text),
            {
                chunk.number: scores(text, chunk.number) | matcher.of_chunk(text, at)
                for at, chunk in enumerate(text.page.chunks)
            },
        )
        for text in search.pages(candidates)
    ]


def _scaled(name: str, matches: list[Match]) -> dict[object, float]:
    best = max((match.score for match in matches), default=0)
    reach = _COSINE_RANGE if name.endswith("dense") else best or 1
    return {(m.key, m.chunk): max(1 - (best - m.score) / reach, 0) for m in matches}


@cache
def _labels(item: LineItem) -> list[str]:
    return [spaced(label) for label in item.labels]


def row_match(item: LineItem, rows: Iterable[str]) -> float:
    """1 if a row bears one of the item's labels, and less if a longer label holds one."""
    lines = "\n" + "\n".join(rows) + "\n"
    held = [label for label in _labels(item) if label in lines]
    return max((1 if f"\n{label}\n" in lines else _PART_OF_LABEL for label in held), default=0)


class _Matcher:
    def __init__(self, query: Query, frequencies: Mapping[str, float]) -> None:
        self._query = query
        weights = {
            f" {term} ": -weight * math.log(min(max(frequencies[term], _RAREST), 0.9))
            for term, weight in query.own_terms.items()
            if frequencies[term] or any(term in asked for asked, _ in query.synonyms)
        }
        total = sum(weights.values())
        self._shares = {term: weight / total for term, weight in weights.items()}
        self._synonyms = [
            (f" {' '.join(printed)} ", {f" {term} " for term in asked} & weights.keys())
            for asked, printed in query.synonyms
        ]
        self._pairs = [f" {first} {second} " for first, second in query.pairs]
        self._topics = [[spaced(title) for title in topic.headings] for topic in query.topics]
        self._kinds = {STATEMENT_KINDS[name]: need for name, need in query.statements.items()}

    def of_page(self, text: PageText) -> Signals:
        query, kind = self._query, text.page.kind
        headings = "\n".join(text.headings)
        rows = [row for chunk in text.rows for row in chunk]
        on_topic = sum(
            kind in topic.kinds or any(title in headings for title in titles)
            for topic, titles in zip(query.topics, self._topics, strict=True)
        )
        statement = self._kinds.get(kind, 0)
        if own := [item for item in query.items if STATEMENT_KINDS[item.statements[0]] == kind]:
            # Of a statement's two pages, the one with the lines asked for.
            statement *= (1 + max(row_match(item, rows) for item in own)) / 2
        return {
            "page_coverage": self._coverage(text.whole + headings),
            "heading": max(map(self._likeness, text.headings), default=0),
            "topic": on_topic / max(len(query.topics), 1),
            "statement": statement,
            "listing": float(kind in _LISTINGS),
        }

    def of_chunk(self, text: PageText, at: int) -> Signals:
        chunk, rows, items = text.chunks[at], text.rows[at], self._query.items
        found = {
            "coverage": self._coverage(chunk),
            "phrases": sum(pair in chunk for pair in self._pairs) / max(len(self._pairs), 1),
        }
        if rows and found["coverage"]:
            found["row"] = max(map(self._likeness, rows))
        if rows and items:
            found["line_items"] = sum(row_match(item, rows) for item in items) / len(items)
        return found

    def _coverage(self, text: str) -> float:
        """How much of the question the text holds, in its words or in others."""
        held = {term for term in self._shares if term in text}
        for printed, asked in self._synonyms:
            if printed in text:
                held |= asked
        return math.fsum(self._shares[term] for term in held)

    def _likeness(self, label: str) -> float:
        """Coverage, less for a label that says much else."""
        if coverage := self._coverage(label):
            return coverage * min(1, math.sqrt((len(self._shares) + 1) / label.count(" ")))
        return 0
