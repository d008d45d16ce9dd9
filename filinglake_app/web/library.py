"""One release's filings, pages and tables, as the API gives them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Condition, Lock
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from filinglake.errors import UsageError
from filinglake.index.interface import Filter
from filinglake.lake import Snapshot
from filinglake.retrieval.filters import narrow
from filinglake.storage import schemas
from filinglake.storage.delta import Warehouse
from filinglake_app.web import shapes
from filinglake_app.web.grids import PlacedTable, place_table
from filinglake_app.web.originals.members import Source
from filinglake_app.web.originals.pictures import Region, table_box
from filinglake_app.web.originals.words import Range, Words, find_quote

_KEPT_FILINGS = 24  # A large annual report takes about 3 MB.
_ORDER = [
    ("company", "ascending"),
    ("fiscal_year", "descending"),
    ("period_end", "descending"),
    ("filing_id", "ascending"),
]
_PAGE_COLUMNS = ["sequence", "page", "label", "section", "kind", "text", "spans"]
_TABLE_COLUMNS = ["sequence", "number", "page", "title", "scale_note", "footnotes", "cells"]
_CELL = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")
_EXAMPLES = (
    "What was the capital expenditure of {company} in FY{fiscal_year}?",
    "What was the operating margin of {company} in FY{fiscal_year}?",
    "What risks does {company} report?",
)


class NotFoundError(Exception):
    """The release has no such thing."""


@dataclass(frozen=True)
class OpenPage:
    filing: "OpenFiling"
    row: dict[str, Any]

    @cached_property
    def tables(self) -> dict[int, PlacedTable]:
        stored = _rows(self.filing.tables, sequence=self.row["sequence"], page=self.row["page"])
        by_number = {table["number"]: table for table in stored}
        return {
            span["table"]: place_table(
                by_number[span["table"]], self.row["text"], span["start"], span["end"]
            )
            for span in self.row["spans"]
            if span["table"] in by_number
        }

    @property
    def blocks(self) -> list[shapes.Block]:
        text = self.row["text"]
        return [shapes.Block(**s, text=text[s["start"] : s["end"]]) for s in self.row["spans"]]

    @property
    def regions(self) -> list[Region]:
        """Where each block stands on a PDF's page."""
        regions: list[Region] = []
        for span in self.row["spans"]:
            box = span["box"]
            if table := self.tables.get(span["table"]):
                box = table_box(table.boxes, [region.box for region in regions])
            if box:
                regions.append(Region(span["start"], span["end"], box))
        return regions

    def quoted(self, asked: shapes.HighlightRequest) -> dict[str, list[Range]]:
        words = Words.of(self.row["text"])
        return {"quote": find_quote(asked.quote, words), "focus": find_quote(asked.focus, words)}

    def cells(self, names: list[str]) -> Iterator[tuple[PlacedTable, int]]:
        for name in names:
            if not (match := _CELL.fullmatch(name)):
                raise UsageError("Name a cell by its table's number and its position, as in 12.3.")
            table, at = self.tables.get(int(match[1])), int(match[2])
            if not table or at >= len(table.boxes):
                raise NotFoundError(f"Page {self.row['page']} has no cell {name}.")
            yield table, at


@dataclass(frozen=True)
class OpenFiling:
    contents: shapes.FilingContents
    content_hash: str
    pages: pa.Table
    tables: pa.Table

    def page(self, sequence: int, page: int) -> OpenPage:
        count = self._document(sequence).pages
        if not (rows := page <= count and _rows(self.pages, sequence=sequence, page=page)):
            raise NotFoundError(f"The document has no page {page}. Its last is {count}.")
        return OpenPage(self, rows[0])

    def table(self, sequence: int, number: int) -> shapes.Table:
        for row in _rows(self.tables.drop_columns("cells"), sequence=sequence, number=number):
            if placed := self.page(sequence, row["page"]).tables.get(number):
                return placed.table
        raise NotFoundError(f"Document {sequence} of the filing has no table {number}.")

    def source(self, sequence: int) -> Source:
        found = self._document(sequence)
        return Source(self.content_hash, sequence, found.document, found.type, found.format)

    def texts(self, sequence: int) -> tuple[str, ...]:
        """Of each page of a document."""
        pages = self.pages.filter(pc.field("sequence") == sequence).sort_by("page")
        return tuple(pages["text"].to_pylist())

    def _document(self, sequence: int) -> shapes.Document:
        for document in self.contents.documents:
            if document.sequence == sequence:
                return document
        raise NotFoundError(f"The filing has no document {sequence}.")


class Library:
    """Threads may share it. No text of a request reaches a query or a path."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.release = snapshot.release.number
        self._snapshot = snapshot
        self._warehouse = Warehouse(snapshot.files)
        self._reading = Lock()
        self.filing = cached(LRUCache(_KEPT_FILINGS), condition=Condition())(self._read_filing)

    @cached_property
    def choices(self) -> shapes.Choices:
        companies, forms, years = (
            sorted(self._filings[name].drop_null().unique().to_pylist())
            for name in ("company", "form", "fiscal_year")
        )
        known = pc.field("company").is_valid() & pc.field("fiscal_year").is_valid()
        annual = self._filings.filter(known & (pc.field("form") == "10-K"))
        latest = (
            annual.sort_by([("fiscal_year", "descending")]).slice(0, len(_EXAMPLES)).to_pylist()
        )
        examples = [
            example.format(**latest[at % len(latest)])
            for at, example in enumerate(_EXAMPLES if latest else ())
        ]
        return shapes.Choices(
            companies=companies, forms=forms, years=years[::-1], examples=examples
        )

    def filings(self, asked: shapes.FilingsRequest) -> shapes.FilingList:
        tools, rows = self._snapshot.searcher.tools, self._filings
        where, _ = narrow(tools, Filter(), asked.company, asked.form, asked.year)
        allowed = {
            "company": where.companies,
            "form": where.forms,
            "fiscal_year": where.fiscal_years,
        }
        for name, values in allowed.items():
            if values is not None:
                rows = rows.filter(pc.is_in(rows[name], pa.array(values, rows[name].type)))
        listed = [shapes.Filing(**row) for row in rows.slice(asked.offset, asked.limit).to_pylist()]
        return shapes.FilingList(release=self.release, total=len(rows), filings=listed)

    @cached_property
    def _filings(self) -> pa.Table:
        columns = [*shapes.Filing.model_fields, "content_hash"]
        return self._read(schemas.FILINGS, columns).sort_by(_ORDER)

    def _read_filing(self, filing_id: str) -> OpenFiling:
        if not (rows := _rows(self._filings, filing_id=filing_id)):
            raise NotFoundError(
                f"Release {self.release} has no such filing. It may have been removed."
            )
        ids = [rows[0]["filing_id"]]
        documents = self._read(schemas.DOCUMENTS, list(shapes.Document.model_fields), ids)
        return OpenFiling(
            shapes.FilingContents(**rows[0], documents=documents.sort_by("sequence").to_pylist()),
            rows[0]["content_hash"],
            self._read(schemas.PAGES, _PAGE_COLUMNS, ids),
            self._read(schemas.TABLES, _TABLE_COLUMNS, ids),
        )

    def _read(
        self, table: schemas.Table, columns: list[str], filing_ids: list[str] | None = None
    ) -> pa.Table:
        with self._reading:
            version = self._snapshot.release.tables[table.name]
            return self._warehouse.read(table, version, columns, filing_ids)


def _rows(table: pa.Table, **values: Any) -> list[dict[str, Any]]:
    for name, value in values.items():
        table = table.filter(pc.equal(table[name], value))
    return list(table.to_pylist())
