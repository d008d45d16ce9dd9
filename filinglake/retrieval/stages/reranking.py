"""The stages of the reranker cascade."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from filinglake.retrieval.features import WEIGHTS, score_pages
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.stages.base import Details, Stage, signals_of
from filinglake.retrieval.state import Candidate, Search
from filinglake.settings.retrieval import FEATURES, RetrievalSettings


class Rerank(Stage):
    """Adds a reranker's score to that of the best candidates. None falls below the others."""

    role: Literal["light", "heavy"] = "heavy"
    model: str | None = None
    """By default, the role's: `retrieval.light_model` or `retrieval.heavy_model`."""
    depth: PositiveInt = 20
    """How many candidates it scores."""
    keep: PositiveInt | None = None
    weight: float = Field(default=0.2, ge=0)
    """Of a model's log-odds."""
    weights: Annotated[dict[str, float], signals_of(WEIGHTS)] = Field(default_factory=dict)
    """Replacements for the weights of `features`."""
    sure: float = Field(default=0, ge=0)
    """Skip the stage if the best candidate leads by this much. With 0 it always runs."""

    def model_in(self, settings: RetrievalSettings) -> str | None:
        return self.model or getattr(settings, f"{self.role}_model")

    def run(self, search: Search) -> Details:
        model = self.model_in(search.tools.settings)
        scored = search.candidates[: self.depth]
        lead = _lead(search)
        if not model or not scored or (self.sure and lead >= self.sure):
            return {"model": model, "scored": 0}
        if model == FEATURES:
            score_pages(search, scored, WEIGHTS | self.weights)
        else:
            passages = [passage_for_model(c, text) for c, text in search.with_pages(scored)]
            scores = search.tools.reranker(model).score(search.query.wording, passages)
            for candidate, score in zip(scored, scores - scores.min(), strict=True):
                candidate.parts[self.name] = self.weight * float(score)
        search.sort(self.keep)
        return {"model": model, "scored": len(scored)}


def _lead(search: Search) -> float:
    """How far the best candidate is ahead of the first that the answer does not also need."""
    needed = max(sum(need == 1 for need in search.query.statements.values()), 1)
    if len(search.candidates) <= needed:
        return 0
    return search.candidates[0].score - search.candidates[needed].score


def passage_for_model(candidate: Candidate, text: PageText) -> str:
    """The passage under its section's title, which often names what the passage does not."""
    title = (text.section(candidate.chunk) or "").rpartition(" > ")[2]
    passage = text.passage(candidate.chunk)
    return passage if title in passage else f"{title}\n{passage}"
