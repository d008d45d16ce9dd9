"""What both search indexes do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa

Level = Literal["page", "chunk"]

IndexState = dict[str, Any]
"""JSON that names one immutable state of an index. A release records it."""


class PageKey(NamedTuple):
    filing_id: str
    sequence: int
    page: int


class Match(NamedTuple):
    key: PageKey
    chunk: int | None
    """The chunk's number on its page; None for a match on a whole page."""
    score: float


@dataclass(frozen=True, slots=True)
class Filter:
    """Every field that is not None must hold. An empty sequence matches nothing."""

    filing_ids: Sequence[str] | None = None
    companies: Sequence[str] | None = None
    forms: Sequence[str] | None = None
    fiscal_years: Sequence[int] | None = None
    kinds: Sequence[str] | None = None
    """Kinds of page, whether pages or their chunks are searched."""
    pages: Sequence[PageKey] | None = None


@dataclass(frozen=True, slots=True)
class IndexedFiling:
    filing_id: str
    company: str | None
    cik: int | None
    tickers: list[str]
    former_names: list[str]
    form: str | None
    fiscal_year: int | None
    fiscal_period: str | None
    period_end: date | None
    filed: date | None


@dataclass(frozen=True, slots=True)
class IndexedChunk:
    number: int
    kind: str
    section: str | None
    text: str


@dataclass(frozen=True, slots=True)
class IndexedPage:
    key: PageKey
    filing: IndexedFiling
    document: str
    section: str | None
    kind: str
    label: str | None
    card: str
    chunks: list[IndexedChunk]


class SearchIndex(Protocol):
    """One state of an index. Safe to share between threads. Ties are ordered by key."""

    def keyword(
        self,
        level: Level,
        terms: Mapping[str, float],
        where: Filter,
        k: int,
        fields: Mapping[str, float] | None = None,
    ) -> list[Match]:
        """The best `k` by BM25, for weighted terms from `index.terms`.

        `fields` weighs `text` (the default) and, for pages, `card`, `section` and `table`.
        """

    def vector(
        self, level: Level, vector: NDArray[np.float32], where: Filter, k: int
    ) -> list[Match]:
        """The nearest `k` by cosine. A page's vector is its card's; a chunk's leans towards it."""

    def frequencies(self, terms: Sequence[str]) -> dict[str, float]:
        """The share of all pages whose text holds each term."""

    def pages(self, keys: Sequence[PageKey]) -> list[IndexedPage]:
        """The stored pages, in the order asked for. Keys that are not in the index are left out."""

    def companies(self) -> list[IndexedFiling]:
        """For each distinct company name, its latest filing with a ticker, or else its latest."""

    def filings(self, where: Filter) -> list[IndexedFiling]:
        """The filings that pass the filter's filing fields, by id."""


class IndexLoader(Protocol):
    """Adds rows to an update. It can be pickled and called on any worker, more than once."""

    def __call__(self, rows: "pa.RecordBatch") -> None:
        """Add pages in the layout of `index.rows.INDEX_ROWS`, in any order."""


class IndexUpdate(Protocol):
    """The next state of an index. Until a release names that state, no reader sees it."""

    on_workers: bool
    """Whether the loader may run in other processes; if not, the caller feeds it in turn."""

    def remove(self, filing_ids: Sequence[str]) -> None:
        """Take out what the base state holds of these filings. Called before any loading."""

    def loader(self) -> IndexLoader: ...

    def finish(self, pages: int) -> IndexState:
        """Check that the new state holds exactly `pages` pages, and name it."""
