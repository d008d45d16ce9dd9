"""Turns the grids of a document into tables whose cells know their headings, scale and period."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from itertools import islice

from filinglake.parsing.blocks import BlockPage, TextBlock
from filinglake.parsing.model import Cell, FilingData, Table
from filinglake.parsing.tables.cross_checks import Scaled, settle_scales
from filinglake.parsing.tables.drafts import Draft, draft_tables
from filinglake.parsing.tables.fiscal_calendar import FiscalCalendar
from filinglake.parsing.tables.frame import Row
from filinglake.parsing.tables.markdown import to_markdown
from filinglake.parsing.tables.period_phrases import YEAR_LONG, parse_period
from filinglake.parsing.tables.period_resolver import Period
from filinglake.parsing.tables.periods import TablePeriods
from filinglake.parsing.tables.quantities import TableMeasures
from filinglake.parsing.tables.row_dates import row_date
from filinglake.parsing.tables.row_paths import row_paths


def read_tables(pages: list[BlockPage], filing: FilingData) -> list[list[TextBlock | Table]]:
    """Each page's blocks in order, with data grids as tables and layout grids as text."""
    drafted = draft_tables(pages)
    drafts = [block for page in drafted for block in page if isinstance(block, Draft)]
    calendar = _calendar(drafts, filing)
    scaled = [Scaled(draft.caption.statement, draft.has_own_note) for draft in drafts]
    tables: list[Table] = []
    for parts in _whole_tables(drafts):
        # Row headings and roll-forwards run on over a page break.
        rows = [row for part in parts for row in part.rows]
        periods = TablePeriods(rows, parts[0].caption, calendar).by_row()
        readings = zip(rows, row_paths(rows), periods, strict=True)
        for part in parts:
            tables.append(_table(part, islice(readings, len(part.rows)), scaled[len(tables)]))
    settle_scales(scaled)
    in_order = iter(tables)
    return [
        [block if isinstance(block, TextBlock) else next(in_order) for block in page]
        for page in drafted
    ]


def _whole_tables(drafts: list[Draft]) -> list[list[Draft]]:
    wholes: list[list[Draft]] = []
    for draft in drafts:
        if draft.continues is None:
            wholes.append([])
        wholes[-1].append(draft)
    return wholes


def _calendar(drafts: list[Draft], filing: FilingData) -> FiscalCalendar:
    printed: Counter[date] = Counter()
    year_ends: Counter[date] = Counter()
    for draft in drafts:
        phrases = [parse_period(" ".join(path)) for path in draft.rows[0].header.paths]
        phrases += [dated.phrase for row in draft.rows if (dated := row_date(row.label))]
        for phrase in filter(None, [*phrases, draft.caption.period]):
            for day in phrase.dates:
                printed[day] += 1
                if phrase.length == YEAR_LONG:
                    year_ends[day] += 1
    return FiscalCalendar(filing, printed, year_ends)


def _table(
    draft: Draft, readings: Iterable[tuple[Row, list[str], list[Period]]], scaled: Scaled
) -> Table:
    """`readings` has each row with its headings, and the period of each of its columns."""
    rows = draft.rows
    measures = TableMeasures(draft)
    cells: list[Cell] = []
    for row, path, row_periods in readings:
        columns = row.header.names
        row_measures = measures.of_row(row, path)
        for (column, entry), (scale, unit, assumed) in zip(row.values, row_measures, strict=True):
            cell = Cell(
                path, columns[column], entry.text, concept=entry.cell.concept, box=entry.box
            )
            if entry.figure:
                cell.value, cell.scale, cell.unit = entry.figure.value, scale, unit
                cell.period_start, cell.period_end = row_periods[column]
                if not assumed:
                    scaled.stated.append(cell)
                else:
                    (scaled.shares if unit == "shares" else scaled.amounts).append(cell)
            cells.append(cell)
    return Table(
        page=draft.page,
        title=draft.caption.title,
        complex=rows[-1].header is not rows[0].header
        or any(len(cell.row) > 1 or len(cell.column) > 1 for cell in cells),
        cells=cells,
        markdown=to_markdown(rows, draft.column_count),
        scale_note=draft.note.text if draft.note else None,
        footnotes=draft.footnotes,
        continues=draft.continues,
    )
