from datetime import date

import pytest

from filinglake.parsing.model import FilingData
from tests.parsing.tables.building import grid, periods, read, read_pages, report

THIRD_QUARTER = report("Q3", date(2024, 9, 30))


@pytest.mark.parametrize(
    ("quarter", "to_date"),
    [
        ("Three Months Ended September 30,", "Nine Months Ended September 30,"),
        ("Quarter Ended Sept. 30", "Year to Date Sept. 30"),
        ("Third Quarter", "First Nine Months"),
        ("Q3", "YTD"),
    ],
)
def test_the_quarter_is_told_from_the_year_to_date(quarter, to_date):
    rows = grid(f"|{quarter}|<|{to_date}|<", "|2024|2023|2024|2023", "Sales|$1|$2|$3|$4")
    assert periods(read(rows, filing=THIRD_QUARTER), "Sales") == [
        "2024-07-01..2024-09-30",
        "2023-07-01..2023-09-30",
        "2024-01-01..2024-09-30",
        "2023-01-01..2023-09-30",
    ]


def test_weeks_are_counted_without_any_cover_data():
    rows = grid(
        "|Thirteen Weeks Ended|39 Weeks Ended", "|November 2, 2024|November 2, 2024", "Sales|$1|$3"
    )
    assert periods(read(rows, filing=FilingData()), "Sales") == [
        "2024-08-04..2024-11-02",
        "2024-02-04..2024-11-02",
    ]


@pytest.mark.parametrize(
    ("year", "end", "before", "expected"),
    [
        (2024, date(2025, 2, 2), "January 28, 2024", "2024-01-29..2025-02-02"),
        (2025, date(2025, 1, 26), "January 28, 2024", "2024-01-29..2025-01-26"),
        (2022, date(2023, 1, 1), "January 2, 2022", "2022-01-03..2023-01-01"),
        (2025, date(2025, 1, 31), "January 31, 2024", "2024-02-01..2025-01-31"),
    ],
)
def test_a_fiscal_year_ends_when_the_filer_says(year, end, before, expected):
    balances = grid(f"|{end:%B %d, %Y}|{before}", "Cash|$5|$4")
    flows = grid(f"|Fiscal {year}|Fiscal {year - 1}", "Sales|$9|$8")
    table = read(balances, "Statements of Income", flows, filing=report("FY", end, year))
    assert periods(table, "Sales")[0] == expected
    assert f"{table.cells[1].period_end:%B} {table.cells[1].period_end.day}" in before


def test_quarters_can_end_on_a_weekday_and_years_on_31_december():
    balances = grid("|June 26, 2022|December 31, 2021", "Cash|$5|$4")
    flows = grid("|Six Months Ended|<", "|June 26, 2022|June 27, 2021", "Sales|$9|$8")
    filing = report("Q2", date(2022, 6, 26), 2022)
    table = read(*[balances] * 4, "Statements of Income", flows, filing=filing)
    assert periods(table, "Sales") == ["2022-01-01..2022-06-26", "2021-01-01..2021-06-27"]


def test_a_heading_over_the_quarters_leaves_the_years_beside_them_alone():
    rows = grid(
        "||Three Months", "|Year Ended December 31,|Ended March 31,", "|2023|2024", "Sales|$9|$2"
    )
    assert periods(read(rows), "Sales") == ["2023-01-01..2023-12-31", "2024-01-01..2024-03-31"]


def test_a_balance_has_no_first_day():
    table = read("Consolidated Balance Sheets", grid("|2024|2023", "Cash|$5|$4"))
    assert periods(table, "Cash") == ["..2024-12-31", "..2023-12-31"]


def test_three_bare_years_are_flows_but_for_lines_that_are_balances():
    table = read(grid("|2024|2023|2022", "Sales|$5|$4|$3", "Total assets|9|8|7"))
    assert periods(table, "Sales")[2] == "2022-01-01..2022-12-31"
    assert periods(table, "Total assets")[2] == "..2022-12-31"


@pytest.mark.parametrize("heading", ["2024", "Year ended December 31, 2024", "Dec 31, 2024"])
@pytest.mark.parametrize("opening", ["Cash at beginning of year", "Beginning balance"])
def test_an_opening_balance_is_of_the_day_before_the_period(heading, opening):
    table = read(grid(f"|{heading}", f"{opening}|$5", "Increase|2", "Cash at end of year|$7"))
    assert periods(table, opening) == ["..2023-12-31"]
    assert periods(table, "Increase") == ["2024-01-01..2024-12-31"]
    assert periods(table, "Cash at end of year") == ["..2024-12-31"]


def test_changes_between_dated_balances_span_them_even_over_a_page_break():
    heading = "|Capital|Earnings"
    first, second = read_pages(
        [
            grid(
                heading,
                "Balance at December 31, 2022|$5|$1",
                "Dividends|—|(1)",
                "Balance at December 31, 2023|5|0",
                "Net income|—|3",
            )
        ],
        [grid(heading, "Buybacks|(1)|—", "Balance at December 31, 2024|$4|$3")],
    )
    assert periods(first, "Dividends")[0] == "2023-01-01..2023-12-31"
    assert periods(first, "Net income") == periods(second, "Buybacks")
    assert periods(second, "Buybacks")[0] == "2024-01-01..2024-12-31"


@pytest.mark.parametrize(
    "lines",
    [
        ("|December 31, 2023|Acquisitions|December 31, 2024", "Retail|$5|$2|$7"),
        ("|Beginning of Period|Additions|End of Period", "Fiscal year 2024", "Retail|$5|$2|$7"),
    ],
)
def test_a_roll_forward_can_run_across(lines):
    expected = ["..2023-12-31", "2024-01-01..2024-12-31", "..2024-12-31"]
    assert periods(read(grid(*lines)), "Retail") == expected


def test_payments_to_come_are_as_of_the_report():
    table = read(grid("|Leases", "2025|$5", "2026|4", "Thereafter|9"))
    assert {str(cell.period_end) for cell in table.cells} == {"2024-12-31"}


def test_a_due_date_in_a_label_is_not_the_figures_date():
    table = read(grid("|December 31, 2024", "Notes due June 1, 2031|$500", "Loans|3"))
    assert periods(table, "Notes due June 1, 2031") == ["..2024-12-31"]


def test_what_is_not_printed_is_unknown():
    change = read(grid("|2024|2023|2024 vs. 2023", "Sales|$5|$4|$1"))
    assert periods(change, "Sales")[2] == ".."
    assert periods(read(grid("|Cost|Value", "Land|$5|$4")), "Land") == ["..", ".."]
    assert periods(read(grid("|2024", "Pay|$5"), filing=FilingData()), "Pay") == [".."]


def test_two_digits_can_be_a_year_of_the_last_century():
    rows = grid("|Dec-98|Dec-97", "Cash|$1|$2")
    table = read(rows, filing=report(end=date(1998, 12, 31), year=1998))
    assert periods(table, "Cash") == ["..1998-12-31", "..1997-12-31"]
