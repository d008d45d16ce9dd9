"""Small documents for tests of table reading, written as rows of text."""

from datetime import date

from filinglake.parsing.blocks import BlockPage, Grid, GridCell, TextBlock
from filinglake.parsing.html.reader import read_html
from filinglake.parsing.model import FilingData, Table
from filinglake.parsing.tables.reading import read_tables


def report(period="FY", end=date(2024, 12, 31), year=2024):
    form = "10-K" if period == "FY" else "10-Q"
    return FilingData(form=form, fiscal_year=year, fiscal_period=period, period_end=end)


def grid(*lines):
    """Cells are parted by "|". A "<" widens the cell before it, and leading blanks indent."""
    rows = []
    for line in lines:
        row = []
        for column, text in enumerate(line.split("|")):
            if text == "<":
                row[-1].column_span += 1
            elif text:
                indent = 5.0 * (len(text) - len(text.lstrip()))
                row.append(GridCell(text.strip(), column, indent=indent))
        rows.append(row)
    return Grid(rows)


def read_pages(*pages, filing=None):
    blocks = [[TextBlock(each) if isinstance(each, str) else each for each in p] for p in pages]
    return _tables(list(map(BlockPage, blocks)), filing)


def read(*blocks, filing=None):
    """The last table of a page of texts and grids."""
    return read_pages(blocks, filing=filing)[-1]


def html_tables(html):
    return _tables(read_html(html).pages, None)


def cells_of(table, label):
    cells = [cell for cell in table.cells if cell.row[-1:] == [label]]
    assert cells, f"no row {label!r} in\n{table.markdown}"
    return cells


def measures(table, label):
    return [(cell.value, cell.scale, cell.unit) for cell in cells_of(table, label)]


def periods(table, label):
    return [
        f"{cell.period_start or ''}..{cell.period_end or ''}" for cell in cells_of(table, label)
    ]


def _tables(pages, filing):
    read = read_tables(pages, filing or report())
    return [block for page in read for block in page if isinstance(block, Table)]
