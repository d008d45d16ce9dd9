"""How a question is turned into ranked pages."""

from typing import Any, Literal

from pydantic import Field, PositiveInt

from filinglake.settings.encoder import DEVICE_PATTERN, Model
from filinglake.settings.section import Section

FEATURES: Literal["features"] = "features"
"""The reranker that needs no model."""


class RetrievalSettings(Section):
    strategy: str = "default"
    """The strategy that a search runs unless it names another."""
    skip: list[str] = Field(default_factory=list)
    """Stages to leave out of whichever strategy runs, by name."""
    stages: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Options that replace a strategy's own, by stage name: `retrieval.stages.heavy.depth=30`."""
    strategies: dict[str, list[dict[str, Any]]] = Field(default_factory=dict)
    """Your own strategies, by name: each is a list of stages such as `{stage = "keyword"}`."""
    light_model: Literal["features"] | Model = FEATURES
    """The cascade's first reranker: a hub name, a folder, or `features`, which needs no model."""
    heavy_model: Model | None = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """The cascade's second reranker. Empty for none; a keyword-only lake has none either."""
    splade_model: Model = "prithivida/Splade_PP_en_v1"
    """The sparse encoder of the `splade` stage: a hub name or a folder."""
    device: str = Field(default="cpu", pattern=DEVICE_PATTERN)
    """Where rerankers and SPLADE run: `cpu`, `cuda`, `cuda:N`, or `auto` for a GPU if any."""
    trust_remote_code: bool = False
    """Let a reranker run Python code that comes with its weights."""
    allow_noncommercial: bool = False
    """Accept rerankers and sparse encoders whose licence forbids commercial use."""
    max_question_chars: PositiveInt = 4000
    """The longest question."""
    max_k: PositiveInt = 1000
    """The most hits that one search returns."""
