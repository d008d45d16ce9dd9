"""Runs the examples of docs/integrations.md, as the page has them."""

import re
from datetime import date
from pathlib import Path

import pytest

from filinglake import Lake
from tests.services import needs_java

PAGE = (Path(__file__).parents[2] / "docs/integrations.md").read_text("utf-8")
EXAMPLES = {
    part.partition("\n")[0]: re.findall(r"```python\n(.*?)```", part, re.DOTALL)
    for part in PAGE.split("\n## ")[1:]
}
OPENING, DUCKDB, POLARS, SPARK, RAG = EXAMPLES.values()


@pytest.fixture
def run(served_lake, monkeypatch):
    monkeypatch.chdir(served_lake.parent)

    def run(examples, **names):
        for example in (*OPENING, *examples):
            exec(example, names)
        return names

    return run


def test_duckdb(run):
    assets = {(company.split()[0], day): dollars for company, day, dollars in run(DUCKDB)["assets"]}
    assert assets["QUILLHAVEN", date(2024, 12, 31)] == 1_407_000_000


def test_polars(run):
    assert ("QUILLHAVEN ROBOTICS, INC.", 2024, 8) in run(POLARS)["balance_sheets"].rows()


@pytest.mark.slow
@needs_java
def test_spark(run, served_lake, monkeypatch):
    from spark_jobs.session import start_session

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    lake = Lake.open(served_lake)
    spark = start_session(lake.settings, lake.files, submitted=False)
    try:
        counts = dict(run(SPARK, spark=spark)["pages_by_company"])
    finally:
        spark.stop()
    assert sum(counts.values()) == lake.release.counts["pages"]
    assert counts["TALLOW WORKS INC."] == 3


def test_retrievers(run, server, api):
    made = run(RAG, server=server)
    assert "$9 million" in made["prompt"]
    assert any("(212)" in each["text"] for each in made["documents"])
    assert api.get(made["documents"][0]["link"]).status_code == 200
