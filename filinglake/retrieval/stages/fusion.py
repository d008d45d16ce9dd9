"""From the retrievers' rankings to one list of candidates."""

from pydantic import Field, PositiveInt

from filinglake.index.interface import Level, PageKey
from filinglake.retrieval.stages.base import Details, Stage
from filinglake.retrieval.state import Candidate, Search


class Fuse(Stage):
    """Reciprocal rank fusion. It uses the rankings up, so a second one fuses only newer ones."""

    level: Level = "chunk"
    constant: PositiveInt = 60
    weights: dict[str, float] = Field(default_factory=dict)
    """By retriever."""
    keep: PositiveInt | None = None

    def run(self, search: Search) -> Details:
        fused: dict[tuple[PageKey, int | None], Candidate] = {}
        for name, matches in search.rankings.items():
            for rank, match in enumerate(matches, 1):
                slot = match.key, match.chunk if self.level == "chunk" else None
                candidate = fused.setdefault(slot, Candidate(match.key, match.chunk))
                if candidate.chunk is None:
                    candidate.chunk = match.chunk
                candidate.parts.setdefault(name, self.weights.get(name, 1) / (self.constant + rank))
        search.rankings = {}
        search.candidates = list(fused.values())
        search.sort(self.keep)
        return None


class Parents(Stage):
    """Parent-child retrieval: chunks are matched, and their whole pages returned."""

    further: float = Field(default=0.25, ge=0)
    """How much a page's further chunks count, beside its best."""

    def run(self, search: Search) -> Details:
        parents: dict[PageKey, Candidate] = {}
        for child in search.candidates:
            if parent := parents.get(child.key):
                parent.parts[self.name] += self.further * child.score
            else:
                parents[child.key] = Candidate(child.key, None, child.parts | {self.name: 0.0})
        search.candidates = list(parents.values())
        search.sort()
        return None


class Prefer(Stage):
    """Adds how well each candidate's filing suits the route."""

    weight: float = Field(default=10.0, ge=0)

    def run(self, search: Search) -> Details:
        if route := search.route:
            for candidate, text in search.with_pages(search.candidates):
                candidate.parts[self.name] = self.weight * route.fit(text)
            search.sort()
        return None
