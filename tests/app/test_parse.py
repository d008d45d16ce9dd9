import gzip

import pytest

from tests.lakes import call
from tests.parsing.made_up import STATEMENTS, cover, html


@pytest.fixture
def report(tmp_path):
    path = tmp_path / "report.htm.gz"
    path.write_bytes(gzip.compress(html(cover(), *STATEMENTS).encode()))
    return path


def test_json_has_the_documented_fields(report):
    parsed = call("parse", report, "--json").json
    filing = {"company": "Kettle Corp.", "cik": None, "form": "10-K", "fiscal_year": 2023}
    filing |= {"fiscal_period": "FY", "period_end": "2023-12-31"}
    assert parsed["filing"].items() >= filing.items()
    (document,) = parsed["documents"]
    assert (document["document"], document["type"]) == ("report.htm.gz", None)
    assert document["pages"][2].keys() >= {"page", "section", "kind", "text"}
    table = document["tables"][0]
    assert (table["page"], table["title"]) == (2, "Consolidated Statements of Income")
    cell = {"row": ["Revenue"], "column": ["2023"], "text": "1,200", "value": 1200}
    assert table["cells"][0].items() >= (cell | {"period_end": "2023-12-31"}).items()
    assert table["cells"][0].keys() >= {"scale", "unit", "period_start"}


def test_people_get_an_outline_or_one_page(report):
    outline = call("parse", report).out
    assert "Kettle Corp." in outline
    assert "balance_sheet" in outline
    page = call("parse", report, "--page", 3).out
    assert "| Total assets |" in page
    assert "Revenue" not in page


def test_wrong_calls_and_unreadable_files(report, tmp_path):
    assert call("parse", tmp_path).status == 2
    assert call("parse", tmp_path / "gone").status == 2
    assert "from 1 to 4" in call("parse", report, "--page", 9).err
    report.write_bytes(b"")
    failed = call("parse", report, "--json")
    assert failed.status == 1
    assert "report.htm.gz: The file is empty" in failed.err
