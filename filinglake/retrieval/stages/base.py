"""What every stage is."""

from abc import abstractmethod
from typing import Any

from filinglake.retrieval.state import Search
from filinglake.settings.section import Section

Details = dict[str, Any] | None
"""What a stage did, as JSON, for traces."""


class Stage(Section):
    """One step of a strategy. Its fields are its options; it keeps nothing between searches."""

    name: str
    """Unique in its strategy. Settings, traces and a hit's `why` refer to it."""
    optional: bool = False
    """Leave the stage out in a lake that was built without a model."""

    @abstractmethod
    def run(self, search: Search) -> Details: ...


def known_signals(weights: dict[str, float], usual: dict[str, float]) -> dict[str, float]:
    """Validates a stage's replacements for its usual weights."""
    if unknown := sorted(weights.keys() - usual.keys()):
        raise ValueError(f"there is no signal {unknown[0]!r}, but {', '.join(usual)}")
    return weights
