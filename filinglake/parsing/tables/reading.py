"""Turns the grids of a document into tables whose cells know their headings, scale and period."""

from collections import Counter
from datetime import date

from filinglake.parsing.blocks import BlockPage, TextBlock
from filinglake.parsing.model import Cell, FilingData, Table
from filinglake.parsing.tables.cross_checks import Scaled, settle_scales
from filinglake.parsing.tables.drafts import Draft, draft_tables
from filinglake.parsing.tables.fiscal_calendar import FiscalCalendar
from filinglake.parsing.tables.markdown import to_markdown
from filinglake.parsing.tables.period_phrases import YEAR_LONG, parse_period
from filinglake.parsing.tables.periods import TablePeriods
from filinglake.parsing.tables.quantities import TableMeasures
from filinglake.parsing.tables.row_dates import row_date
from filinglake.parsing.tables.row_paths import row_paths


def read_tables(pages: list[BlockPage], filing: FilingData) -> list[list[TextBlock | Table]]:
    """Each page's blocks in order, with data grids as tables and layout grids as text."""
    drafted = draft_tables(pages)
    drafts = [block for page in drafted for block in page if isinstance(block, Draft)]
    calendar = _calendar(drafts, filing)
    scaled: list[Scaled] = []
    blocks = [
        [each if isinstance(each, TextBlock) else _table(each, calendar, scaled) for each in page]
        for page in drafted
    ]
    settle_scales(scaled)
    return blocks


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


def _table(draft: Draft, calendar: FiscalCalendar, all_scaled: list[Scaled]) -> Table:
    rows, caption = draft.rows, draft.caption
    paths = row_paths(rows)
    periods = TablePeriods(rows, caption, calendar).by_row()
    measures = TableMeasures(draft)
    scaled = Scaled(caption.statement, draft.has_own_note)
    all_scaled.append(scaled)
    cells: list[Cell] = []
    for row, path, row_periods in zip(rows, paths, periods, strict=True):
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
        title=caption.title,
        complex=rows[-1].header is not rows[0].header
        or any(len(cell.row) > 1 or len(cell.column) > 1 for cell in cells),
        cells=cells,
        markdown=to_markdown(rows, draft.column_count),
        scale_note=draft.note.text if draft.note else None,
        footnotes=draft.footnotes,
        continues=draft.continues,
    )
