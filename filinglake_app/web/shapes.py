"""What the API takes and returns, beyond what `search` and `ask` print."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from filinglake.lake import SearchResult
from filinglake.storage.marks import Verdict


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(Shape):
    detail: str
    """The cause and the fix."""


class Health(Shape):
    status: Literal["ok"] = "ok"
    release: int


class Excerpt(Shape):
    text: str
    """The sentences or table rows of a hit's passage that come closest to the question."""
    words: list[str]
    """Those of its words that the question, or a synonym, has."""


@dataclass(slots=True)
class SearchReply(SearchResult):
    excerpts: list[Excerpt] | None = None


class Filters(Shape):
    company: str | None = Field(None, max_length=200)
    """Only this company, by name or ticker."""
    form: str | None = Field(None, max_length=40)
    """Only this form, such as 10-K."""
    year: int | None = Field(None, ge=1, le=9999)
    """Only this fiscal year."""


class Asked(Filters):
    q: str = Field(examples=["What was the capital expenditure in FY2024?"])
    """The question."""


class SearchRequest(Asked):
    k: int = Field(5, ge=1)
    """How many pages, up to `serving.max_k`."""
    strategy: str | None = Field(None, max_length=100)
    """A retrieval strategy."""
    excerpts: bool = False
    """Add a short excerpt for each hit."""


class AskRequest(Asked):
    strategy: str | None = Field(None, max_length=100)
    """A retrieval strategy."""
    after: str | None = Field(None, max_length=100)
    """The id of the answer that the question follows up."""


class AskBody(AskRequest):
    statement: str | None = None
    """The text of a financial statement under review."""


class MarkRequest(Asked):
    filing_id: str = Field(max_length=100)
    sequence: int = Field(ge=1)
    page: int = Field(ge=1)
    verdict: Verdict | None
    """Null takes the mark back."""


class FilingsRequest(Filters):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(50, ge=1, le=500)


class HighlightRequest(Shape):
    quote: str = Field("", max_length=4000)
    """A passage of the page, such as a hit's `text`."""
    focus: str = Field("", max_length=4000)
    """The part of it to stress."""
    cell: list[str] = Field([], max_length=100)
    """A cell to stress: its table's number, a dot, and its position in `cells`, such as 12.3."""


class Filing(Shape):
    filing_id: str
    name: str
    company: str | None
    cik: int | None
    form: str | None
    fiscal_year: int | None
    fiscal_period: str | None
    period_end: date | None
    filed: date | None
    pages: int
    tables: int


class FilingList(Shape):
    release: int
    total: int
    filings: list[Filing]


class Document(Shape):
    sequence: int
    document: str
    type: str | None
    format: str
    pages: int


class FilingContents(Filing):
    documents: list[Document]


class Choices(Shape):
    """What the filters can be set to."""

    companies: list[str]
    forms: list[str]
    years: list[int]
    examples: list[str]
    """Questions about a company that the lake has."""


class Cell(Shape):
    row: list[str]
    column: list[str]
    text: str
    value: float | None
    scale: float | None
    unit: str | None
    period_start: date | None
    period_end: date | None
    place: tuple[int, int] | None
    """Its line and field in `grid`."""


class Table(Shape):
    number: int
    page: int
    title: str | None
    scale_note: str | None
    footnotes: list[str]
    grid: list[list[str]]
    """As printed. The first line holds the headings."""
    cells: list[Cell]


class Block(Shape):
    kind: str
    text: str
    table: int | None


class Page(Shape):
    release: int
    filing: FilingContents
    sequence: int
    page: int
    label: str | None
    section: str | None
    kind: str
    text: str
    """Markdown."""
    blocks: list[Block]
    tables: list[Table]


class Highlight(Shape):
    kind: Literal["quote", "focus"]
    box: tuple[float, float, float, float]
    """Left, top, right and bottom."""


class Highlights(Shape):
    """In points, from the top left corner."""

    width: float
    height: float
    highlights: list[Highlight]
