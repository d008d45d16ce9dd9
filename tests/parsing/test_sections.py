import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.parsing.made_up import (
    BALANCE,
    CASH_FLOW,
    INCOME,
    PROSE,
    STATEMENTS,
    cover,
    html,
    parse,
    submission,
    table,
)

BUSINESS = "Part I > Item 1. Business"
RISKS = "Part I > Item 1A. Risk Factors"
DISCUSSION = "Part II > Item 7. Management's Discussion and Analysis"
FINANCIALS = "Part II > Item 8. Financial Statements and Supplementary Data"
ITEMS = [[f"*{section.split(' > ')[1]}", PROSE] for section in (BUSINESS, RISKS, DISCUSSION)]
SIGNED = ["*Signatures", "/s/ A. Director"]
KINDS = ["income_statement", "balance_sheet", "cash_flow"]


def pages_of(*pages):
    return parse(html(*pages)).documents[0].pages


def sections(*pages, front=None):
    """Of the pages after the cover."""
    return [page.section for page in pages_of(front or cover(), *pages)[1:]]


def numbered(*pages):
    return [[*page, str(number)] for number, page in enumerate(pages, 1)]


def test_contents_entries_open_no_section():
    entries = [f"{item[0][1:]} {3 + n}" for n, item in enumerate(ITEMS)] + ["Item 8. Statements 9"]
    pages = pages_of(cover(), ["*Kettle Corp.", "*Index", *entries, "Signatures"], [PROSE], *ITEMS)
    assert [page.kind for page in pages[:3]] == ["cover", "contents", "text"]
    assert [page.section for page in pages[1:]] == [
        *("Table of Contents", None, BUSINESS, RISKS, DISCUSSION)
    ]


@pytest.mark.parametrize(
    "citation",
    [
        "Item 1A of this report describes the risks.",
        'Item 1A, "Risk Factors," describes the risks.',
        "Item 1A. Risk Factors in our annual report",
        "Item 1A. Risk Factors",
        "Part I, Item 1A. Risk Factors above",
    ],
)
def test_a_cited_item_does_not_end_the_section(citation):
    assert sections(*ITEMS, [citation, PROSE])[-1] == DISCUSSION


def test_a_quarterly_report_keeps_its_two_parts_apart():
    titles = ["1. Financial Statements", "2. Management's Discussion", "1. Legal Proceedings"]
    pages = [[f"*Item {title}", PROSE] for title in [*titles, "2. Unregistered Sales"]]
    found = sections(*pages, front=cover("10-Q", "For the quarter ended March 31, 2023"))
    assert [section.split(".")[0] for section in found] == [
        *("Part I > Item 1", "Part I > Item 2", "Part II > Item 1", "Part II > Item 2")
    ]


def test_a_paragraph_of_an_item_is_no_item():
    assert sections(*ITEMS, ["*Item 15(a). Exhibits", PROSE])[-1] == "Part IV > Item 15. Exhibits"


def test_items_are_found_by_their_titles_alone():
    pages = [["*Management's Discussion and Analysis", PROSE], ["*Risk Factors", PROSE]]
    assert sections(*pages) == [DISCUSSION, RISKS]


def test_a_heading_is_no_item_in_a_report_that_numbers_its_items():
    found = sections(*ITEMS, ["*Selected Financial Data", PROSE])
    assert found[-1] == f"{DISCUSSION} > Selected Financial Data"


@pytest.mark.parametrize(
    "pages_given",
    [("Pages 1-2", "Page 4", "3, 5", "6-7"), ("1", "4", "3, 5", "6")],
    ids=["ranges", "first pages"],
)
def test_a_cross_reference_index_places_the_items(pages_given):
    titles = ["1. Business", "1A. Risk Factors", "7. Management's Discussion", "8. Statements"]
    index = [f"Item {title} {pages}" for title, pages in zip(titles, pages_given, strict=True)]
    found = sections(*numbered(*[[PROSE]] * 6), ["*Form 10-K Cross-Reference Index", *index])
    assert found[:6] == [BUSINESS, BUSINESS, DISCUSSION, RISKS, DISCUSSION, FINANCIALS]


def test_statements_behind_the_signatures_belong_to_item_8():
    pointer = ["*Item 8. Financial Statements and Supplementary Data", "See page F-1."]
    notes = ["*Notes to Consolidated Financial Statements", "*Note 1. Policies", PROSE]
    pages = pages_of(cover(), *ITEMS, pointer, SIGNED, *STATEMENTS, notes)[-5:]
    assert [page.kind for page in pages] == ["signatures", *KINDS, "note"]
    assert all(page.section.startswith(FINANCIALS) for page in pages[1:])


def test_an_annual_report_in_exhibit_13_has_the_items():
    report = html(["*Management's Discussion and Analysis", PROSE], *STATEMENTS)
    documents = [("10-K", "a.htm", html(cover(), *ITEMS)), ("EX-13", "b.htm", report)]
    parsed = parse(submission(*documents, ("EX-10.1", "c.htm", html(["*Business", PROSE]))))
    pages, (contract,) = (document.pages for document in parsed.documents[1:])
    assert (pages[0].section, [page.kind for page in pages[1:]]) == (DISCUSSION, KINDS)
    assert (contract.kind, contract.section) == ("exhibit", "Exhibit 10.1 > Business")


@pytest.mark.parametrize(
    ("first_line", "section"),
    [
        ("Exhibit 10.4", "Exhibit 10.4"),
        ("EXHIBIT 10(b)", "Exhibit 10(b)"),
        ("Exhibit 2.3 Execution Copy", "Exhibit 2.3"),
        ("This agreement is made today.", "Exhibits"),
    ],
)
def test_the_signatures_end_where_the_exhibits_begin(first_line, section):
    last = pages_of(cover(), *ITEMS, *STATEMENTS, SIGNED, [first_line, PROSE], [PROSE])[-1]
    assert (last.kind, last.section) == ("exhibit", section)


def test_a_note_s_title_can_stand_below_its_number():
    found = sections(*ITEMS, *STATEMENTS, ["NOTE 1", "*Debt", PROSE])
    assert found[-1] == f"{FINANCIALS} > Note 1 > Debt"


def test_a_chart_called_exhibit_is_no_exhibit():
    assert sections(ITEMS[0], ["Exhibit 2", PROSE], *ITEMS[1:])[1:] == [BUSINESS, RISKS, DISCUSSION]


def test_a_cover_can_run_over_two_pages():
    pages = pages_of(cover(), ["*DOCUMENTS INCORPORATED BY REFERENCE", PROSE], *ITEMS)
    assert [page.kind for page in pages[:3]] == ["cover", "cover", "text"]


@pytest.mark.parametrize("style", ["*NOTE {} — {}", "*{}. {}", "Note {}: {}", "*({}) {}"])
def test_notes_follow_their_numbers(style):
    debt = [style.format(1, "Debt"), "*NOTES PAYABLE", PROSE]
    found = sections(*ITEMS, *STATEMENTS, debt, [style.format(2, "Taxes"), PROSE])
    assert found[-2:] == [
        f"{FINANCIALS} > Note 1. Debt > NOTES PAYABLE",
        f"{FINANCIALS} > Note 2. Taxes",
    ]


@pytest.mark.parametrize(
    "titles",
    [
        ("Statements of Operations", "Statements of Financial Position", "Cash Flows Statements"),
        ("Kettle Corp. and Subsidiaries Consolidated Statements of Earnings (Unaudited)", "", ""),
        ("", "", "Consolidated Statements of Cash Flows KETTLE, INC. (In Millions)"),
        ("Kessel AG Statements of Income", "Kettle Holdings Balance Sheets", ""),
        ("What we earned", "What we own", "Where the money went"),
    ],
)
def test_the_statements_are_found_under_any_title_or_none(titles):
    bodies = zip(titles, (INCOME, BALANCE, CASH_FLOW), strict=True)
    pages = pages_of(cover(), *ITEMS, *([f"*{title}", body] for title, body in bodies))
    assert [page.kind for page in pages[-3:]] == KINDS


def test_a_statement_s_likeness_in_the_discussion_is_no_statement():
    likeness = ["*Consolidated Results of Operations", INCOME]
    pages = pages_of(cover(), *ITEMS, likeness, *[[PROSE]] * 4, *STATEMENTS)
    assert [page.page for page in pages if page.statements] == [10, 11, 12]


def statements_before_a_subsidiary_s(*statements):
    """The statements on each page, in a report whose notes print two of a subsidiary."""
    pages = pages_of(cover(), *ITEMS, *statements, *[[PROSE]] * 4, *STATEMENTS[:2])
    return [page.statements for page in pages[4:]]


def test_a_statement_in_several_accounts_runs_on_to_its_result():
    life = ["*Consolidated Income Statements", table("Premiums", "Claims", "Expenses", "Result")]
    other = ["*Non-Life Account", table("Premiums", "Claims", "Result")]
    general = ["*Non-Technical Account", table("Results", "Tax", "Net income")]
    found = statements_before_a_subsidiary_s(life, other, general, *STATEMENTS[1:])
    assert found == [[KINDS[0]]] * 3 + [[KINDS[1]], [KINDS[2]]] + [[]] * 6


def test_pages_of_tables_do_not_part_the_statements():
    holdings = [["*Holdings", table("Bonds", "Loans", "Land")]] * 4
    found = statements_before_a_subsidiary_s(STATEMENTS[1], *holdings, *STATEMENTS[::2])
    assert found == [[KINDS[1]]] + [[]] * 4 + [[KINDS[0]], [KINDS[2]]] + [[]] * 6


def test_an_index_to_the_statements_is_no_statement():
    index = table("Consolidated Balance Sheets", "Statements of Income", "Statements of Cash Flows")
    assert not any(page.statements for page in pages_of(cover(), *ITEMS, [index], [PROSE]))


def test_a_release_leaves_its_last_statement_on_the_next_page():
    release = ["Kettle Reports First Quarter 2023 Results", PROSE]
    assert pages_of(release, *STATEMENTS, ["*Outlook", PROSE])[-1].section == "Outlook"


def test_a_transcript_has_a_section_for_each_turn():
    turns = ["Operator", PROSE, "Ann Example -- Chief Executive Officer", PROSE]
    (page,) = pages_of(["Kettle Q3 2023 Earnings Call Transcript", *turns, f"Bo Sample: {PROSE}"])
    assert [span.section for span in page.spans[1:]] == [
        *("Operator", "Operator", "Ann Example", "Ann Example", "Bo Sample")
    ]


@pytest.mark.parametrize(
    ("footer", "label"),
    [("{}", "{}"), ("- {} -", "{}"), ("F-{}", "F-{}"), ("K{}", "K{}"), ("Kettle | {}", "{}")],
)
def test_running_lines_go_and_the_page_number_stays(footer, label):
    body = [ITEMS[0], [PROSE], [PROSE], ITEMS[1], [PROSE]]
    pages = [
        ["Table of Contents", "*PART I", *page, footer.format(n)] for n, page in enumerate(body, 2)
    ]
    parsed = pages_of(cover(), *pages)[1:]
    assert [page.label for page in parsed] == [label.format(n) for n in range(2, 7)]
    assert [page.section for page in parsed] == [BUSINESS] * 3 + [RISKS] * 2
    assert parsed[2].text == PROSE.strip()


LINES = [*(item[0] for item in ITEMS), "*Signatures", "Exhibit 10.1", "*Note 1. Debt", "# a | b"]


@given(st.lists(st.lists(st.sampled_from(LINES), max_size=4), min_size=1, max_size=6))
def test_no_text_is_dropped_whatever_the_headings(headings):
    pages = [
        [f"Start of page {'x' * n}.", *lines, f"{PROSE}End of {'x' * n}."]
        for n, lines in enumerate(headings, 1)
    ]
    for lines, page in zip(pages, pages_of(cover(), *pages)[1:], strict=True):
        pieces = [page.text[span.start : span.end] for span in page.spans]
        assert "\n\n".join(pieces) == page.text
        assert len(pieces) == len(lines)
        assert all(
            piece.endswith(line.lstrip("*")) for piece, line in zip(pieces, lines, strict=True)
        )
