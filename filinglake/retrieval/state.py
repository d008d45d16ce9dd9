"""One search, as the stages see and change it."""

from dataclasses import dataclass, field
from typing import Any

from filinglake.index.interface import Filter, IndexedPage, Match, PageKey
from filinglake.retrieval.tools import Tools


@dataclass(slots=True)
class Candidate:
    """A page, or one chunk of it."""

    key: PageKey
    chunk: int | None = None
    parts: dict[str, float] = field(default_factory=dict)
    """What each signal adds to the score."""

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
    terms: dict[str, float]
    """The weighted terms for keyword search."""
    texts: list[str]
    """The wordings for dense search and rerankers; the first is the main one."""
    rankings: dict[str, list[Match]] = field(default_factory=dict)
    """Each retriever's matches, best first, by the retriever's name."""
    candidates: list[Candidate] = field(default_factory=list)
    understood: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _pages: dict[PageKey, IndexedPage] = field(default_factory=dict)

    def pages(self, candidates: list[Candidate]) -> list[IndexedPage]:
        """The candidates' pages. Each is read from the index once."""
        wanted = dict.fromkeys(c.key for c in candidates if c.key not in self._pages)
        if wanted:
            self._pages.update((page.key, page) for page in self.tools.index.pages(list(wanted)))
        return [self._pages[candidate.key] for candidate in candidates]

    def sort(self) -> None:
        self.candidates.sort(key=lambda c: (-c.score, c.key, c.chunk or 0))
