"""A question, understood."""

from dataclasses import dataclass, field
from typing import Literal

from filinglake.answering.expressions import Expression, When
from filinglake.answering.questions.presentation import Presentation
from filinglake.retrieval.routing.directory import Company

Wanted = Literal["number", "verdict", "words"]
Basis = Literal["original", "restated"]
Operation = Literal["change", "growth", "cagr", "average", "sum"]
CHANGES = ("change", "growth", "cagr")
"""The operations that set a last period against a first."""


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to take the question's subject."""

    figures: tuple[Expression, ...]
    operation: Operation | None = None
    """Across the request's periods."""


@dataclass(slots=True)
class Request:
    text: str
    """The question, whole enough to be searched for, even if it is a follow-up."""
    subject: str = ""
    """Its words without companies, periods and instructions."""
    companies: list[Company] = field(default_factory=list)
    unknown_companies: list[str] = field(default_factory=list)
    wants: Wanted = "words"
    """A verdict is a yes or a no."""
    names_figure: bool = False
    """It names a line item or a ratio."""
    states_formula: bool = False
    other_words: list[str] = field(default_factory=list)
    """Those that are neither figures, periods, keywords nor fillers."""
    loose_words: list[str] = field(default_factory=list)
    """Unknown words that were taken to make no difference."""
    goes_on: bool = False
    """It begins with an operator, whose first operand must come from an earlier question."""
    readings: list[Reading] = field(default_factory=list)
    """The likeliest first."""
    problem: str | None = None
    """Why it cannot be calculated."""
    operation: Operation | None = None
    """Of a follow-up that names no figure."""
    periods: list[When] = field(default_factory=list)
    measured: int | None = None
    """Which of two periods is measured against the other, if "than" or "exceed" says."""
    has_only_a_base: bool = False
    """Its one period follows "versus", "since" or the like."""
    years: int | None = None
    """The 3 of "three-year average"."""
    anchor: list[When] = field(default_factory=list)
    """The periods for which its formulas were written."""
    moves: list[When] = field(default_factory=list)
    """Where follow-ups have moved its periods."""
    compared_with: When | None = None
    """The period that a follow-up sets against them."""
    presentation: Presentation = field(default_factory=Presentation)
    basis: Basis | None = None
    source: When | None = None
    """The report to take figures from."""
    statements: list[str] = field(default_factory=list)
    balances: Literal["average", "closing"] | None = None
    """How a standard formula is to take its balances, if the question says."""
    keywords: frozenset[str] = frozenset()
    """The kinds of keyword in it, from wording.toml."""

    @property
    def fiscal_years(self) -> list[int]:
        """Where its periods have ended up. A search needs no more than this."""
        years = [_year_of(when) for when in self.periods]
        for move in self.moves:
            latest, target = max(filter(None, years), default=None), _year_of(move)
            shift = target - latest if latest and target else -((move.back or 0) // 4)
            years = [year + shift for year in years if year] or [target]
        return [year for year in years if year]


def _year_of(when: When) -> int | None:
    return when.year or (when.day.year if when.day else None)
