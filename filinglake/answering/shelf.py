"""A release's pages and tables, read one filing at a time and kept for the next question."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby
from threading import Lock
from typing import Any

import pyarrow as pa

from filinglake.answering.figures.headings import column_words, row_key, same_words
from filinglake.answering.figures.periods import YEAR, Period, own_period, whole_quarters
from filinglake.answering.questions.words import content_words
from filinglake.answering.results import Citation
from filinglake.index.interface import IndexedFiling
from filinglake.parsing.model import Cell
from filinglake.parsing.structure.vocabulary import STATEMENTS
from filinglake.retrieval.recent import Recent
from filinglake.retrieval.understanding.periods import BARE_YEAR
from filinglake.retrieval.vocabulary.catalog import STATEMENT_KINDS
from filinglake.storage.delta import Warehouse
from filinglake.storage.releases import Release
from filinglake.storage.schemas import PAGES, TABLES

# A large annual report takes about 10 MB, once all its cells are read.
_KEPT_FILINGS = 24
_STATEMENT_NAMES = {kind: name for name, kind in STATEMENT_KINDS.items()}
_PAGE_COLUMNS = ["sequence", "page", "document", "statements", "text", "spans"]
_TABLE_COLUMNS = ["sequence", "number", "page", "title", "complex", "scale_note", "continues"]
_FEWEST_CELLS_OF_A_COLUMN = 4
_WORD = re.compile(r"[^\W_]+")


@dataclass(eq=False)
class Row:
    sheet: "Sheet"
    path: list[str]
    cells: list[Cell]
    """Those with a number."""

    @cached_property
    def key(self) -> str:
        return " > ".join(map(row_key, self.path))


@dataclass(eq=False)
class Sheet:
    """One table on one page."""

    report: "Report" = field(repr=False)
    sequence: int
    number: int
    page: int
    title: str | None
    complex: bool
    scale_note: str | None
    continues: int | None
    stored_cells: pa.ListScalar = field(repr=False)

    @cached_property
    def rows(self) -> list[Row]:
        cells = (Cell(**cell) for cell in self.stored_cells.as_py() if cell["value"] is not None)
        return [Row(self, path, list(run)) for path, run in groupby(cells, lambda cell: cell.row)]

    @cached_property
    def common_words(self) -> frozenset[str]:
        """Those above all its columns, such as a title that was read as a heading."""
        columns = {tuple(cell.column) for row in self.rows for cell in row.cells}
        return (
            frozenset.intersection(*map(column_words, columns)) if len(columns) > 1 else frozenset()
        )

    @property
    def citation(self) -> Citation:
        return self.report.cite(self.sequence, self.page)

    @cached_property
    def span(self) -> dict[str, Any]:
        spans = self.report.page(self.sequence, self.page)["spans"]
        return next(span for span in spans if span["table"] == self.number)

    @property
    def markdown(self) -> str:
        text = self.report.page(self.sequence, self.page)["text"]
        return str(text[self.span["start"] : self.span["end"]])

    @property
    def titles(self) -> tuple[str, str]:
        """Its own, and its section's."""
        return self.title or "", (self.span["section"] or "").split(" > ")[-1]

    @cached_property
    def words(self) -> frozenset[str]:
        """All that it prints. Looking at these spares reading most tables' cells."""
        printed = set(_WORD.findall(self.markdown))
        plain = (content_words(word) for word in printed if not word.isdecimal())
        return same_words(content_words(" ".join(self.titles)).union(printed, *plain))

    @cached_property
    def statement(self) -> str | None:
        kinds = self.report.statement_kinds[self.sequence, self.page]
        if len(kinds) > 1:
            for heading in reversed(self.titles):
                titled = [k for k in kinds if re.search(STATEMENTS[k].title, heading.lower())]
                if titled:
                    kinds = titled
                    break
        return _STATEMENT_NAMES[kinds[0]] if kinds else None


class Report:
    """One filing."""

    def __init__(self, filing: IndexedFiling, pages: pa.Table, tables: pa.Table) -> None:
        self.filing = filing
        self.period = own_period(filing)
        places = list(zip(pages["sequence"].to_pylist(), pages["page"].to_pylist(), strict=True))
        self.statement_kinds = dict(zip(places, pages["statements"].to_pylist(), strict=True))
        self._stored_pages = pages
        self._page_rows = {place: row for row, place in enumerate(places)}
        self._pages: dict[int, dict[str, Any]] = {}
        described = tables.select(_TABLE_COLUMNS).to_pylist()
        sheets = {
            (table["sequence"], table["number"]): Sheet(self, **table, stored_cells=cells)
            for table, cells in zip(described, tables["cells"], strict=True)
        }
        self.sheets = dict(sorted(sheets.items()))

    def page(self, sequence: int, number: int) -> dict[str, Any]:
        """A question reads few of a filing's pages, so each leaves Arrow when it is wanted."""
        row = self._page_rows[sequence, number]
        if row not in self._pages:
            (self._pages[row],) = self._stored_pages.slice(row, 1).to_pylist()
        return self._pages[row]

    def cite(self, sequence: int, page: int) -> Citation:
        filing, document = self.filing, self.page(sequence, page)["document"]
        about = filing.company, filing.form, filing.fiscal_year, filing.fiscal_period
        return Citation(filing.filing_id, sequence, document, page, *about)

    @cached_property
    def statements(self) -> dict[str, list[list[Row]]]:
        """The rows of each statement, by kind. One that runs over pages is one list."""
        found: dict[str, list[list[Row]]] = {}
        for sheet in self.sheets.values():
            if sheet.statement:
                of_kind = found.setdefault(sheet.statement, [])
                above = of_kind[-1][-1].sheet if of_kind else None
                if above and (above.sequence, above.number) == (sheet.sequence, sheet.continues):
                    of_kind[-1] += sheet.rows
                elif sheet.rows:
                    of_kind.append(list(sheet.rows))
        return found

    @cached_property
    def last_day(self) -> date | None:
        """When its period ends. An earnings release is dated weeks later, so its tables say."""
        stated = self.filing.period_end
        latest = stated + timedelta(weeks=1) if stated else date.max
        days = Counter(
            cell.period_end
            for sheet in self.sheets.values()
            if sheet.statement or not self.statements
            for row in sheet.rows
            for cell in row.cells
            if cell.period_end and cell.period_end <= latest
        )
        usual = (day for day, count in days.items() if count >= _FEWEST_CELLS_OF_A_COLUMN)
        return max(usual, default=stated)

    def period_of(self, cell: Cell) -> Period | None:
        """Its `length` is None for a balance."""
        end, start = cell.period_end, cell.period_start
        length = whole_quarters((end - start).days) if end and start else None
        if end and start and not length:
            return None
        if self.period and self.last_day:
            later = whole_quarters((end - self.last_day).days) if end else None
            return None if later is None else Period(self.period.end + later, length)
        # An excerpt has no fiscal calendar, so only whole years can be told apart.
        years = [end.year] if end else BARE_YEAR.findall(" ".join(cell.column))
        is_year = len(years) == 1 and length in (None, YEAR)
        return Period.of(int(years[0]), length=length) if is_year else None


class Shelf:
    """Threads may share it."""

    def __init__(self, warehouse: Warehouse, release: Release) -> None:
        self._warehouse = warehouse
        self._versions = release.tables
        self._reading = Lock()
        self._reports: Recent[str, Report] = Recent(_KEPT_FILINGS)

    def report(self, filing: IndexedFiling) -> Report:
        return self._reports.get([filing.filing_id], lambda _: [self._read(filing)])[0]

    def _read(self, filing: IndexedFiling) -> Report:
        with self._reading:
            pages, tables = (
                self._warehouse.read(table, self._versions[table.name], names, [filing.filing_id])
                for table, names in ((PAGES, _PAGE_COLUMNS), (TABLES, [*_TABLE_COLUMNS, "cells"]))
            )
        return Report(filing, pages, tables)
