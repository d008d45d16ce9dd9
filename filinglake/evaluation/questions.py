"""Labelled questions, as every suite hands them over."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filinglake.index.interface import PageKey
from filinglake.storage.hashing import recipe_hash

WARM_UP = "What drove the change in revenue?"
"""Asked first, so that no real question waits for the models to load."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """One thing that a search must find. With neither page nor anchor, only the filing is known."""

    document: str
    """A file's name, with or without its extension, or a filing's id."""
    page: int | None = None
    """Counts from 1."""
    sequence: int | None = None
    """Which document of a submission holds the page; by default its main one."""
    anchor: str | None = None
    """Words of the page, in fragments joined by `...`. It finds the page if none is given."""
    text: str | None = None
    """The evidence in full."""
    grade: int = 1
    """Its gain in NDCG."""


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    text: str
    """All that a search is ever given."""
    evidence: Sequence[Evidence]
    groups: Mapping[str, str] = field(default_factory=dict)
    """What results can be broken down by, such as `type`."""
    wrong: Sequence[PageKey] = ()
    """Pages that a reader has ruled out. Training takes them as its first negatives."""


@dataclass(frozen=True, slots=True)
class QuestionSet:
    name: str
    questions: Sequence[Question]
    filings: Path | None = None
    """The file or folder that the questions are about."""

    @property
    def fingerprint(self) -> str:
        return recipe_hash([asdict(question) for question in self.questions])
