"""The jobs under `spark-submit`."""

import subprocess
import sys

import dagster as dg
import psutil
import pytest

from assets.resources import engine_for
from assets.tables import chunks
from filinglake.pipeline.build import STEPS, open_build
from filinglake.settings.root import Choices
from filinglake.storage.schemas import CHUNKS
from spark_jobs import engine
from spark_jobs.submit import SCRIPTS
from tests.services import needs_java


def test_every_step_has_a_script_that_runs_it():
    assert SCRIPTS.keys() == STEPS.keys()
    for step, script in SCRIPTS.items():
        assert f'Job("{step}",' in script.read_text()


@pytest.mark.slow
@needs_java
def test_dagster_launches_a_job_and_receives_its_log_counts_and_checks(own_lake, monkeypatch):
    monkeypatch.delattr(engine, "start_session")  # All of the work must be the job's.
    settings = {"build.engine": "spark", "spark.launch": "submit", "chunking.max_tokens": 64}
    with (
        open_build(own_lake, Choices.gather(overrides=settings), engine_for) as build,
        dg.DagsterInstance.ephemeral() as instance,
    ):
        before = build.engine.warehouse.handle(CHUNKS).count()
        run = dg.materialize([chunks], resources={"build": build}, instance=instance)
        log = [entry.user_message for entry in instance.all_logs(run.run_id)]
        rows = build.engine.warehouse.handle(CHUNKS).count()
    assert rows > before
    assert any(line.startswith("chunk: ") and "MB done" in line for line in log)
    (materialised,) = run.asset_materializations_for_node("chunk")
    assert materialised.metadata["rows_written"].value == rows
    (check,) = run.get_asset_check_evaluations()
    assert (check.passed, check.metadata["rows"].value) == (True, rows)


def test_a_job_ends_with_the_run_that_holds_the_lock():
    launcher = psutil.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    watch = f"from spark_jobs.messages import end_with; print(flush=True); end_with({launcher.pid})"
    with subprocess.Popen([sys.executable, "-c", watch], stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            job.wait(0.5)
        launcher.kill()
        assert job.wait(60) == 1
    launcher.communicate()
