"""A parsed filing: what `parse` prints and what the tables hold."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from filinglake.parsing.blocks import Box


@dataclass(slots=True)
class FilingData:
    """Who filed what, for which period. What is unknown is None."""

    company: str | None = None
    cik: int | None = None
    """The company that the filing is about."""
    ciks: list[int] = field(default_factory=list)
    """Every party that the submission header lists."""
    tickers: list[str] = field(default_factory=list)
    former_names: list[str] = field(default_factory=list)
    form: str | None = None
    """As EDGAR spells it (`10-K/A`); else `EARNINGS`, `TRANSCRIPT` or `ANNUAL REPORT`."""
    fiscal_year: int | None = None
    fiscal_period: str | None = None
    """`FY`, or `Q1` to `Q4`."""
    period_end: date | None = None
    """For a current report, the date of the event."""
    filed: date | None = None
    amendment: bool = False


@dataclass(slots=True)
class Cell:
    row: list[str]
    column: list[str]
    text: str
    value: float | None = None
    scale: float | None = None
    unit: str | None = None
    period_start: date | None = None
    period_end: date | None = None
    concept: str | None = None
    box: Box | None = None


@dataclass(slots=True)
class Table:
    page: int
    title: str | None
    complex: bool
    cells: list[Cell]
    markdown: str
    """One heading line, the rule, then one line for each row."""
    scale_note: str | None = None
    """As printed: "in millions, except per share amounts"."""
    footnotes: list[str] = field(default_factory=list)
    continues: int | None = None
    """The position in the document's tables of the part on the page before."""


@dataclass(slots=True)
class Span:
    """One block of a page, as a slice of the page's text."""

    kind: Literal["heading", "text", "table"]
    start: int
    end: int
    section: str | None
    table: int | None = None
    """The position in the document's tables."""
    box: Box | None = None


@dataclass(slots=True)
class Page:
    page: int
    """Counts from 1."""
    text: str
    """Markdown. The spans cover all of it but the blank lines between them."""
    spans: list[Span]
    section: str | None
    """Outermost first, joined by " > "."""
    kind: str
    label: str | None = None
    """The page number as printed."""
    scanned: bool = False
    statements: list[str] = field(default_factory=list)
    """The kind of each primary statement on the page, since one page can hold two."""


@dataclass(slots=True)
class Document:
    sequence: int
    """Counts from 1."""
    name: str
    type: str | None
    """The submission's document type, such as `10-K` or `EX-99.1`."""
    format: str
    pages: list[Page]
    tables: list[Table]


@dataclass(slots=True)
class ParsedFiling:
    filing: FilingData
    documents: list[Document]
    unread: list[str] = field(default_factory=list)
    """Each exhibit that is left out because it is damaged, with the reason."""
