"""How a question is turned into ranked pages."""

from typing import Any

from pydantic import Field, PositiveInt

from filinglake.settings.section import Section


class RetrievalSettings(Section):
    strategy: str = "default"
    """The strategy that a search runs unless it names another."""
    skip: list[str] = Field(default_factory=list)
    """Stages to leave out of whichever strategy runs, by name."""
    stages: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Options that replace a strategy's own, by stage name: `retrieval.stages.heavy.depth=30`."""
    strategies: dict[str, list[dict[str, Any]]] = Field(default_factory=dict)
    """Your own strategies, by name: each is a list of stages such as `{stage = "keyword"}`."""
    max_question_chars: PositiveInt = 4000
    """The longest question."""
    max_k: PositiveInt = 1000
    """The most hits that one search returns."""
