"""The light reranker: a weighted sum of the retrievers' scores and of a page's structure.

Each signal runs from 0 to 1. A score is in log-odds: a lead of 1 makes a page about e times
as likely to hold the answer.
"""

import math
from collections.abc import Iterable, Mapping

from filinglake.index.interface import IndexedChunk, Match
from filinglake.retrieval.page_text import PageText, spaced_label
from filinglake.retrieval.state import Candidate, Search
from filinglake.retrieval.understanding.query import Query
from filinglake.retrieval.vocabulary.catalog import STATEMENT_KINDS, LineItem, vocabulary

WEIGHTS = {
    "page_keyword": 3.0,
    "page_dense": 1.0,
    "chunk_keyword": 1.0,
    "chunk_dense": 4.0,
    "coverage": 2.0,
    "phrases": 0.5,
    "row": 1.0,
    "line_items": 1.0,
    "topic": 2.0,
    "topic_words": 1.5,
    "statement": 7.0,
    "early": 1.5,
    "listing": -2.5,
}
"""The first four are the scores of the retrievers of those names."""

# Pages that name many subjects and report none.
_LISTINGS = ("contents", "cover", "exhibit", "signatures")
# A cosine this far below the best counts for nothing.
_COSINE_RANGE = 0.4
# No term counts as rarer than this, lest one odd word outweigh the rest.
_RAREST = 0.002
# A term that every page holds still counts for a little.
_COMMONEST = 0.9
_PART_OF_LABEL = 0.6
# "Condensed consolidated balance sheets" is the title; a sentence that mentions one is not.
_IS_THE_TITLE = 0.6
_TITLED_ONLY = 0.6
# Reading a chunk word by word is most of the cost, and the retrievers say which are worth it.
_CHUNKS_READ = 2
# A report states a thing before it repeats it. By this page, half of the head start is gone.
_EARLY_PAGES = 10

Signals = dict[str, float]


def score_pages(search: Search, candidates: list[Candidate], weights: Mapping[str, float]) -> None:
    """Adds the signals to each candidate's score, and picks its best chunk."""
    matcher = _Matcher(search.query, search.tools.index.frequencies(list(search.query.own_terms)))
    retrieved: dict[object, Signals] = {}
    for name, matches in search.rankings.items():
        for match, score in zip(matches, _scaled(name, matches), strict=True):
            retrieved.setdefault((match.key, match.chunk), {})[name] = score
    for candidate, text in search.with_pages(candidates):
        page = text.page
        chunks = {c.number: retrieved.get((page.key, c.number), {}) for c in page.chunks}
        likeliest = sorted(page.chunks, key=lambda chunk: -sum(chunks[chunk.number].values()))
        for chunk in likeliest[:_CHUNKS_READ]:
            chunks[chunk.number] = chunks[chunk.number] | matcher.of_chunk(text, chunk)
        scores = {
            number: sum(weights.get(name, 0) * value for name, value in signals.items())
            for number, signals in chunks.items()
        }
        found = retrieved.get((page.key, None), {}) | matcher.of_page(text)
        best = candidate.chunk = max(scores, key=scores.__getitem__, default=None)
        if best is not None:
            found |= chunks[best]
            candidate.runners_up = {n: scores[best] - s for n, s in scores.items() if n != best}
        candidate.parts |= {name: weights.get(name, 0) * value for name, value in found.items()}


def rarity(share: float, rarest: float) -> float:
    """How much a term says that this share of the lake's pages hold."""
    return -math.log(min(max(share, rarest), _COMMONEST))


def _scaled(name: str, matches: list[Match]) -> list[float]:
    best = max((match.score for match in matches), default=0)
    reach = _COSINE_RANGE if name.endswith("dense") else best or 1
    return [max(1 - (best - match.score) / reach, 0) for match in matches]


def _row_match(item: LineItem, rows: list[str]) -> float:
    """1 if a row bears one of the item's labels, and less if a longer label holds one."""
    lines = "\n".join(rows)
    held = [label for label in map(spaced_label, item.labels) if label in lines]
    return max((1 if label in rows else _PART_OF_LABEL for label in held), default=0)


def _mean(values: Iterable[float]) -> float:
    values = list(values)
    return sum(values) / len(values) if values else 0


def _title_match(titles: list[str], headings: list[str]) -> float:
    """A heading that is a topic's title is about it; a long one that holds the title is less so."""
    shares = (
        (title.count(" ") - 1) / (heading.count(" ") - 1)
        for heading in headings
        for title in titles
        if title in heading
    )
    return math.sqrt(max(shares, default=0))


def _is_titled(text: PageText, statement: str) -> bool:
    """A page has one kind, but may hold two statements, or one that parsing passed over."""
    if text.page.kind == "note" or not any(c.kind == "table" for c in text.page.chunks):
        return False
    titles = list(map(spaced_label, vocabulary().statements[statement]))
    return _title_match(titles, text.headings) >= _IS_THE_TITLE


class _Matcher:
    def __init__(self, query: Query, frequencies: Mapping[str, float]) -> None:
        self._query = query
        weights = {
            f" {term} ": weight * rarity(frequencies[term], _RAREST)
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
        self._titles = [list(map(spaced_label, topic.headings)) for topic in query.topics]
        self._topic_words = [list(map(spaced_label, topic.keywords)) for topic in query.topics]
        self._likenesses: dict[str, float] = {}

    def of_page(self, text: PageText) -> Signals:
        query, kind = self._query, text.page.kind
        return {
            "topic": _mean(
                kind in topic.kinds or _title_match(titles, text.headings)
                for topic, titles in zip(query.topics, self._titles, strict=True)
            ),
            "statement": max((self._statement(text, name) for name in query.statements), default=0),
            "early": _EARLY_PAGES / (_EARLY_PAGES + text.page.key.page),
            "listing": kind in _LISTINGS and not any(kind in t.kinds for t in query.topics),
        }

    def of_chunk(self, text: PageText, chunk: IndexedChunk) -> Signals:
        terms = text.terms(chunk)
        found = {
            "coverage": self._coverage(terms),
            "phrases": _mean(pair in terms for pair in self._pairs),
            "topic_words": _mean(_mean(w in terms for w in words) for words in self._topic_words),
        }
        if chunk.kind == "table" and (rows := text.rows[chunk.number]):
            found["row"] = max(map(self._likeness, rows))
            found["line_items"] = _mean(_row_match(item, rows) for item in self._query.items)
        return found

    def _statement(self, text: PageText, name: str) -> float:
        need = self._query.statements[name]
        is_its_kind = text.page.kind == STATEMENT_KINDS[name]
        if not is_its_kind and not _is_titled(text, name):
            return 0
        # Of a statement's two pages, the one with the lines asked for.
        rows = [row for chunk in text.rows.values() for row in chunk]
        own = (item for item in self._query.items if item.statements[0] == name)
        lines = max((_row_match(item, rows) for item in own), default=1)
        return need * ((1 + lines) / 2 if is_its_kind else _TITLED_ONLY * lines)

    def _coverage(self, text: str) -> float:
        """How much of the question the text holds, in its words or in others."""
        held = {term for term in self._shares if term in text}
        for printed, asked in self._synonyms:
            if printed in text:
                held |= asked
        return math.fsum(map(self._shares.__getitem__, held))

    def _likeness(self, label: str) -> float:
        """Coverage, less for a label that says much else."""
        if label not in self._likenesses:
            brevity = min(1, math.sqrt((len(self._shares) + 1) / label.count(" ")))
            self._likenesses[label] = self._coverage(label) * brevity
        return self._likenesses[label]
