"""Each expectation fails when the rows that it guards are damaged."""

import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.request import url2pathname

import pytest

from expectations.checking import check_table
from filinglake import Lake
from filinglake.pipeline.local import LocalEngine
from filinglake.pipeline.stages import chunk
from filinglake.pipeline.writer import make_plan
from filinglake.settings.root import Choices
from filinglake.storage.delta import Query
from filinglake.storage.files import LakeFiles
from filinglake.storage.schemas import ALL_TABLES
from tests.lakes import call
from tests.pipeline.filings import build, report, texts_found, write


def damaged(source, folder, table, sql, **settings):
    """The verdict on a copy of the lake, all unpublished, whose table is now the query's rows."""
    shutil.copytree(source, folder / "lake", ignore=shutil.ignore_patterns("dagster", "index"))
    choices = Choices.gather(overrides={f"checks.{k}": value for k, value in settings.items()})
    plan = replace(make_plan(LakeFiles.at(folder / "lake"), choices), base=None)
    warehouse, schema = plan.warehouse(), ALL_TABLES[table]
    rows = warehouse.stream(Query(sql)).read_all()
    warehouse.handle(schema).delete()
    warehouse.replace(schema, [], rows.select(schema.schema.names))
    return plan


def verdict_on(plan, table):
    with closing(LocalEngine(plan.warehouse())) as engine:
        return check_table(plan, engine, ALL_TABLES[table])


def changed(table, assignment, where="TRUE"):
    value, column = assignment.rsplit(" AS ", 1)
    case = f"CASE WHEN {where} THEN {value} ELSE {column} END AS {column}"
    return f"SELECT * REPLACE ({case}) FROM {table}"


def doubled(table):
    return f"SELECT * FROM {table} UNION ALL SELECT * FROM {table}"


KEYED = [name for name in ALL_TABLES if name not in ("removals", "quarantine", "embeddings")]
REMOVAL = "SELECT 'gone' AS filing_id, CAST(NULL AS STRING) AS reason, added AS removed FROM inputs"
FAULTS = [
    *((name, doubled(name), "Keys are unique") for name in KEYED),
    ("inputs", changed("inputs", "NULL AS content_hash"), "in the raw store or has a reason"),
    ("removals", REMOVAL, "Each says why"),
    ("removals", REMOVAL, "Keys are unique"),
    ("outcomes", changed("outcomes", "'skipped' AS outcome"), "has a reason"),
    ("filings", changed("filings", "'other' AS input_hash"), "comes from a parsed input"),
    ("documents", changed("documents", "'old' AS input_hash"), "current version"),
    ("documents", "SELECT * FROM documents WHERE sequence = 1", "are all there"),
    ("pages", "SELECT * FROM pages WHERE page <> 3", "without a gap"),
    ("pages", changed("pages", "'old' AS input_hash", "page = 2"), "current version"),
    ("pages", changed("pages", "NULL AS kind", "page = 2"), "has a kind"),
    ("tables", changed("tables", "999 AS page", "number = 0"), "stands on a current page"),
    ("tables", "SELECT * FROM tables WHERE number > 0", "are all there"),
    ("chunks", changed("chunks", "999 AS page", "page = 2"), "current version"),
    ("chunks", "SELECT * FROM chunks WHERE page <> 2 OR number = 0", "has chunks"),
    ("chunks", changed("chunks", "999 AS tokens", "page = 2"), "fits the encoder's window"),
    ("page_index", "SELECT * FROM page_index WHERE page <> 2", "No row is missing"),
    ("page_index", changed("page_index", "'old' AS recipe", "page = 2"), "current version"),
]
SOME = "text_hash < '8'"
VECTOR_FAULTS = [
    ("embeddings", f"SELECT * FROM embeddings WHERE {SOME}", "No row is missing"),
    ("embeddings", doubled("embeddings"), "Keys are unique"),
    ("embeddings", changed("embeddings", "array_slice(vector, 1, 9) AS vector", SOME), "size"),
    (
        "embeddings",
        changed("embeddings", "array_repeat(CAST('NaN' AS FLOAT), 384) AS vector", SOME),
        "unit length",
    ),
    ("page_index", changed("page_index", "NULL AS vector", "page = 2"), "has a vector"),
]


def test_a_sound_lake_passes_every_suite(lexical_lake, tmp_path):
    plan = damaged(lexical_lake, tmp_path, "pages", "SELECT * FROM pages")
    verdicts = {name: verdict_on(plan, name) for name in ALL_TABLES}
    assert [line for each in verdicts.values() for line in each.faults + each.warnings] == []
    assert verdicts["pages"].rows == Lake.open(lexical_lake).release.counts["pages"]


@pytest.mark.parametrize(("table", "sql", "rule"), FAULTS, ids=lambda value: value[:24])
def test_damage_is_a_fault(lexical_lake, tmp_path, table, sql, rule):
    verdict = verdict_on(damaged(lexical_lake, tmp_path, table, sql), table)
    assert any(rule in fault and "fails for" in fault for fault in verdict.faults), verdict


@pytest.mark.slow
@pytest.mark.parametrize(("table", "sql", "rule"), VECTOR_FAULTS, ids=lambda value: value[:24])
def test_damage_to_vectors_is_a_fault(hybrid_lake, tmp_path, table, sql, rule):
    verdict = verdict_on(damaged(hybrid_lake, tmp_path, table, sql), table)
    assert any(rule in fault and "fails for" in fault for fault in verdict.faults), verdict


def test_an_input_that_went_nowhere_is_a_fault(lexical_lake, tmp_path):
    plan = damaged(lexical_lake, tmp_path, "outcomes", "SELECT * FROM outcomes")
    lost = {"outcome": "'quarantined'", "recipe": f"'{plan.limits_recipe}'"}
    plan.warehouse().handle(ALL_TABLES["outcomes"]).update(lost)
    assert "Inputs equal outputs" in verdict_on(plan, "quarantine").faults[0]


@pytest.mark.parametrize(
    ("oddity", "rule"),
    [
        ("SELECT * REPLACE (2 AS statements, 20 AS tables) FROM filings", "primary statements"),
        (changed("filings", "0.2 AS balance_gap"), "Balance sheets balance"),
    ],
)
def test_odd_filings_are_reported_and_block_only_in_numbers(lexical_lake, tmp_path, oddity, rule):
    few = verdict_on(damaged(lexical_lake, tmp_path / "few", "filings", oddity), "filings")
    assert not few.faults
    assert rule in few.warnings[0]
    plan = damaged(lexical_lake, tmp_path / "many", "filings", oddity, tolerated_filings=1)
    assert rule in verdict_on(plan, "filings").faults[0]


@pytest.mark.parametrize("unread", ["1 AS unread_pages", "make_array('damaged') AS unread"])
def test_what_could_not_be_read_is_reported(lexical_lake, tmp_path, unread):
    plan = damaged(lexical_lake, tmp_path, "filings", f"SELECT * REPLACE ({unread}) FROM filings")
    verdict = verdict_on(plan, "filings")
    assert (len(verdict.warnings), verdict.faults) == (1, [])


def test_a_high_quarantine_rate_leaves_the_last_release_serving(own_lake, tmp_path):
    files = {f"<b>{number}.pdf": b"%PDF-1.7 " + bytes([number]) for number in range(11)}
    given = write(tmp_path / "in", files | {"a.htm": report("Larkspur")})

    blocked = call("build", given, "--lake", own_lake)

    assert blocked.status == 1
    assert "checks.max_quarantine_rate" in blocked.err
    assert Lake.open(own_lake).release.number == 1
    page = Path(url2pathname(blocked.err.split("See file://")[1].split()[0])).read_text("utf-8")
    assert "Few new inputs are quarantined" in page
    assert "<b>0.pdf" not in page
    build(own_lake, given, "--set", "checks.max_quarantine_rate=1", status=3)
    assert texts_found(own_lake, "rope")


def test_a_faulty_stage_blocks_the_release(own_lake, tmp_path, monkeypatch):
    monkeypatch.setattr(chunk, "cut_page", lambda *arguments, **options: [])
    given = write(tmp_path / "in", {"a.htm": report("Larkspur")})
    for _ in range(2):  # The bad rows are committed by now, and must not pass for checked.
        blocked = call("build", given, "--lake", own_lake)
        assert (blocked.status, "Each page with text has chunks" in blocked.err) == (1, True)
    assert Lake.open(own_lake).release.number == 1
