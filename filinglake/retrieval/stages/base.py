"""What every stage is."""

from abc import abstractmethod
from typing import Any

from pydantic import AfterValidator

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


def signals_of(usual: dict[str, float]) -> AfterValidator:
    """Validates a stage's replacements for its usual weights."""

    def check(weights: dict[str, float]) -> dict[str, float]:
        if unknown := sorted(weights.keys() - usual.keys()):
            raise ValueError(f"there is no signal {unknown[0]!r}, but {', '.join(usual)}")
        return weights

    return AfterValidator(check)
