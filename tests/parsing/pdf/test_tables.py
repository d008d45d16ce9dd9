from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.parsing.pdf.sheets import STATEMENT, Sheet, values

YEARS = ("2023", "2022", "2023", "2022")


def body(sheet):
    sheet.row("Net sales", "$3,100", "$2,900", "$9,200", "$8,800")
    return sheet.row("Net income", "410", "(35)", "1,150", "720")


def test_a_borderless_table_has_its_signs_and_scale():
    (table,) = Sheet().statement().read().tables
    assert values(table) == STATEMENT
    assert {(cell.scale, cell.unit) for cell in table.cells} == {(1e6, "USD")}


@given(
    st.lists(
        st.lists(st.none() | st.integers(-999_999, 999_999), min_size=3, max_size=3), max_size=6
    ),
    st.integers(64, 120),
    st.booleans(),
)
def test_any_sparse_table_comes_back_as_it_was_set(rows, width, dollars):
    rows = [[1200, -3400, 56], *rows, [7800, 90, -1234]]
    years, rights = ("2023", "2022", "2021"), (550 - 2 * width, 550 - width, 550)
    sheet, expected = Sheet().row("", *years, rights=rights, bold=True), {}
    for letter, row in zip("ABCDEFGH", rows, strict=False):
        cells = ["" if n is None else f"({-n:,})" if n < 0 else f"{n:,}" for n in row]
        cells = [f"${cell}" if cell and dollars else cell for cell in cells]
        sheet.row(f"Segment {letter}", *cells, rights=rights)
        expected |= {(f"Segment {letter}", y): n for y, n in zip(years, row, strict=True)}
    assert values(*sheet.read().tables) == {key: n for key, n in expected.items() if n is not None}


@pytest.mark.parametrize(
    "lines",
    [
        ["{} Months Ended June 30,"],
        ["{} Months Ended", "June 30,"],
        ["{} Months Ended June", "30,"],
        ["{} Months Ended June", "30"],
    ],
    ids=" / ".join,
)
def test_the_quarter_is_told_from_the_year_to_date_however_its_heading_wraps(lines):
    sheet = Sheet()
    for line in lines:
        sheet.put(355, line.format("Three"), align=0.5).put(495, line.format("Nine"), align=0.5)
        sheet.down(0.8)
    (table,) = body(sheet.down(0.2).row("", *YEARS)).read().tables
    assert [(cell.value, cell.period_start, cell.period_end) for cell in table.cells[:4]] == [
        (3100, date(2023, 4, 1), date(2023, 6, 30)),
        (2900, date(2022, 4, 1), date(2022, 6, 30)),
        (9200, date(2022, 10, 1), date(2023, 6, 30)),
        (8800, date(2021, 10, 1), date(2022, 6, 30)),
    ]


def test_a_heading_spans_one_repeat_of_the_headings_under_it():
    sheet = Sheet().row("", "", "Domestic", "", "Foreign").row("", *YEARS)
    (table,) = body(sheet).read().tables
    assert [cell.column for cell in table.cells[:4]] == [
        ["Domestic", "2023"],
        ["Domestic", "2022"],
        ["Foreign", "2023"],
        ["Foreign", "2022"],
    ]


@pytest.mark.parametrize(("left", "spanned"), [(285, 4), (355, 3), (425, 2)])
def test_a_heading_spans_what_its_rule_spans(left, spanned):
    sheet = Sheet().put(550, "Pumps", align=1).rule(left, 552).down()
    (table,) = body(sheet.row("", "North", "South", "East", "West")).read().tables
    under = ["Pumps" in cell.column for cell in table.cells[:4]]
    assert under == [False] * (4 - spanned) + [True] * spanned


def test_a_year_printed_under_its_run_of_columns_heads_all_of_them():
    sheet = Sheet().row("", "Shares", "Amount", "Shares", "Amount").row("", "", "2023", "", "2022")
    (table,) = body(sheet).read().tables
    assert [" ".join(cell.column) for cell in table.cells[:4]] == [
        "2023 Shares",
        "2023 Amount",
        "2022 Shares",
        "2022 Amount",
    ]


def test_headings_a_space_apart_go_to_their_own_columns():
    sheet = Sheet().put(410, "Accumulated Noncontrolling", align=1).down(0.8)
    sheet.row("", "Deficit", "Interests", rights=(350, 410))
    sheet.row("Opening", "1,200", "310", rights=(350, 410))
    (table,) = sheet.row("Closing", "1,500", "330", rights=(350, 410)).read().tables
    assert [cell.column for cell in table.cells[:2]] == [
        ["Accumulated Deficit"],
        ["Noncontrolling Interests"],
    ]


def test_a_total_without_a_label_stays_in_its_columns():
    sheet = Sheet().row("", "2023", "2022").row("Land", "120", "110").row("Plant", "980", "940")
    (table,) = sheet.row("", "$1,100", "$1,050").read().tables
    totals = [(cell.column, cell.value) for cell in table.cells[-2:]]
    assert totals == [(["2023"], 1100), (["2022"], 1050)]


def test_a_wrapped_label_is_one_row():
    sheet = Sheet().statement().line("Income before taxes and the share of")
    sheet.row("earnings of affiliates", "2,010", "1,870", x=68)
    label = "Income before taxes and the share of earnings of affiliates"
    assert values(*sheet.read().tables)[label, "2022"] == 1870


@pytest.mark.parametrize("mark", ["2", "(2)", "a"])
@pytest.mark.parametrize("x", [340.5, 345, 362])
def test_a_raised_footnote_mark_is_neither_a_digit_nor_a_column(mark, x):
    sheet = Sheet().statement().put(x, mark, size=6, rise=3).row("Other", "415", "390")
    assert values(*sheet.read().tables) == STATEMENT | {
        ("Other", "2023"): 415,
        ("Other", "2022"): 390,
    }


def test_cells_on_uneven_baselines_are_one_row():
    sheet = Sheet().statement().put(60, "Other").put(282, "$").down(0.4)
    assert values(*sheet.row("", "415", "390").read().tables)["Other", "2023"] == 415


def test_a_range_is_one_cell():
    sheet = Sheet().row("", "Life", "Cost", bold=True).row("Brands", "20 - 40", "1,097")
    (table,) = sheet.row("Patents", "10 - 24", "571").read().tables
    assert [cell.text for cell in table.cells] == ["20 - 40", "1,097", "10 - 24", "571"]


def test_a_long_label_between_sparse_rows_does_not_end_the_table():
    sheet = Sheet().row("", "Stock", "Surplus", "Retained", "Total", bold=True)
    sheet.row("Opening", "10", "200", "3,000", "3,210").row("Shares issued", "1", "20")
    sheet.line("Dividends and").line("dividend equivalents").line("declared on:")
    (table,) = sheet.row("Common", "", "", "(150)", "(150)").read().tables
    assert values(table)["Common", "Retained"] == -150


def test_a_table_that_crosses_a_page_keeps_its_headings_and_scale():
    first = Sheet().statement()
    second = Sheet(first.pdf).row("Taxes", "(900)", "(850)").row("Net income", "$4,240", "$4,105")
    _, rest = second.read().tables
    assert rest.continues == 0
    assert values(rest)["Net income", "2022"] == 4105
    assert {cell.scale for cell in rest.cells} == {1e6}


def test_numbers_in_prose_and_lists_make_no_table():
    sheet = Sheet().line("Sales were $3,100 million in 2023 and $2,900 million in 2022.")
    for number, item in enumerate(["Prices rose 4%.", "Volume fell 2%.", "Mix added 1%."], 1):
        sheet.put(60, f"{number}.").line(item, x=90)
    document = sheet.read()
    assert not document.tables
    assert "Volume fell 2%." in document.pages[0].text
