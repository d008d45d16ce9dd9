"""One search, as the stages see and change it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from filinglake.index.interface import Filter, Match, PageKey
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.routing.mentions import Mention
from filinglake.retrieval.routing.route import Route
from filinglake.retrieval.tools import Tools
from filinglake.retrieval.understanding.query import Query


@dataclass(slots=True)
class Candidate:
    """A page, or one chunk of it."""

    key: PageKey
    chunk: int | None = None
    parts: dict[str, float] = field(default_factory=dict)
    """What each signal adds to the score."""
    runners_up: dict[int, float] = field(default_factory=dict)
    """The page's other chunks, each with how much less it scores."""

    @property
    def score(self) -> float:
        return sum(self.parts.values())


@dataclass(slots=True)
class Search:
    tools: Tools
    question: str
    k: int
    where: Filter
    """The user's filters. No stage may return a page outside them."""
    query: Query
    """The question word for word, until a stage has understood it."""
    mentions: list[Mention] = field(default_factory=list)
    route: Route | None = None
    rewrites: list[str] = field(default_factory=list)
    """A language model's paraphrases and imagined passages."""
    rankings: dict[str, list[Match]] = field(default_factory=dict)
    """Each retriever's matches, best first, by the retriever's name."""
    candidates: list[Candidate] = field(default_factory=list)
    understood: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _vectors: dict[str, NDArray[np.float32]] = field(default_factory=dict)

    def with_pages(self, candidates: list[Candidate]) -> list[tuple[Candidate, PageText]]:
        pages = self.tools.pages([candidate.key for candidate in candidates])
        return list(zip(candidates, pages, strict=True))

    def vector(self, text: str) -> NDArray[np.float32]:
        if text not in self._vectors:
            self._vectors[text] = self.tools.embed(text)
        return self._vectors[text]

    def sort(self, keep: int | None = None) -> None:
        """The best first. It keeps no fewer than the hits that were asked for."""
        self.candidates.sort(key=lambda c: (-c.score, c.key, c.chunk or 0))
        if keep:
            del self.candidates[max(keep, self.k) :]
