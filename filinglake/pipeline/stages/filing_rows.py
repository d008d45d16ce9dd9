"""A parsed filing as rows of the lake's tables."""

import re
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from filinglake.parsing.model import Document, FilingData, Page, ParsedFiling, Span, Table
from filinglake.storage.schemas import CELL, DOCUMENTS, FILINGS, PAGES, TABLES

Row = dict[str, Any]

_STATEMENTS = {"balance_sheet", "income_statement", "cash_flow"}
_ASSETS = re.compile(r"total assets\W*", re.IGNORECASE)
_CLAIMS = re.compile(r"total liabilities\b.{0,120}\b(equity|deficit|capital)\W*", re.IGNORECASE)
_cell_values = attrgetter(*CELL.names)


def filing_rows(
    parsed: ParsedFiling, lineage: Row, name: str, content_hash: str
) -> dict[str, list[Row]]:
    filing = parsed.filing
    lineage = lineage | {"year": filing.filed.year if filing.filed else filing.fiscal_year}
    documents: list[Row] = []
    pages: list[Row] = []
    tables: list[Row] = []
    for document in parsed.documents:
        shared = lineage | {"sequence": document.sequence, "document": document.name}
        documents.append(
            shared
            | {"type": document.type, "format": document.format, "pages": len(document.pages)}
        )
        pages += [shared | _page_row(page, document) for page in document.pages]
        tables += [shared | _table_row(*numbered) for numbered in enumerate(document.tables)]
    summary = {
        "name": name,
        "content_hash": content_hash,
        "documents": len(documents),
        "pages": len(pages),
        "tables": len(tables),
        "unread_pages": sum(page["scanned"] and not page["text"] for page in pages),
        "unread": parsed.unread,
        "characters": sum(len(page["text"]) for page in pages),
        "statements": len(_STATEMENTS & {kind for page in pages for kind in page["statements"]}),
        "balance_gap": _balance_gap(parsed),
    }
    return {
        FILINGS.name: [lineage | asdict(filing) | summary],
        DOCUMENTS.name: documents,
        PAGES.name: pages,
        TABLES.name: tables,
    }


def report_of(filing: FilingData) -> str:
    """Equal for two files that are versions of one report."""
    company = re.sub(r"\W+", "", filing.company or "").casefold()
    period = (filing.fiscal_year, filing.fiscal_period, filing.period_end)
    return "|".join(str(part or "") for part in (company, filing.form, *period))


def _page_row(page: Page, document: Document) -> Row:
    return {
        "page": page.page,
        "section": page.section,
        "kind": page.kind,
        "statements": page.statements,
        "label": page.label,
        "text": page.text,
        "scanned": page.scanned,
        "spans": [
            (s.kind, s.start, s.end, s.section, s.table, _caption(s, document), s.box)
            for s in page.spans
        ],
    }


def _caption(span: Span, document: Document) -> str | None:
    if span.table is None:
        return None
    table = document.tables[span.table]
    title, scale = table.title or "", table.scale_note or ""
    return f"{title}\n({scale})" if scale not in title else title


def _table_row(number: int, table: Table) -> Row:
    return {
        "number": number,
        "page": table.page,
        "title": table.title,
        "complex": table.complex,
        "scale_note": table.scale_note,
        "footnotes": table.footnotes,
        "continues": table.continues,
        "cells": list(map(_cell_values, table.cells)),
    }


def _balance_gap(parsed: ParsedFiling) -> float | None:
    """Compares the first figure of each of the balance sheet's two totals."""
    for document in parsed.documents:
        sheets = {page.page for page in document.pages if "balance_sheet" in page.statements}
        figures = [
            (cell.row[-1], cell.value)
            for table in document.tables
            if table.page in sheets
            for cell in table.cells
            if cell.row and cell.value
        ]
        assets = next((value for label, value in figures if _ASSETS.fullmatch(label)), None)
        claims = next((value for label, value in figures if _CLAIMS.fullmatch(label)), None)
        if assets and claims:
            return abs((assets - claims) / assets)
    return None
