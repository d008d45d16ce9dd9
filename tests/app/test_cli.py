import json
import subprocess
import sys

import pytest

from filinglake import Lake
from tests.lakes import call
from tests.pipeline.filings import build, report, write

HIT_FIELDS = {"rank", "score", "filing_id", "sequence", "document", "page", "company", "form"}
HIT_FIELDS |= {"fiscal_year", "section", "text"}
LOADED = """
import sys
from filinglake_app.cli import main
try:
    assert main(sys.argv[1:]) == 0
except SystemExit:
    pass
print(*{name.split(".")[0] for name in sys.modules}, file=sys.stderr)
"""


def loaded_by(*arguments):
    command = [sys.executable, "-c", LOADED, *map(str, arguments)]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


@pytest.mark.slow
def test_reading_commands_load_no_heavy_library(hybrid_lake, demo_folder):
    heavy = {"dagster", "mlflow", "pyspark", "torch", "great_expectations"}
    question = "What was Quillhaven's revenue in FY2024?"
    assert not loaded_by("--help") & {*heavy, "pydantic", "numpy"}
    assert not loaded_by("parse", demo_folder / "filings/quillhaven_2024_10k.pdf") & heavy
    assert not loaded_by("search", question, "--lake", hybrid_lake) & {*heavy, "pyarrow"}
    assert not loaded_by("ask", question, "--lake", hybrid_lake) & heavy


def test_search_prints_the_fixed_fields(lexical_lake):
    found = call("search", "chowder recall", "-k", 2, "--lake", lexical_lake, "--json").json
    assert found.keys() >= {"release", "ms", "hits"}
    assert [hit["rank"] for hit in found["hits"]] == [1, 2]
    assert found["hits"][0].keys() >= HIT_FIELDS
    assert found["hits"][0]["document"] == "tidewhistle_2024q2_10q.htm"


def test_a_file_of_queries_gives_a_line_for_each(lexical_lake, tmp_path):
    lines = [{"_id": "a", "text": "chowder"}, {"_id": 7, "text": ""}, {"_id": "c", "text": "solar"}]
    queries = write(tmp_path, {"q.jsonl": "\r\n".join(map(json.dumps, lines))}) / "q.jsonl"
    done = call("search", "--queries", queries, "--lake", lexical_lake)
    first, second, third = map(json.loads, done.out.splitlines())
    assert (first["_id"], second["_id"], third["_id"], done.status) == ("a", 7, "c", 2)
    assert "error" in second
    assert third["hits"][0]["document"] == "glimmerfield_2024_10k.htm"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_statement_is_read_in_the_encoding_it_was_saved_in(own_lake, tmp_path, encoding):
    text = "Net sales;£1,200\nCost of sales;– 700\n"
    (path := tmp_path / "statement.csv").write_bytes(text.encode(encoding))
    assert call("ask", "Quillhaven sales", "--statement", path, "--lake", own_lake).status == 0
    (inquiry,) = Lake.open(own_lake).table("audit")["inquiry"].to_pylist()
    assert json.loads(inquiry)["statement"] == text


def test_a_filing_cannot_act_on_the_terminal(own_lake, tmp_path):
    name = "\x1b[2J[bold]a.htm"
    build(own_lake, write(tmp_path / "in", {name: report("Marram", pages=["Long rope\u202e."])}))
    shown = call("search", "rope", "--lake", own_lake).out
    assert "[2J[bold]a.htm" in shown
    assert not {"\x1b", "\u202e"} & set(shown)


@pytest.mark.slow
def test_the_demo_builds_searches_and_evaluates(tmp_path):
    shown = call("demo", "--lake", tmp_path / "demo lake")
    assert shown.status == 0, shown.err
    assert "quillhaven_2024_10k.pdf, page 9" in shown.out
    assert "| Purchases of property, plant and equipment | (212) |" in shown.out
    assert "PageRec" in shown.out
    again = call("demo", "--lake", tmp_path / "demo lake", "--json").json
    assert (again["build"]["parsed"], again["build"]["embedded"]) == (0, 0)


def test_the_demo_keeps_out_of_a_real_lake(own_lake):
    refused = call("demo", "--lake", own_lake)
    assert (refused.status, "holds other filings" in refused.err) == (2, True)
