"""Facts about single pages of real filings, as read from the rendered page."""

import pymupdf
import pytest

from tests.parsing.pdf.sheets import read

pytestmark = pytest.mark.slow


@pytest.fixture
def page_of(real_data):
    def parse(name, number):
        with pymupdf.open(real_data / "financebench" / "pdfs" / f"{name}.pdf") as pdf:
            pdf.select([number - 1])
            return read(pdf.tobytes())

    return parse


@pytest.mark.parametrize(
    ("name", "page", "value", "row", "column"),
    [
        ("COCACOLA_2017_10K", 74, 41863, "NET OPERATING REVENUES", "2016"),
        ("COCACOLA_2017_10K", 121, -2907, "Balance in AOCI", "Pension Benefits 2016"),
        ("CORNING_2020_10K", 108, 1.96, "Discount rate", "International 2018"),
        ("FOOTLOCKER_2022_10K", 44, 917, "Property and equipment", "2022"),
        ("GENERALMILLS_2022_10K", 70, -188.5, "Foreign currency", "General Mills Pretax"),
        ("JPMORGAN_2022Q2_10Q", 14, 20928, "Income before", "Six months ended June 30, 2022"),
        ("JPMORGAN_2022Q2_10Q", 56, 734, "Net charge-offs", "Three months ended June 30, 2021"),
        ("JPMORGAN_2022Q2_10Q", 160, 361, "Production", "Six months ended June 30, 2022"),
        ("KRAFTHEINZ_2019_10K", 84, -38, "Real estate", "Issuances and Settlements"),
        ("KRAFTHEINZ_2020_10K", 32, 3.5, "United States", "Price"),
        ("MICROSOFT_2023_10K", 70, 9.72, "Basic", "2023"),
        ("MICROSOFT_2023_10K", 79, 24811, "Productivity and Business Processes", "June 30, 2022"),
        ("PEPSICO_2022_10K", 80, 976, "Acquired franchise rights", "2021 Gross"),
        ("ULTABEAUTY_2023Q4_EARNINGS", 1, 3226.8, "Net sales", "13 Weeks Ended January 28, 2023"),
        ("WALMART_2020_10K", 32, 3.7, "Walmart U.S.", "2019 With Fuel"),
    ],
)
def test_a_number_stands_under_its_headings(page_of, name, page, value, row, column):
    cells = [cell for table in page_of(name, page).tables for cell in table.cells]
    places = [(" ".join(c.row), " ".join(c.column)) for c in cells if c.value == value]
    assert any(row in rows and columns.endswith(column) for rows, columns in places), places


def test_a_two_column_page_is_read_down_each_column(page_of):
    text = page_of("JPMORGAN_2022Q2_10Q", 20).pages[0].text
    headings = ["Revenue sharing", "Funds transfer pricing", "Capital allocation"]
    assert sorted(headings, key=text.index) == headings
    assert "When business segments join efforts to sell products and services to the" in text


def test_the_lines_of_a_cover_are_not_taken_for_a_table(page_of):
    text = page_of("GENERALMILLS_2021_10K", 1).pages[0].text
    assert "FOR THE FISCAL YEAR ENDED May 30, 2021" in text
