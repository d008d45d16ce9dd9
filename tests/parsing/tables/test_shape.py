"""Which cells are values, what heads them, and what surrounds the table."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filinglake.parsing.blocks import BlockPage, Grid, GridCell, TextBlock
from filinglake.parsing.tables.frame import MAX_COLUMNS
from filinglake.parsing.tables.reading import read_tables
from tests.parsing.tables.building import cells_of, grid, html_tables, read, read_pages, report

LABELS = ["Revenue", "Cost of goods", "Research", "Interest", "Taxes"]
STYLES = st.sampled_from(["spanning", "dollar apart", "bracket apart", "all apart"])


def number_cells(value, style):
    """A number over three grid columns, in each of the ways that filing software sets it."""
    opening, digits, closing = ("(", f"{-value:,}", ")") if value < 0 else ("", f"{value:,}", "")
    return {
        "spanning": f'<td colspan="2">{opening}{digits}{closing}</td><td></td>',
        "dollar apart": f"<td>$</td><td>{opening}{digits}{closing}</td><td>&nbsp;</td>",
        "bracket apart": f"<td></td><td>{opening}{digits}</td><td>{closing}</td>",
        "all apart": f"<td>${opening}</td><td>{digits}</td><td>{closing}</td>",
    }[style]


@given(st.data(), st.integers(1, 6), st.integers(1, 5), st.booleans())
def test_each_number_comes_once_with_its_sign_under_its_own_year(data, width, height, spacers):
    values = st.integers(-(10**9), 10**9).filter(lambda value: not 1950 <= value < 2100)
    gap = "<td>&nbsp;</td>" if spacers else ""
    years = [str(2024 - column) for column in range(width)]
    html = "<table><tr><td></td>" + "".join(f'{gap}<td colspan="3">{year}</td>' for year in years)
    expected = []
    for label in LABELS[:height]:
        html += f"<tr><td>{label}</td>"
        for year in years:
            value = data.draw(values)
            html += gap + number_cells(value, data.draw(STYLES))
            expected.append(([label], [year], value))
    (table,) = html_tables(html)
    assert [(cell.row, cell.column, cell.value) for cell in table.cells] == expected


PIECES = [
    "$", "(", ")", "%", "—", "(1)", "(a)", "5", "1,234", "(7", "0.25", "2024", "2023", "Total",
    "June 30,", "Balance at June 30, 2024", "Three Months Ended", "(in millions)", "Assets:", "*",
    "and", "Net income per share", "Shares", "Beginning of year", "Q1", "N/A", "January 1", ":",
]  # fmt: skip
CELLS = st.tuples(st.sampled_from(PIECES), st.integers(0, 1), st.integers(1, 3), st.booleans())


@settings(max_examples=300)
@given(st.lists(st.lists(CELLS, min_size=1, max_size=6), min_size=1, max_size=8))
def test_any_grid_is_read_and_keeps_its_amounts(lines):
    rows = []
    for line in lines:
        row, column = [], 0
        for text, gap, span, bold in line:
            row.append(GridCell(text, column + gap, span, bold=bold))
            column += gap + span
        rows.append(row)
    (blocks,) = read_tables([BlockPage([Grid(rows)])], report())
    written = " ".join(b.text if isinstance(b, TextBlock) else b.markdown for b in blocks)
    for amount in ("1,234", "0.25"):
        assert written.count(amount) >= sum(cell[0] == amount for line in lines for cell in line)


def test_wide_stacked_headings_stay_whole():
    regions = [f"Region {letter} and its neighbouring markets" for letter in "ABCDEFGHIJKL"]
    table = read(
        grid(
            "|Year Ended December 31," + "|<" * 23,
            "|" + "|".join(f"{region}|<" for region in regions),
            "|2024|2023" * 12,
            "Revenue" + "".join(f"|{number}" for number in range(101, 125)),
        )
    )
    assert table.complex
    assert table.cells[-1].column == ["Year Ended December 31,", regions[-1], "2023"]
    assert [cell.value for cell in table.cells] == list(range(101, 125))
    assert all(f"{region} 2023" in table.markdown for region in regions)


def test_a_plain_table_is_simple():
    table = read(grid("|2024|2023", "Revenue|$5|$4", "Costs|3|2"))
    assert not table.complex
    assert table.markdown.splitlines()[:3] == [
        "|  | 2024 | 2023 |",
        "| --- | --- | --- |",
        "| Revenue | $5 | $4 |",
    ]


def test_a_bar_in_a_cell_does_not_start_a_column():
    (table,) = html_tables("<table><tr><td><td>2024<tr><td>Cloud | Edge<td>$5</table>")
    assert table.markdown.endswith("| Cloud \\| Edge | $5 |")


def test_rows_know_the_headings_above_them():
    table = read(
        grid(
            "|2024",
            "Assets",
            "Current assets:",
            " Cash|$10",
            " Investments|20",
            "  Total cash and investments|30",
            " Inventories|5",
            "  Total current assets|35",
            "Goodwill|7",
            "Total assets|42",
            "Long-term liabilities:",
            " Debt|9",
            "  Total liabilities|9",
        )
    )
    paths = {cell.row[-1]: cell.row[:-1] for cell in table.cells}
    assert paths["Inventories"] == paths["Total current assets"] == ["Assets", "Current assets"]
    assert paths["Goodwill"] == paths["Total assets"] == ["Assets"]
    assert paths["Debt"] == ["Long-term liabilities"]
    assert paths["Total liabilities"] == []


def test_net_cash_is_not_one_of_the_changes_above_it():
    table = read(
        grid(
            "|2024",
            "Operating activities:",
            " Changes in working capital:",
            "  Inventories|(5)",
            "   Net cash provided by operating activities|30",
            " Effect of exchange rates|1",
        )
    )
    assert [cell.row[:-1] for cell in table.cells[1:]] == [["Operating activities"], []]


@pytest.mark.parametrize(
    "lines",
    [
        ("Purchases of property and", "equipment|(5)"),
        ("Purchases of property and|(5)", "equipment"),
    ],
)
def test_a_wrapped_label_is_one_label(lines):
    table = read(grid("|2024", *lines, "Other|3"))
    assert [cell.row for cell in table.cells] == [
        ["Purchases of property and equipment"],
        ["Other"],
    ]


def test_footnote_marks_in_a_column_of_their_own_are_not_numbers():
    table = read(grid("|Additions||Deductions", "Returns|$151|(2)|(1)", "Doubtful|58|(3)|(4)"))
    assert [cell.value for cell in table.cells] == [151, -1, 58, -4]
    assert table.cells[0].text == "$151 (2)"


def test_small_losses_under_a_heading_of_their_own_are_numbers():
    table = read(grid("|Gains|Losses", "Bonds|$151|(2)", "Notes|58|(3)"))
    assert [cell.value for cell in table.cells] == [151, -2, 58, -3]


def test_footnotes_belong_to_the_table_and_leave_its_labels():
    table = read(
        "Debt",
        grid("|2024", "Notes (1)|$5", "Loans|3"),
        "(1) Net of discounts.",
        "The company has no other debt of any kind at all.",
    )
    assert (table.title, table.footnotes) == ("Debt", ["(1) Net of discounts."])
    assert cells_of(table, "Notes")


@pytest.mark.parametrize(
    "above",
    [
        ["Consolidated Balance Sheets"],
        ["Consolidated Balance Sheets", "ACME, INC. AND SUBSIDIARIES", "(In millions)"],
        ["Acme, Inc.", "Consolidated Balance Sheets", "December 31, 2024", "(Unaudited)"],
    ],
)
def test_a_statement_is_titled_by_its_name(above):
    assert read(*above, grid("|2024", "Cash|$5")).title == "Consolidated Balance Sheets"


@pytest.mark.parametrize(
    "lines",
    [
        ("•|We depend on a few suppliers.", "•|Prices may rise."),
        ("(1)|Net of discounts.", "(2)|Includes leases."),
        ("Item 1.|Business|3", "Item 1A.|Risk Factors|9", "Item 2.|Properties|20"),
        ("Date:|May 1, 2024|By:|/s/ A. Signer", "||Title:|Treasurer"),
        ("Wide" + "|7" * (MAX_COLUMNS + 1),) * 2,
    ],
)
def test_a_grid_that_only_places_text_is_text(lines):
    (blocks,) = read_tables([BlockPage([grid(*lines)])], report())
    assert [block.text for block in blocks] == [
        " ".join(line.replace("|", " ").split()) for line in lines
    ]


FIRST_PART = [
    "Consolidated Statements of Cash Flows",
    "(In thousands)",
    grid("|2024|2023", "Investing activities:", " Purchases|$(5)|$(4)"),
]
REST = (" Sales|2|1", " Other|7|8")


@pytest.mark.parametrize(
    "second",
    [
        [grid(*REST)],
        [grid("|2024|2023", *REST)],
        ["Cash flows (continued)", grid("|2024|2023", *REST)],
        ["Consolidated Statements of Cash Flows", "Acme, Inc.", grid("|2024|2023", *REST)],
    ],
)
def test_a_table_runs_on_over_a_page_break(second):
    first, rest = read_pages(FIRST_PART, second)
    cell = rest.cells[1]
    assert (rest.continues, rest.page, rest.title) == (0, 2, first.title)
    assert (cell.row, cell.column) == (["Investing activities", "Sales"], ["2023"])
    assert (cell.scale, cell.unit, str(cell.period_start)) == (1e3, "USD", "2023-01-01")


@pytest.mark.parametrize(
    "second",
    [
        ["Consolidated Balance Sheets", grid("|2024|2023", *REST)],
        ["Our leases of offices and warehouses cost the following:", grid("|2024|2023", *REST)],
        [grid("|Cost|Value", *REST)],
    ],
)
def test_another_table_on_the_next_page_is_its_own(second):
    assert read_pages(FIRST_PART, second)[1].continues is None
