import os
import subprocess
import sys
from datetime import date

import dagster as dg
import pytest

from filinglake.pipeline.edgar_state import FetchState
from filinglake.storage.files import LakeFiles
from tests.dagster.running import repository, tick

_LEAN = """
import sys
import filinglake_app.building
from dagster_project.commands import job_named
job_named("build")
assert not {"jobs.nightly", "pyrate_limiter", "mlflow"} & sys.modules.keys()

import dagster as dg
from dagster_project.definitions import defs
dg.Definitions.validate_loadable(defs)
"""


def test_they_load_with_no_lake_or_setting_and_a_build_loads_less(tmp_path):
    bare = {key: value for key, value in os.environ.items() if not key.startswith("FILINGLAKE_")}
    subprocess.run([sys.executable, "-c", _LEAN], cwd=tmp_path, env=bare, check=True)
    assert list(tmp_path.iterdir()) == []


def test_every_asset_of_the_lake_is_described_pooled_and_watched():
    graph = repository().asset_graph
    layers = (repository().get_job(name).asset_layer for name in ("nightly", "maintain"))
    nodes = [graph.get(key) for layer in layers for key in layer.executable_asset_keys]
    for node in nodes:
        assert node.description, node.key
        assert node.freshness_policy, node.key
        assert node.pools == {"lake"}, node.key
    assert {node.key for node in nodes if node.is_partitioned} == {dg.AssetKey("edgar_days")}


def test_a_range_of_days_is_backfilled_in_few_runs():
    assert repository().get_job("nightly").backfill_policy.max_partitions_per_run > 300


@pytest.mark.parametrize(
    ("last_read", "first"),
    [
        (None, "2023-03-13"),
        (date(2023, 3, 9), "2023-03-10"),
        (date(2023, 3, 13), "2023-03-13"),
        (date(2020, 1, 2), "2022-12-11"),
    ],
)
def test_one_night_covers_the_missed_days(lake, instance, monkeypatch, last_read, first):
    monkeypatch.setenv("FILINGLAKE_EDGAR__TICKERS", '["AAPL"]')
    FetchState(last_index_day=last_read).save(LakeFiles.at(lake))
    (request,) = tick(instance, "nightly_schedule", date(2023, 3, 14)).run_requests
    assert request.partition_key_range == dg.PartitionKeyRange(first, "2023-03-13")


def test_no_night_is_run_after_the_lakes_last_day(instance, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_EDGAR", '{"ciks": [11], "until": 2021}')
    assert "after 2021-12-31" in tick(instance, "nightly_schedule", date(2023, 3, 14)).skip_message


@pytest.mark.parametrize(
    ("name", "why"), [("nightly", "follows nothing"), ("weekly", "no release")]
)
def test_a_schedule_says_why_it_has_nothing_to_do(instance, name, why):
    schedule = repository().get_schedule_def(f"{name}_schedule")
    assert schedule.execution_timezone == "America/New_York"
    assert why in tick(instance, schedule.name, date(2023, 3, 14)).skip_message
