"""What either index keeps of a page: its content, terms, filter tags and vectors."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.interface import (
    Filter,
    IndexedChunk,
    IndexedFiling,
    IndexedPage,
    Level,
    PageKey,
)
from filinglake.index.terms import joined_terms

if TYPE_CHECKING:
    import pyarrow as pa

TERM_FIELDS: dict[Level, tuple[str, ...]] = {
    "page": ("text", "card", "section", "table"),
    "chunk": ("text",),
}
# A chunk is indexed by its own vector plus this much of its page's card, which says what the
# passage is part of. Adding it here leaves the vector of a repeated passage reusable.
_CARD_WEIGHT = 0.5
_FILING_FIELDS = [field.name for field in fields(IndexedFiling)]


class Entry(NamedTuple):
    """A page on its way into an index. A vector of zeros stands for none."""

    page: IndexedPage
    vector: NDArray[np.int8]
    chunk_vectors: NDArray[np.int8]


def read_entries(rows: "pa.RecordBatch", dimension: int | None) -> Iterator[Entry]:
    """The entries of a batch in the layout of `INDEX_ROWS`."""
    chunk_rows = rows["chunks"].flatten()
    chunk_columns = (chunk_rows.field(field.name).to_pylist() for field in fields(IndexedChunk))
    chunks = list(map(IndexedChunk, *chunk_columns))
    counts = rows["chunks"].value_lengths().fill_null(0).to_numpy()
    cards = _read_vectors(rows["vector"], dimension)
    passages = _read_vectors(chunk_rows.field("vector"), dimension)
    context = _CARD_WEIGHT * cards.repeat(counts, axis=0) * passages.any(axis=1, keepdims=True)
    vectors, chunk_vectors = _quantise(cards), _quantise(passages + context)
    start = 0
    for row, vector, count in zip(
        rows.drop_columns(["vector", "chunks"]).to_pylist(), vectors, counts, strict=True
    ):
        order = sorted(range(start, start + count), key=lambda at: chunks[at].number)
        start += len(order)
        page = IndexedPage(
            PageKey(row["filing_id"], row["sequence"], row["page"]),
            _filing(row),
            row["document"],
            row["section"],
            row["kind"],
            row["label"],
            row["card"] or "",
            [chunks[at] for at in order],
        )
        yield Entry(page, vector, chunk_vectors[order])


def _read_vectors(column: "pa.Array", dimension: int | None) -> NDArray[np.float32]:
    vectors = np.zeros((len(column), dimension or 0), np.float32)
    if dimension:
        for length in column.value_lengths().drop_null().unique().to_pylist():
            _check_length(length, dimension)
        present = column.is_valid().to_numpy(zero_copy_only=False)
        vectors[present] = column.flatten().to_numpy().reshape(-1, dimension)
    return vectors


def query_vector(vector: NDArray[np.float32], dimension: int | None) -> NDArray[np.int8]:
    if dimension is None:
        raise UsageError("This index has no vectors. Build the lake with an encoder first.")
    _check_length(len(vector), dimension)
    return _quantise(np.asarray(vector, np.float32))


def _check_length(length: int, dimension: int) -> None:
    if length != dimension:
        raise FilinglakeError(
            f"A vector has {length} dimensions and the index has {dimension}. "
            "Use the encoder that built the index."
        )


def _quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Cosine ignores length, so each vector is stretched to fill a byte and keeps no scale."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True, initial=0)
    if not np.isfinite(largest).all():
        raise FilinglakeError("A vector holds NaN or infinity. Check the encoder's model.")
    return np.rint(vectors * (127 / np.where(largest > 0, largest, 1))).astype(np.int8)


def page_terms(page: IndexedPage) -> tuple[dict[str, str], list[str]]:
    """The terms of each of the page's fields, and those of each chunk."""
    chunks = [joined_terms(chunk.text) for chunk in page.chunks]
    tables = (
        text for text, chunk in zip(chunks, page.chunks, strict=True) if chunk.kind == "table"
    )
    return {
        "text": " ".join(chunks),
        "card": joined_terms(page.card),
        "section": joined_terms(page.section or ""),
        "table": " ".join(tables),
    }, chunks


def weighted_terms(
    level: Level, terms: Mapping[str, float], field_weights: Mapping[str, float] | None
) -> list[tuple[str, str, float]]:
    """The field, term and weight of each clause of a keyword query."""
    field_weights = field_weights or {"text": 1.0}
    if unknown := sorted(set(field_weights) - set(TERM_FIELDS[level])):
        known = ", ".join(TERM_FIELDS[level])
        raise UsageError(f"A {level} has no field {unknown[0]!r}. Weigh any of: {known}.")
    return [
        (field, term, field_weight * weight)
        for field, field_weight in sorted(field_weights.items())
        for term, weight in sorted(terms.items())
        if field_weight > 0 and weight > 0
    ]


def filing_tags(filing: IndexedFiling) -> list[str]:
    """One tag for each value by which a filter can select the filing."""
    values = {
        "filing_ids": filing.filing_id,
        "companies": filing.company,
        "forms": filing.form,
        "fiscal_years": filing.fiscal_year,
    }
    return [_tag(name, value) for name, value in values.items() if value is not None]


def page_tags(page: IndexedPage) -> list[str]:
    """The tags of a page, which its chunks carry too."""
    return [*filing_tags(page.filing), _tag("kinds", page.kind), _tag("pages", page.key)]


def required_tags(where: Filter, *, of_pages: bool = True) -> list[list[str]]:
    """A row passes the filter if it has a tag from each of these lists."""
    names = ["filing_ids", "companies", "forms", "fiscal_years"]
    if of_pages:
        names += ["kinds", "pages"]
    return [
        [_tag(name, value) for value in values]
        for name in names
        if (values := getattr(where, name)) is not None
    ]


def _tag(name: str, value: object) -> str:
    return f"{name}:{'/'.join(map(str, value)) if isinstance(value, tuple) else value}"


def recency(filing: IndexedFiling) -> str:
    """Sorts a company's filings from first to latest, by the best date that each has.

    Those that give a ticker come last, so that a proxy statement does not hide the company's.
    """
    day = filing.filed or filing.period_end or filing.fiscal_year or 0
    return f"{bool(filing.tickers):d} {day} {filing.filing_id}"


def dump_page(page: IndexedPage) -> bytes:
    """JSON for `load_page`."""
    chunks = [(chunk.number, chunk.kind, chunk.section, chunk.text) for chunk in page.chunks]
    described = (page.document, page.section, page.kind, page.label, page.card)
    return orjson.dumps((tuple(page.key), page.filing, described, chunks))


def load_page(stored: bytes | str) -> IndexedPage:
    key, filing, (document, section, kind, label, card), rows = orjson.loads(stored)
    chunks = [IndexedChunk(*row) for row in rows]
    return IndexedPage(
        PageKey(*key), load_filing(filing), document, section, kind, label, card, chunks
    )


def load_filing(stored: dict[str, Any]) -> IndexedFiling:
    """A filing from its parsed JSON."""
    days = {
        name: date.fromisoformat(day) for name in ("period_end", "filed") if (day := stored[name])
    }
    return _filing(stored | days)


def _filing(row: dict[str, Any]) -> IndexedFiling:
    values = {name: row[name] for name in _FILING_FIELDS}
    values |= {name: row[name] or [] for name in ("tickers", "former_names")}
    return IndexedFiling(**values)
