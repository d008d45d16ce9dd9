import gzip
import json
from itertools import islice

import pytest

from filinglake.parsing.blocks import Grid
from filinglake.parsing.markdown import read_markdown
from filinglake.parsing.model import FilingData, Table
from filinglake.parsing.tables.reading import read_tables


def blocks(text):
    return [block for page in read_markdown(text).pages for block in page.blocks]


def cells(text):
    pages = read_tables(read_markdown(text).pages, FilingData())
    return [c for page in pages for block in page if isinstance(block, Table) for c in block.cells]


@pytest.mark.parametrize(
    "table",
    [
        "| | 2023 | 2022 |\n|---|--:|:-:|\n| Sales | $1,200 | 1,100 |\n| Tax | (5) | 7 |",
        "      | 2023 | 2022\n----- | ---- | ----\nSales | $ 1200 | 1100\nTax | -5 ( 5 ) | 7",
        "||**2023**|**2022**|\r\n|-|-|-|\r\n|**Sales**|$1,200|1,100<sup>1</sup>|\r\n|Tax|(5)|7|",
        "<table><tr><th></th><th>2023</th><th>2022</th></tr>\n"
        "<tr><td>Sales</td><td>$1,200</td><td>1,100</td></tr>\n"
        "<tr><td>Tax</td><td>(5)</td><td>7</td></tr></table>",
    ],
    ids=["bordered", "loose", "converted", "HTML"],
)
def test_a_table_in_each_dialect(table):
    read = cells(f"Results were as follows (in millions):\n\n{table}\n\nThat is all.")
    assert [(*cell.row, *cell.column, cell.value, cell.scale) for cell in read] == [
        ("Sales", "2023", 1200, 1e6),
        ("Sales", "2022", 1100, 1e6),
        ("Tax", "2023", -5, 1e6),
        ("Tax", "2022", 7, 1e6),
    ]


@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("$ -150 ( 150 )", -150),
        ("12.5% ( 12.5 % )", 12.5),
        ("-3% ( -3 % )", -3),
        ("( 3 )% (  % )", -3),
        ("-3.1 ( 3.1 ) % (  % )", -3.1),
    ],
)
def test_a_number_that_a_converter_printed_twice_is_read_once(printed, value):
    assert cells(f"a | 2023 | 2022\n---|---|---\nSales | 9 | {printed}")[-1].value == value


def test_a_heading_left_in_one_of_its_columns_spans_them():
    table = "| | Pumps | | Valves | |\n|-|-|-|-|-|\n| |2023|2022|2023|2022|\n|Sales|10|20|30|40|"
    assert [cell.column for cell in cells(table)][1:3] == [["Pumps", "2022"], ["Valves", "2023"]]


def test_a_lone_line_with_pipes_is_text():
    footer = "Acme Inc. | 2022 Form 10-K | 11"
    assert [block.text for block in blocks(f"The end.\n{footer}")] == ["The end.", footer]


def test_an_escaped_pipe_stays_in_its_cell():
    (grid,) = blocks("| Name | Use |\n|---|---|\n| A \\| B | Both |")
    assert [cell.text for cell in grid.rows[1]] == ["A | B", "Both"]


def test_headings_keep_their_level_and_markup_is_dropped():
    text = (
        "---\ntitle: x\n---\n# One\n\nTwo\n---\n\n<!-- no -->See *our* [site](https://a.example)."
    )
    assert [(block.text, block.level) for block in blocks(text)] == [
        ("One", 1),
        ("Two", 2),
        ("See our site.", None),
    ]


def test_arithmetic_and_names_are_not_emphasis():
    text = "Cost is 2 * 3 * 4 in net_sales_2023 (*)."
    assert [block.text for block in blocks(text)] == [text]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["FinQA", "ConvFinQA", "TATQA"])
def test_each_passage_of_a_real_corpus_has_its_table(real_data, name):
    with gzip.open(real_data / "financerag" / name / "corpus.jsonl.gz", "rt") as rows:
        for row in islice(rows, 200):
            assert any(isinstance(block, Grid) for block in blocks(json.loads(row)["text"]))
