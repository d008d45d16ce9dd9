"""Tells apart the many pages that share a question's words, by how they put them together.

A question that names no company has only its wording to go by, and whoever asks it tends to have
the page in view: its phrases, its row labels and its years.
"""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from filinglake.index.terms import terms
from filinglake.parsing.dates import YEAR
from filinglake.retrieval.features import rarity
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.stages.base import Details, Stage, signals_of
from filinglake.retrieval.state import Search

WEIGHTS = {
    "rare_words": 2.4,
    "word_pairs": 2.8,
    "close_words": 2.8,
    "word_triples": 2.5,
    "named_labels": 1.0,
    "label_words": 1.9,
    "years": 2.4,
    "table_years": 0.4,
    "latest_year": 1.3,
    "length": -0.4,
    "labels": -0.8,
}
"""Log-odds, on top of the light reranker's. benchmarks/wording_weights.py fits them."""
RESCALED = {
    "page_keyword": 0.9,
    "page_dense": 0.35,
    "chunk_keyword": 0.8,
    "chunk_dense": 0.25,
    "coverage": 1.2,
    "phrases": 1.8,
    "row": 0.4,
    "line_items": 0.2,
    "topic": 0.1,
    "topic_words": 0.1,
    "early": 0.15,
}
"""Factors, fitted likewise, for light signals whose weights suit a search within one filing."""

# "December 31,2018", printed without a space, is the one term 312018.
_YEAR = re.compile(rf"(?:[0-3]\d)?({YEAR})")
_YEARS_IN_TEXT = re.compile(rf"(?<!\d){_YEAR.pattern}\b")
_FIRST_CELL = re.compile(r"^\|[^|\n]*", re.MULTILINE)
_HEADING_ROW = re.compile(r"^\|.*", re.MULTILINE)
_RAREST = 0.001
"""A share of the lake's pages."""
_FULL_RARITY = 10
"""About three uncommon words. Sums of rarities are divided by it, to come out near 1."""
_LEAST_PAIR = 0.3
"""Even two common words say something by standing together."""
_MOST_LABELS = 3
"""A question seldom names more rows and columns than this."""


class Wording(Stage):
    """Adds to each candidate's score for the question's phrases, table labels and years."""

    weights: Annotated[dict[str, float], signals_of(WEIGHTS)] = Field(default_factory=dict)
    """Replacements for the usual ones, by signal."""
    routed: float = Field(default=0, ge=0)
    """How much it all counts once a company is known, and routing has chosen the year."""

    def run(self, search: Search) -> Details:
        share = self.routed if search.route and search.route.targets else 1
        if not share:
            return {"scored": 0}
        own, weights = search.query.own_terms, WEIGHTS | self.weights
        asked = Asked(search.question, own, search.tools.index.frequencies(list(own)))
        for candidate, text in search.with_pages(search.candidates):
            for name in RESCALED.keys() & candidate.parts.keys():
                candidate.parts[name] *= 1 + share * (RESCALED[name] - 1)
            signals = asked.signals(text).items()
            candidate.parts |= {name: share * weights[name] * value for name, value in signals}
        search.sort()
        return {"scored": len(search.candidates)}


class Asked:
    """One question, prepared for comparison with many pages."""

    def __init__(
        self, question: str, own_terms: Mapping[str, float], frequencies: Mapping[str, float]
    ) -> None:
        words = terms(question)
        self._rarities = {
            term: weight * rarity(frequencies[term], _RAREST)
            for term, weight in own_terms.items()
            if frequencies[term] and not _YEAR.fullmatch(term)
        }
        self._words = {*words, *self._rarities}
        self._years = _years(words)
        self._pairs = {
            pair: _LEAST_PAIR + min(self._rarities.get(word, 0) for word in pair)
            for pair in pairwise(words)
            if not _years(pair)
        }
        self._triples = set(zip(words, words[1:], words[2:], strict=False))

    def signals(self, text: PageText) -> dict[str, float]:
        tables = [chunk.text for chunk in text.page.chunks if chunk.kind == "table"]
        headings = "".join({row[0] for table in tables if (row := _HEADING_ROW.search(table))})
        labels = [
            *map(terms, headings.split("|")),
            *(r.split() for rs in text.rows.values() for r in rs),
        ]
        found = self._of_words(text) | self._of_labels(labels)
        if self._years:
            found |= self._of_years(text, [headings, *_FIRST_CELL.findall("\n".join(tables))])
        return found

    def _of_words(self, text: PageText) -> dict[str, float]:
        words = text.whole.split()
        held = {at: word for at, word in enumerate(words) if word in self._words}
        runs = {(word, held.get(at + 1), held.get(at + 2)) for at, word in held.items()}
        adjacent = {run[:2] for run in runs}
        close = adjacent | {run[::2] for run in runs} | {pair[::-1] for pair in adjacent}
        pairs = self._pairs
        return {
            "rare_words": self._rarity(held.values()) / _FULL_RARITY,
            "word_pairs": sum(pairs[pair] for pair in pairs if pair in adjacent) / _FULL_RARITY,
            "close_words": _share(sum(pairs[p] for p in pairs if p in close), sum(pairs.values())),
            "word_triples": math.log1p(len(runs & self._triples)),
            # A long page holds any words and labels by chance.
            "length": math.log1p(len(words)),
        }

    def _of_labels(self, labels: list[list[str]]) -> dict[str, float]:
        distinct = {frozenset(word for word in label if word[0].isalpha()) for label in labels}
        distinct.discard(frozenset())
        named = [label for label in distinct if label <= self._words and self._rarity(label)]
        return {
            "named_labels": min(len(named), _MOST_LABELS) / _MOST_LABELS,
            "label_words": _share(
                self._rarity(word for label in named for word in label),
                self._rarity(self._rarities),
            ),
            "labels": math.log1p(len(distinct)),
        }

    def _of_years(self, text: PageText, labels: list[str]) -> dict[str, float]:
        in_tables = set(_YEARS_IN_TEXT.findall(" ".join(labels)))
        return {
            "years": float(all(f"{year} " in text.whole for year in self._years)),
            "table_years": len(self._years & in_tables) / len(self._years),
            # A table comes back in each report, and is mostly asked about for its newest column.
            "latest_year": float(max(self._years) == max(in_tables, default=None)),
        }

    def _rarity(self, words: Iterable[str]) -> float:
        return math.fsum(self._rarities.get(word, 0) for word in set(words))


def _years(words: Iterable[str]) -> set[str]:
    return {year[1] for word in words if (year := _YEAR.fullmatch(word))}


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0
