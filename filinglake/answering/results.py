"""What `ask` takes and returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal


class NoAnswerError(Exception):
    """The reason to abstain, in words for the user. It never leaves `answering`."""


@dataclass(frozen=True, slots=True)
class Inquiry:
    """Everything that the user gave."""

    question: str
    earlier: list[str] = field(default_factory=list)
    """The questions that it follows, the first one first."""
    statement: str | None = None
    strategy: str | None = None
    company: str | None = None
    form: str | None = None
    year: int | None = None
    implied_company: str | None = None
    implied_year: int | None = None
    """The filters of the earlier questions. They hold only if no question names another."""


@dataclass(frozen=True, slots=True)
class Citation:
    filing_id: str
    sequence: int
    document: str
    page: int
    company: str | None
    form: str | None
    fiscal_year: int | None
    fiscal_period: str | None


@dataclass(slots=True)
class Input:
    """A table cell that went into a figure."""

    name: str
    """As the formula calls it."""
    text: str
    """As printed."""
    value: float
    """As used, before its scale: a cost that is printed in parentheses is positive here."""
    scale: float | None
    unit: str | None
    period_start: str | None
    period_end: str | None
    row: list[str]
    column: list[str]
    title: str | None
    """The table's."""
    table: int
    """The table's number in its document."""
    box: list[float] | None
    """Where the cell stands on a PDF page."""
    citation: Citation


@dataclass(slots=True)
class Figure:
    """One calculated number."""

    name: str
    company: str | None
    period: str
    value: float
    """In `unit`, and rounded as asked."""
    unit: str | None
    formula: str
    working: str
    """The formula with the inputs' numbers in it."""


@dataclass(slots=True)
class Evidence:
    """An extract from one page."""

    citation: Citation
    section: str | None
    kind: Literal["text", "rows", "table"]
    """A span of narrative, some rows of a table, or a table whole."""
    text: str
    """Markdown."""
    utility: float
    """From 0 to 1."""
    table: int | None = None


@dataclass(slots=True)
class Answer:
    answer: str = ""
    abstained: bool = False
    value: float | None = None
    """Only where the question asks for one number."""
    unit: str | None = None
    formula: str | None = None
    citations: list[Citation] = field(default_factory=list)
    method: Literal["calculator", "extracts", "language model"] = "calculator"
    reason: str | None = None
    """Why it abstained."""
    figures: list[Figure] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    """What the answer rests on; or, where it abstains, what came closest."""
    conflicts: list[str] = field(default_factory=list)
    """Other values that the filings, or other parts of the evidence, give."""
    notes: list[str] = field(default_factory=list)
    id: str | None = None
    """Its row in the audit table. None if it was not recorded."""
    reproduced: bool | None = None
    """For a replay, whether it came out as recorded."""
    release: int = 0
    ms: float = 0

    def to_dict(self) -> dict[str, Any]:
        """What `filinglake ask --json` prints."""
        return {"release": self.release} | asdict(self)


def abstention(reason: str, **fields: Any) -> Answer:
    return Answer(f"The filings give no answer. {reason}", abstained=True, reason=reason, **fields)
