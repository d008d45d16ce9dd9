"""What a search returns."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Hit:
    rank: int
    """Counts from 1."""
    score: float
    """Comparable only within one search."""
    filing_id: str
    sequence: int
    document: str
    page: int
    company: str | None
    form: str | None
    fiscal_year: int | None
    section: str | None
    text: str
    """The page's best passage."""
    fiscal_period: str | None = None
    kind: str | None = None
    """What sort of page it is, such as a balance sheet."""
    label: str | None = None
    """The page number as printed."""
    chunk: int | None = None
    """The passage's number on its page."""
    why: dict[str, float] = field(default_factory=dict)
    """What each signal added to the score."""


@dataclass(slots=True)
class Step:
    """One stage's part in a search."""

    name: str
    ms: float
    candidates: int
    """How many there were after it."""
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Found:
    hits: list[Hit]
    strategy: str
    understood: dict[str, Any]
    """What the question was taken to mean, as JSON."""
    notes: list[str]
    """What the user should know, such as a company that the lake lacks."""
    stages: list[Step]
    ms: float
