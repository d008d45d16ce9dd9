"""Every table's columns and key, declared once. Spark schemas and the docs derive from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

_TEXT = pa.string()
_TEXTS = pa.list_(_TEXT)
_INT = pa.int32()
_LONG = pa.int64()
_REAL = pa.float64()
_DATE = pa.date32()
_FLAG = pa.bool_()
_TIME = pa.timestamp("us", "UTC")
_FLOATS = pa.list_(pa.float32())

Columns = dict[str, tuple[pa.DataType, str]]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    description: str
    key: tuple[str, ...]
    columns: Columns
    partition_by: tuple[str, ...] = ()
    replaced_by: str | None = "filing_id"
    """Rows that share this column are replaced together. None for a table that only grows."""

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema({name: kind for name, (kind, _) in self.columns.items()})


def result_schema(outputs: Sequence[Table]) -> pa.Schema:
    """One table's rows; or, for several, a column for each that holds lists of its rows."""
    if len(outputs) == 1:
        return outputs[0].schema
    return pa.schema({table.name: pa.list_(pa.struct(table.schema)) for table in outputs})


_FILING_ID: Columns = {"filing_id": (_TEXT, "The accession number, else the content hash.")}
_SEQUENCE: Columns = {"sequence": (_INT, "The document's number in its filing, from 1.")}
_PAGE: Columns = {"page": (_INT, "From 1, as in a PDF viewer.")}
_INPUT_HASH: Columns = {"input_hash": (_TEXT, "Of the file's bytes and its overrides.")}
_RECIPE: Columns = {"recipe": (_TEXT, "The version of the code and settings that made the row.")}
_LINEAGE: Columns = {
    "year": (_INT, "Of filing, else the fiscal year."),
    **_INPUT_HASH,
    **_RECIPE,
}
_FILING_DATA: Columns = {
    "company": (_TEXT, "As the filing names it."),
    "cik": (_LONG, "The company's number at the SEC."),
    "tickers": (_TEXTS, "Trading symbols."),
    "former_names": (_TEXTS, "Earlier names of the company."),
    "form": (_TEXT, "Such as `10-K` or `EARNINGS`."),
    "fiscal_year": (_INT, "As the company names it."),
    "fiscal_period": (_TEXT, "`FY`, or `Q1` to `Q4`."),
    "period_end": (_DATE, "For a current report, the date of the event."),
    "filed": (_DATE, "The filing date."),
}
_PAGE_DATA: Columns = {
    "document": (_TEXT, "The document's name."),
    "section": (_TEXT, "Outermost first, joined by ` > `."),
    "kind": (_TEXT, "Such as `cover`, `balance_sheet` or `note`."),
    "statements": (_TEXTS, "The kind of every primary statement on the page."),
    "label": (_TEXT, "The page number as printed."),
}
_OUTCOME: Columns = {"reason": (_TEXT, "Why it was skipped or quarantined.")}
_ORIGIN: Columns = {
    "location": (_TEXT, "A path, `archive!member`, or an EDGAR address."),
    "name": (_TEXT, "The file's name without its folder."),
}

SPAN = pa.struct(
    {
        "kind": _TEXT,
        "start": _INT,
        "end": _INT,
        "section": _TEXT,
        "table": _INT,
        "caption": _TEXT,
        "box": _FLOATS,
    }
)
CELL = pa.struct(
    {
        "row": _TEXTS,
        "column": _TEXTS,
        "text": _TEXT,
        "value": _REAL,
        "scale": _REAL,
        "unit": _TEXT,
        "period_start": _DATE,
        "period_end": _DATE,
        "concept": _TEXT,
        "box": _FLOATS,
    }
)

INPUTS = Table(
    "inputs",
    "Every file that a build was given. Several rows with one `filing_id` are aliases.",
    key=("input_id",),
    replaced_by="input_id",
    columns={
        "input_id": (_TEXT, "Of the location and the content."),
        **_ORIGIN,
        **_FILING_ID,
        "content_hash": (_TEXT, "SHA-256 of the unpacked bytes; their name in the raw store."),
        **_INPUT_HASH,
        "size": (_LONG, "Unpacked bytes."),
        "signature": (_LONG, "Of location, timestamps and overrides: a known file isn't read."),
        "overrides": (_TEXT, "Filing data from a sidecar, as JSON."),
        "refusal": (_TEXT, "`skipped` or `quarantined`, if the bytes could not even be taken."),
        **_OUTCOME,
        "added": (_TIME, "When this content was first seen at this location."),
    },
)
REMOVALS = Table(
    "removals",
    "Filings that stay out of the lake, even if their files are given again.",
    key=("filing_id",),
    columns={
        **_FILING_ID,
        "reason": (_TEXT, "`removed` by a user, `removed with` a company, or `withdrawn`."),
        "removed": (_TIME, "When."),
    },
)
OUTCOMES = Table(
    "outcomes",
    "What came of reading each distinct input.",
    key=("input_hash",),
    replaced_by="input_hash",
    columns={
        **_INPUT_HASH,
        **_FILING_ID,
        "outcome": (_TEXT, "`parsed`, `skipped` or `quarantined`."),
        **_OUTCOME,
        "report": (_TEXT, "Company, form and period: what new bytes must match to supersede."),
        **_RECIPE,
    },
)
QUARANTINE = Table(
    "quarantine",
    "Files that could not be read and have not been replaced since.",
    key=("input_id",),
    replaced_by="input_id",
    columns={
        "input_id": (_TEXT, "Its row in `inputs`."),
        **_ORIGIN,
        **_FILING_ID,
        "reason": (_TEXT, "What is wrong with it."),
    },
)
FILINGS = Table(
    "filings",
    "One row for each filing.",
    key=("filing_id",),
    partition_by=("year",),
    columns={
        **_FILING_ID,
        "name": (_TEXT, "The name of the file that it was first given as."),
        **_FILING_DATA,
        "ciks": (pa.list_(_LONG), "Every party that the submission lists."),
        "amendment": (_FLAG, "It stands beside its original."),
        "content_hash": (_TEXT, "Its name in the raw store."),
        "documents": (_INT, "How many."),
        "pages": (_INT, "How many."),
        "tables": (_INT, "How many."),
        "unread_pages": (_INT, "Scanned pages that gave no text."),
        "unread": (_TEXTS, "Why each exhibit that is left out could not be read."),
        "characters": (_LONG, "Of all its pages."),
        "statements": (_INT, "How many of the three primary statements were found."),
        "balance_gap": (_REAL, "Assets less liabilities and equity, as a share of assets."),
        **_LINEAGE,
    },
)
DOCUMENTS = Table(
    "documents",
    "A filing's main document and its exhibits.",
    key=("filing_id", "sequence"),
    partition_by=("year",),
    columns={
        **_FILING_ID,
        **_SEQUENCE,
        "document": _PAGE_DATA["document"],
        "type": (_TEXT, "Such as `10-K` or `EX-99.1`."),
        "format": (_TEXT, "What it was read as."),
        "pages": (_INT, "How many."),
        **_LINEAGE,
    },
)
PAGES = Table(
    "pages",
    "Each page as Markdown.",
    key=("filing_id", "sequence", "page"),
    partition_by=("year",),
    columns={
        **_FILING_ID,
        **_SEQUENCE,
        **_PAGE,
        **_PAGE_DATA,
        "text": (_TEXT, "In reading order."),
        "spans": (pa.list_(SPAN), "Its headings, paragraphs and tables, as slices of the text."),
        "scanned": (_FLAG, "Its text, if any, comes from OCR."),
        **_LINEAGE,
    },
)
TABLES = Table(
    "tables",
    "Each financial table as cells that carry their headings.",
    key=("filing_id", "sequence", "number"),
    partition_by=("year",),
    columns={
        **_FILING_ID,
        **_SEQUENCE,
        "number": (_INT, "Its position in the document, from 0."),
        **_PAGE,
        "title": (_TEXT, "As printed above it."),
        "complex": (_FLAG, "It has stacked headings or nested rows."),
        "scale_note": (_TEXT, "Such as `in millions, except per share amounts`."),
        "footnotes": (_TEXTS, "As printed below it."),
        "continues": (_INT, "The number of its part on the page before."),
        "cells": (pa.list_(CELL), "The same fields as `filinglake parse --json` prints."),
        **_LINEAGE,
    },
)
CHUNKS = Table(
    "chunks",
    "Passages that fit the encoder's window, and each page's card.",
    key=("filing_id", "sequence", "page", "number"),
    partition_by=("year",),
    columns={
        **_FILING_ID,
        **_SEQUENCE,
        **_PAGE,
        "number": (_INT, "From 1 on each page. Number 0 is the page's card."),
        "kind": (_TEXT, "`text`, `table` or `card`."),
        "section": _PAGE_DATA["section"],
        "text": (_TEXT, "The passage."),
        "tokens": (_INT, "The length of the passage."),
        "encoder_text": (_TEXT, "What is embedded: the passage's gist (see `chunking.gist`)."),
        "text_hash": (_TEXT, "Of `encoder_text`; null if that is empty."),
        **_LINEAGE,
    },
)
EMBEDDINGS = Table(
    "embeddings",
    "One vector for each distinct text and model.",
    key=("model", "text_hash"),
    partition_by=("prefix",),
    replaced_by=None,
    columns={
        "model": (_TEXT, "The encoder's fingerprint."),
        "text_hash": (_TEXT, "As in `chunks`."),
        "prefix": (_TEXT, "The hash's first digit."),
        "vector": (_FLOATS, "Of unit length."),
    },
)
PAGE_INDEX = Table(
    "page_index",
    "Each page's filter fields, card and vector.",
    key=("filing_id", "sequence", "page"),
    partition_by=("year",),
    columns={
        **_FILING_ID,
        **_SEQUENCE,
        **_PAGE,
        **_FILING_DATA,
        **_PAGE_DATA,
        "card": (_TEXT, "Headings, table titles, row labels and leading sentences."),
        "vector": (_FLOATS, "Of the card; null for a blank page or a keyword-only lake."),
        **_LINEAGE,
    },
)

ALL_TABLES = {
    table.name: table
    for table in (
        INPUTS,
        REMOVALS,
        OUTCOMES,
        QUARANTINE,
        FILINGS,
        DOCUMENTS,
        PAGES,
        TABLES,
        CHUNKS,
        EMBEDDINGS,
        PAGE_INDEX,
    )
}
