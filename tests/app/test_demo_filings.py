import json
import subprocess
import sys
from datetime import date

import pytest

from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings
from filinglake_app.demo_filings import write_demo_filings

STATEMENTS = {
    "Total assets": ["Total current assets", "Property, plant and equipment, net", "Goodwill"],
    "Total current assets": [
        "Cash and cash equivalents",
        "Accounts receivable, net",
        "Inventories",
    ],
    "Total liabilities and stockholders' equity": [
        "Total liabilities",
        "Total stockholders' equity",
    ],
    "Total liabilities": ["Total current liabilities", "Long-term debt"],
    "Gross profit": ["Operating income", "Total operating expenses"],
    "Income before income taxes": ["Net income", "Provision for income taxes"],
    "Cash and cash equivalents, end of period": [
        "Cash and cash equivalents, beginning of period",
        "Net cash provided by operating activities",
        "Net cash used in investing activities",
        "Net cash used in financing activities",
    ],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo_filings(folder)
    return folder


@pytest.fixture(scope="module")
def parsed(folder):
    """By file name, though each is parsed under a name that says nothing."""
    return {
        path.stem: parse_filing(path.read_bytes(), "filing", ParsingSettings())
        for path in (folder / "filings").iterdir()
    }


def test_another_process_writes_the_same_bytes(folder, tmp_path):
    script = (
        "import pathlib, filinglake_app.demo_filings as d; d.write_demo_filings(pathlib.Path())"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    first, second = (
        {path.name: path.read_bytes() for path in root.glob("*/*")} for root in (folder, tmp_path)
    )
    assert len(first) == 6
    assert first == second


@pytest.mark.parametrize(
    ("name", "form", "period_end", "pages"),
    [
        ("quillhaven_2023_10k", "10-K", date(2023, 12, 31), [11]),
        ("quillhaven_2024_10k", "10-K", date(2024, 12, 31), [11]),
        ("glimmerfield_2024_10k", "10-K", date(2024, 6, 30), [10]),
        ("tidewhistle_2024q2_10q", "10-Q", date(2024, 6, 30), [8]),
        ("tidewhistle_2024q3_8k", "8-K", date(2024, 10, 24), [2, 3]),
    ],
)
def test_each_filing_says_what_it_is(parsed, name, form, period_end, pages):
    filing, documents = parsed[name].filing, parsed[name].documents
    assert filing.company.lower().startswith(name.split("_")[0])
    assert (filing.form, filing.period_end) == (form, period_end)
    assert [len(document.pages) for document in documents] == pages
    assert all("fictional" in d.pages[0].text for d in documents)


def test_the_statements_add_up(parsed):
    checked = 0
    for table in (t for filing in parsed.values() for d in filing.documents for t in d.tables):
        for column in {tuple(cell.column) for cell in table.cells}:
            values = {
                c.row[-1]: c.value for c in table.cells if c.row and tuple(c.column) == column
            }
            for total in STATEMENTS.keys() & values.keys():
                assert values[total] == sum(values[part] for part in STATEMENTS[total]), total
                checked += 1
            assets = values.get("Total assets")
            assert assets == values.get("Total liabilities and stockholders' equity")
    balance_sheets, incomes, cash_flows = 5 * 2, 3 * 3 + 4 + 2, 3 * 3 + 2
    assert checked == 4 * balance_sheets + 2 * incomes + cash_flows


def test_each_question_has_its_evidence_on_the_labelled_page_alone(folder, parsed):
    lines = (folder / "data" / "financebench_open_source.jsonl").read_text().splitlines()
    assert len(lines) == 10
    for question in map(json.loads, lines):
        (evidence,) = question["evidence"]
        holding = [
            page.page - 1
            for page in parsed[question["doc_name"]].documents[0].pages
            if evidence["evidence_text"] in " ".join(page.text.replace("|", " ").split())
        ]
        assert holding == [evidence["evidence_page_num"]], question["question"]
