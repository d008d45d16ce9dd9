"""Facts that can be checked against the filings by eye, and the tagged numbers of a few."""

import gzip
from datetime import date

import pytest

from benchmarks.html_parsing import Filing, score
from benchmarks.xbrl_facts import judge, locate, read_facts, strip_tags
from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings
from tests.parsing.tables.building import cells_of, html_tables, measures, periods


def content(real_data, prefix):
    (path,) = (real_data / "edgar" / "filings").glob(f"{prefix}*")
    return path, gzip.decompress(path.read_bytes())


def document(real_data, prefix):
    return parse_filing(content(real_data, prefix)[1], "filing", ParsingSettings()).documents[0]


def test_an_earnings_release_has_its_scale_and_both_lengths(real_data):
    table = document(real_data, "buckle-inc_EX-991").tables[0]
    assert table.title == "CONSOLIDATED STATEMENTS OF INCOME"
    assert measures(table, "NET INCOME")[0] == (44172, 1e3, "USD")
    assert measures(table, "Diluted")[0] == (0.88, 1, "USD/share")
    assert periods(table, "NET INCOME")[::2] == ["2024-08-04..2024-11-02", "2024-02-04..2024-11-02"]


def test_a_tagged_cell_keeps_its_concept(real_data):
    tables = document(real_data, "apple-inc_10-Q").tables
    income = next(table for table in tables if "OF OPERATIONS" in (table.title or ""))
    cell = cells_of(income, "Net income")[0]
    assert (cell.concept, cell.value) == ("us-gaap:NetIncomeLoss", 23434)
    assert cell.period_end == date(2025, 6, 28)


@pytest.mark.slow
@pytest.mark.parametrize(
    "prefix", ["apple-inc_10-K", "general-electric_10-Q", "nike", "rocket", "travelers"]
)
def test_tagged_numbers_are_read_right_without_their_tags(real_data, prefix):
    path, data = content(real_data, prefix)
    html = data.decode()
    counts = score(Filing(path, read_facts(html), strip_tags(html)))
    assert counts["facts"] > 500
    assert counts["scale"] >= 0.99 * counts["facts"]
    assert counts["period_end"] >= 0.95 * counts["facts"]


TAGGED = """<div style="display:none"><ix:header><xbrli:context id="c"><xbrli:instant>2024-12-31
</xbrli:instant></xbrli:context><xbrli:unit id="u"><xbrli:measure>iso4217:USD</xbrli:measure>
</xbrli:unit></ix:header></div><p>(in millions)</p><table><tr><td></td><td>2024</td></tr>
<tr><td>Losses</td><td>$(<ix:nonFraction name="x:L" contextRef="c" unitRef="u" scale="6">1,250
</ix:nonFraction>)</td></tr></table>"""


@pytest.mark.parametrize(
    ("printed", "altered", "verdict"),
    [
        ("", "", (True, True, True)),
        ("2024", "2023", (True, True, False)),
        ("millions", "thousands", (True, False, False)),
        ("$(1,250\n)", "$1,250", (False, False, False)),
    ],
)
def test_the_benchmark_notices_each_kind_of_miss(printed, altered, verdict):
    (fact,) = read_facts(TAGGED)
    (cell,) = locate([fact], html_tables(strip_tags(TAGGED).replace(printed, altered)))
    assert judge(fact, cell) == verdict
