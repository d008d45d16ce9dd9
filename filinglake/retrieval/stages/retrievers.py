"""Stages that ask the index for matches."""

from pydantic import Field, PositiveInt

from filinglake.index.interface import Level
from filinglake.retrieval.stages.base import Details, Stage
from filinglake.retrieval.state import Search


class Keyword(Stage):
    """BM25."""

    level: Level = "page"
    depth: PositiveInt = 100
    fields: dict[str, float] = Field(default_factory=lambda: {"text": 1.0})

    def run(self, search: Search) -> Details:
        depth = max(self.depth, search.k)
        matches = search.tools.index.keyword(
            self.level, search.terms, search.where, depth, self.fields
        )
        search.rankings[self.name] = matches
        return {"matches": len(matches)}


class Dense(Stage):
    """Nearest vectors."""

    level: Level = "chunk"
    depth: PositiveInt = 100

    def run(self, search: Search) -> Details:
        vector = search.tools.embed(search.texts[0])
        depth = max(self.depth, search.k)
        matches = search.tools.index.vector(self.level, vector, search.where, depth)
        search.rankings[self.name] = matches
        return {"matches": len(matches)}
