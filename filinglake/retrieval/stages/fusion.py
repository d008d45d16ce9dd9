"""From the retrievers' rankings to one list of candidates."""

from pydantic import Field, PositiveInt

from filinglake.index.interface import Level, PageKey
from filinglake.retrieval.stages.base import Details, Stage
from filinglake.retrieval.state import Candidate, Search


class Fuse(Stage):
    """Reciprocal rank fusion."""

    level: Level = "chunk"
    constant: PositiveInt = 60
    weights: dict[str, float] = Field(default_factory=dict)

    def run(self, search: Search) -> Details:
        fused: dict[tuple[PageKey, int | None], Candidate] = {}
        for name, matches in search.rankings.items():
            for rank, match in enumerate(matches, 1):
                slot = match.key, match.chunk if self.level == "chunk" else None
                candidate = fused.setdefault(slot, Candidate(match.key, match.chunk))
                candidate.parts.setdefault(name, self.weights.get(name, 1) / (self.constant + rank))
        search.candidates = list(fused.values())
        search.sort()
        return None
