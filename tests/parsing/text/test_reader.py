import gzip
import re
from collections import Counter
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filinglake.parsing.blocks import Grid
from filinglake.parsing.figures import parse_figure
from filinglake.parsing.filing import parse_filing
from filinglake.parsing.text.reader import read_text
from filinglake.settings.parsing import ParsingSettings

STATEMENT = """\
                    CONSOLIDATED STATEMENTS OF INCOME
                             (In thousands)
<TABLE>
<CAPTION>
                                  Three Months Ended     Six Months Ended
                                       June 30,              June 30,
                                  ------------------    ------------------
                                    1996      1995        1996      1995
                                  --------  --------    --------  --------
<S>                               <C>       <C>         <C>       <C>
Net sales......................   $ 12,450  $ 11,980    $ 24,100  $ 22,875
Income (loss) before the effect
  of accounting changes  (1)           940    (1,534)a/    1,810        --
                                  --------  --------    --------  --------
Net income.....................   $    940  $ (1,534)   $  1,810  $    205
                                  ========  ========    ========  ========
</TABLE>
- - - - - -
a/ After a charge for closing a plant.
"""


def parse(text):
    return parse_filing(text.encode(), "filing.txt", ParsingSettings()).documents[0]


def blocks(text):
    return [block for page in read_text(text).pages for block in page.blocks]


@pytest.mark.parametrize(
    "text",
    [
        STATEMENT,
        STATEMENT.replace("\n", "\r\n"),
        STATEMENT.replace("\n", "\r"),
        STATEMENT.replace("<S>", "<s>").replace("<C>", "<c>"),
        re.sub(r"(?m)^<.*\n", "", STATEMENT).replace("  (1)", " (1) "),
        re.sub(r"(?m)^ {32}", "\t" * 4, STATEMENT),
    ],
    ids=["tagged", "CRLF", "CR", "lower case", "untagged", "tabs"],
)
def test_a_fixed_width_statement(text):
    (table,) = parse(text).tables
    assert [cell.value for cell in table.cells if cell.value] == [
        *(12450, 11980, 24100, 22875),
        *(940, -1534, 1810),
        *(940, -1534, 1810, 205),
    ]
    loss = table.cells[5]
    assert loss.row[-1].startswith("Income (loss) before the effect of accounting changes")
    assert (loss.scale, loss.period_start) == (1000, date(1995, 4, 1))
    assert (table.cells[2].period_start, loss.period_end) == (date(1996, 1, 1), date(1995, 6, 30))


def test_a_table_pasted_from_a_spreadsheet():
    (table,) = parse("Item\t2023\t2022\nNet sales and services\t1,200\t1,100\nTax\t(5)\t7\n").tables
    assert [(*cell.row, *cell.column, cell.value) for cell in table.cells[2:]] == [
        ("Tax", "2023", -5),
        ("Tax", "2022", 7),
    ]


def test_justified_prose_is_one_paragraph():
    text = (
        "     The  Company  sold  1,200  pumps in 1996,  compared  with  1,100  in\n"
        "1995.  Prices  rose  by  4%  and  costs  were  lower  than  the  year\n"
        "before.\n"
    )
    assert [block.text for block in blocks(text)] == [" ".join(text.split())]


def test_angle_brackets_in_text_are_not_markup():
    text = "Loans <90 days past due & those of <b or better are current."
    assert parse(text).pages[0].text.replace("\\", "") == text


@pytest.mark.parametrize("mark", ["<PAGE>", "<PAGE>   2", "<page>", "\f"])
def test_pages_follow_the_filers_breaks(mark):
    pages = read_text(f"First page.\n{mark}\nSecond page.\n").pages
    assert [[block.text for block in page.blocks] for page in pages] == [
        ["First page."],
        ["Second page."],
    ]


def test_text_without_breaks_is_cut_between_paragraphs():
    paragraphs = [f"Paragraph {n} says " + "much more and " * 20 + "ends." for n in range(60)]
    pages = read_text("\n\n".join(paragraphs)).pages
    assert len(pages) > 3
    assert [block.text for page in pages for block in page.blocks] == paragraphs


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_each_turn_of_a_transcript_is_a_paragraph(between):
    turns = [
        "Operator: Good morning, and welcome to the call on the results of the\nthird quarter.",
        "Ann Lee, Chief Financial Officer: Thank you. Sales rose by four percent.",
        "Operator: Our first question comes from the line of an analyst in Boston.",
    ]
    assert [block.text for block in blocks(between.join(turns))] == [
        turn.replace("\n", " ") for turn in turns
    ]


PIECES = [
    *("$", "(", ")", "%", "-", "--", "-----", "=====", "....", ". . .", "*", "•", "a/"),
    *("1,234", "(5)", "2019", "1.5", "31", "Total", "net", "of", "June", "Item"),
    *("<S>", "<C>", "<TABLE>", "</TABLE>", "<FN>", "Year Ended", "(in millions)"),
    *("\n", "\n", "\n", "\n\n", "\t", "  ", " " * 5, " " * 12),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=10, max_size=80).map(" ".join))
def test_no_letter_or_digit_is_lost_or_repeated_and_no_cells_overlap(text):
    read = []
    for block in blocks(text):
        if isinstance(block, Grid):
            read += [cell.text for row in block.rows for cell in row]
            for row in block.rows:
                taken = [
                    c for cell in row for c in range(cell.column, cell.column + cell.column_span)
                ]
                assert taken == sorted(set(taken))
        else:
            read.append(block.text)
    written = re.sub(r"</?\w+>", "", text)
    assert Counter(filter(str.isalnum, "".join(read))) == Counter(filter(str.isalnum, written))


def test_a_rule_under_several_headings_repeats_or_drops_none():
    text = "Pension Plans    U.S. Plans  U.S. Plans   Plans"
    read = blocks(f"{text}\n{' ' * 33}{'-' * 10}")
    assert " ".join(block.text for block in read).split() == text.split()


@pytest.mark.slow
def test_an_annual_report_of_1994(real_data):
    (path,) = (real_data / "edgar" / "filings").glob("ford-motor_10-K_0000037996-94*")
    document = parse_filing(gzip.decompress(path.read_bytes()), "a", ParsingSettings()).documents[0]
    cells = [cell for table in document.tables for cell in table.cells]
    sales = next(cell for cell in cells if cell.value == 52527)
    assert (sales.row[-1], sales.column, sales.scale) == ("Sales", ["1984"], 1e6)
    assert any(cell.value == 198938 and "Total liabilities" in cell.row[-1] for cell in cells)
    assert not any(
        re.search("<[SC]>|</?TABLE>|-{8}(?! ?\\|)", page.text) for page in document.pages
    )


@pytest.mark.parametrize("figure", ["{} pp", "₹{}", "HK$  {}"])
def test_a_table_of_one_row_is_known_by_any_unit(figure):
    row = "".join(figure.format(number).rjust(16) for number in (3.5, 4.1))
    (page,) = read_text(f"{'2023':>26}{'2022':>16}\nPrice     {row}\n").pages
    (grid,) = page.blocks
    assert [parse_figure(cell.text).value for cell in grid.rows[-1][1:]] == [3.5, 4.1]
