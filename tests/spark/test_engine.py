"""The Spark engine in local mode, beside the local engine."""

import queue
import shutil
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.sql import functions as sf

from expectations.checking import check_table
from filinglake import Lake
from filinglake.errors import FilinglakeError
from filinglake.pipeline.engine import Work
from filinglake.pipeline.stages.parse import parse_stage
from filinglake.pipeline.writer import make_plan
from filinglake.settings.root import Choices
from filinglake.storage.delta import Query
from filinglake.storage.files import LakeFiles
from filinglake.storage.schemas import PAGES
from spark_jobs.balancing import balanced
from spark_jobs.engine import SparkEngine
from spark_jobs.progress import counting_tasks
from tests.lakes import call
from tests.services import needs_java
from tests.spark.comparing import assert_same_tables

pytestmark = [pytest.mark.slow, needs_java]

QUESTION = "What were Glimmerfield's total assets in 2024?"


@dataclass
class Continued:
    by_spark: Path
    by_local: Path
    summary: dict


@pytest.fixture(scope="module")
def continued(tmp_path_factory, demo_folder):
    """A lake that the local engine began, and a night's changes made to it by each engine."""
    folder = tmp_path_factory.mktemp("engines")
    given = folder / "filings"
    shutil.copytree(demo_folder / "filings", given, ignore=shutil.ignore_patterns("*2024_10k.pdf"))
    assert call("build", given, "--lake", folder / "by local").status == 0
    shutil.copytree(folder / "by local", folder / "by spark é")

    shutil.copy(demo_folder / "filings" / "quillhaven_2024_10k.pdf", given)
    (given / "cut short.pdf").write_bytes((given / "quillhaven_2024_10k.pdf").read_bytes()[:900])
    # One is a new filing that supersedes another; one keeps its accession number.
    for name in ("glimmerfield_2024_10k.htm", "tidewhistle_2024q3_8k.txt"):
        text = (given / name).read_text()
        (given / name).write_text(text.replace(" the ", " this "))

    assert call("build", given, "--lake", folder / "by local").status == 3
    on_spark = ["--engine=spark", "--set=spark.driver_query_mb=0", "--json"]
    built = call("build", given, "--lake", folder / "by spark é", *on_spark)
    assert built.status == 3, built.err
    return Continued(folder / "by spark é", folder / "by local", built.json)


def test_spark_continues_a_local_lake_to_the_same_tables(continued):
    assert (continued.summary["parsed"], continued.summary["removed"]) == (3, 1)
    assert continued.summary["embedded"] > 0
    assert [row["name"] for row in continued.summary["quarantined"]] == ["cut short.pdf"]
    assert_same_tables(Lake.open(continued.by_spark), Lake.open(continued.by_local))


def test_the_embedded_index_is_the_same_from_spark(continued):
    hits, expected = (
        Lake.open(lake).search(QUESTION, 10).hits
        for lake in (continued.by_spark, continued.by_local)
    )
    assert len(hits) == 10
    assert hits == expected


def test_what_spark_wrote_is_compacted_and_vacuumed_without_java(continued, tmp_path):
    lake = shutil.copytree(continued.by_spark, tmp_path / "lake")
    maintained = call("maintain", "--lake", lake, "--set=build.keep_releases=1")
    assert maintained.status == 0, maintained.err
    assert_same_tables(Lake.open(lake), Lake.open(continued.by_local))


@pytest.fixture(scope="module")
def plan(tmp_path_factory, lexical_lake):
    lake = shutil.copytree(lexical_lake, tmp_path_factory.mktemp("engine") / "lake")
    return make_plan(LakeFiles.at(lake), Choices.gather(overrides={"spark.driver_query_mb": 0}))


@pytest.fixture(scope="module")
def engine(plan, continued):
    # After `continued`, whose build would stop this session: a process has only one.
    with closing(SparkEngine(plan)) as engine:
        yield engine


def test_a_stage_runs_once_however_many_tables_it_writes(plan, engine, tmp_path):
    stage = parse_stage(plan)
    function, calls = stage.function, tmp_path / "calls"

    def counted(inputs):
        with calls.open("a") as file:
            file.write("x" * len(inputs))
        return function(inputs)

    (filing,) = Lake.open(plan.files.uri).table("filings").slice(0, 1).to_pylist()
    work = Work([filing["filing_id"]], [filing["input_hash"]], 1)
    advanced = []
    written = engine.apply(replace(stage, function=counted), work, advanced.append)
    assert sum(advanced) == pytest.approx(work.weight)
    assert (written["filings"], written["pages"]) == (1, filing["pages"])
    assert calls.read_text() == "x"


def test_expectations_fail_on_spark(plan, engine):
    pages = Lake.open(plan.files.uri).table("pages")
    engine.warehouse.replace(PAGES, [], pages.slice(0, 1))
    verdict = check_table(replace(plan, base=None), engine, PAGES)
    assert verdict.rows == len(pages) + 1
    assert any("“Keys are unique” fails for 2 of" in fault for fault in verdict.faults)


def test_spark_measures_a_vector_as_the_local_engine_does(engine):
    length = "ARRAY_DISTANCE(ARRAY(3.0F, -4.0F), ARRAY_REPEAT(0.0, 2))"
    assert engine.rows(Query(f"SELECT {length} AS length")) == [{"length": 5}]


def test_only_small_tables_are_checked_on_the_driver(plan, engine):
    query = Query("SELECT filing_id FROM filings")
    assert SparkEngine(make_plan(plan.files, Choices())).frame(query).shape == (5, 1)
    assert engine.frame(query).count() == 5


def test_progress_shows_before_the_last_task_ends(engine):
    context, advanced = engine.session.sparkContext, queue.Queue()
    with counting_tasks(context, 4, 100, advanced.put) as finished:
        context.parallelize([1], 1).foreach(finished.add)
        assert advanced.get(timeout=60) == 25
    assert advanced.get_nowait() == 75


def test_tasks_are_balanced_by_weight(engine):
    weight = sf.when(sf.col("id") < 4, 50_000).otherwise(100)
    rows = engine.session.range(2004).withColumn("weight", weight)
    tasks = balanced(rows, 8).groupBy(sf.spark_partition_id().alias("task"))
    loads = tasks.agg(sf.sum("weight"), sf.max("weight")).orderBy("task").collect()
    assert [row[1] for row in loads] == pytest.approx([50_000] * 8, rel=0.05)
    assert [row[2] for row in loads] == [50_000] * 4 + [100] * 4


def test_an_executors_error_reaches_the_user_as_it_is(engine):
    batch = pa.record_batch({"n": [1, 2]})
    assert engine.map(lambda rows: rows[:1], [batch] * 3, batch.schema)["n"].to_pylist() == [1] * 3

    def fail(rows):
        raise FilinglakeError("The store is down. Start it.")

    with pytest.raises(FilinglakeError, match=r"^The store is down\. Start it\.$"):
        engine.map(fail, [batch], batch.schema)
