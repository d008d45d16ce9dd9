"""Small facts about the filings that other parsers are known to trip on."""

import gzip
from functools import cache

import pytest

from tests.parsing.made_up import parse

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def filing(real_data):
    @cache
    def parsed(start):
        (path,) = [*real_data.glob(f"edgar/filings/{start}*"), *real_data.glob(f"*/pdfs/{start}*")]
        data = path.read_bytes()
        data = gzip.decompress(data) if path.suffix == ".gz" else data
        # Without its cover tags, a filing must be known by its printed words.
        return parse(data.replace(b'name="dei:', b'name="none:') if ".htm" in path.name else data)

    return parsed


@pytest.mark.parametrize(
    ("start", "company", "form", "year", "period"),
    [
        ("home-depot", "THE HOME DEPOT, INC.", "10-K", 2024, "FY"),
        ("nvidia", "NVIDIA CORPORATION", "10-K", 2025, "FY"),
        ("tesla-inc_10-KA", "Tesla, Inc.", "10-K/A", 2024, "FY"),
        ("electronic-arts", "ELECTRONIC ARTS INC.", "10-Q", 2017, "Q3"),
        ("adobe", "ADOBE INC.", "8-K", 2023, "Q1"),
        ("buckle-inc_EX", "The Buckle, Inc.", "EARNINGS", 2024, "Q3"),
        ("ULTABEAUTY_2023Q4", "Ulta Beauty, Inc.", "EARNINGS", 2022, "Q4"),
        ("cvr-energy*.nc", "CVR ENERGY INC", "SC TO-T/A", None, None),
    ],
)
def test_filing_data(filing, start, company, form, year, period):
    data = filing(start).filing
    assert (data.company, data.form) == (company, form)
    assert (data.fiscal_year, data.fiscal_period) == (year, period)


@pytest.mark.parametrize(
    ("start", "words", "section", "kind"),
    [
        ("intel-corporation_10-Q", "Liquidity and Capital Resources", "Part I > Item 2.", "text"),
        ("nvidia", "Net cash provided by operating activities", "Part II > Item 8.", "cash_flow"),
        ("wmx", "Total Current Assets", "Part II > Item 8.", "balance_sheet"),
        ("MICROSOFT_2023", "We face intense competition", "Part I > Item 1A.", "text"),
    ],
)
def test_a_page_is_in_its_section(filing, start, words, section, kind):
    pages = [page for document in filing(start).documents for page in document.pages]
    assert any(
        words.lower() in page.text.lower() and page.section.startswith(section)
        for page in pages
        if page.kind == kind and page.section
    )


def test_the_statements_are_the_filer_s_and_not_a_subsidiary_s_in_its_notes(filing):
    pages = filing("aegon").documents[0].pages
    assert [(page.page, page.kind) for page in pages if page.statements] == [
        *((number, "balance_sheet") for number in (74, 75)),
        *((number, "income_statement") for number in (77, 78, 79)),
        (80, "cash_flow"),
    ]


def test_a_running_part_header_is_removed(filing):
    pages = filing("MICROSOFT_2023").documents[0].pages
    risks = [page for page in pages if "Item 1A." in (page.section or "")]
    assert len(risks) > 10
    assert not any("PART I" in page.text[:40] for page in risks)


def test_embedded_pdfs_are_read(filing):
    parsed = filing("bofa")
    assert ([document.format for document in parsed.documents], parsed.unread) == (["pdf"] * 2, [])
