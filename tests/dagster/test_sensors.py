import threading
from contextlib import ExitStack
from datetime import date

import dagster as dg
import pytest

from assets.policies import LAKE_TAG
from assets.resources import build_resource
from filinglake.errors import FilinglakeError, UsageError
from filinglake.lake import Lake
from filinglake.pipeline.journal import last_runs
from filinglake.storage.files import LakeFiles
from filinglake.storage.lock import writer_lock
from jobs.alerts import failure_sensor
from tests.dagster.running import facts, launch, night, repository, sense
from tests.edgar_server import BROKEN, UNDECLARED, cut_short, submission

MORNING = date(2023, 5, 17)


@pytest.fixture
def drop(tmp_path, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_OPERATIONS__DROP_FOLDER", str(tmp_path / "drop"))
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


class Ticks:
    """One sensor, tick after tick."""

    def __init__(self, instance, name):
        self.instance, self.name, self.cursor = instance, name, None

    def __call__(self):
        result = sense(self.instance, self.name, self.cursor)
        self.cursor = result.cursor
        return result.run_requests


def test_the_drop_folder_is_built_once_it_stands_still(instance, drop):
    requests = Ticks(instance, "drop_folder_sensor")
    (drop / ".partial").write_text("hidden")
    assert [len(requests()) for _ in range(2)] == [0, 0]
    (drop / "a.htm").write_text("half")
    assert not requests()
    (drop / "a.htm").write_text("half and half")
    assert [len(requests()) for _ in range(3)] == [0, 1, 0]
    drop.rename(drop.with_name("moved"))
    with pytest.raises(UsageError, match="not a folder"):
        requests()


def test_dropped_files_are_published_batch_after_batch(instance, lake, drop, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_BUILD__BATCH_FILINGS", "1")
    for number in (1, 2):
        body = submission(f"0000000011-23-00000{number}", (11,), "8-K", MORNING, "Some news.")
        (drop / f"{number}.txt").write_bytes(body)
    dropped, backlog = Ticks(instance, "drop_folder_sensor"), Ticks(instance, "backlog_sensor")
    result = launch(instance, "build", *dropped(), *dropped())
    pages = facts(result, "parse")["pages"]
    assert (pages["dagster/row_count"], pages["rows_per_second"] > 0) == (1, True)
    assert pages["preview"].records[0].data["text"] == "Some news."

    launch(instance, "build", *backlog())
    assert (backlog(), Lake.open(lake).release.counts["filings"]) == ([], 2)


def test_a_run_waits_for_a_command_that_holds_the_lake(lake):
    held = ExitStack()
    held.enter_context(writer_lock(LakeFiles.at(lake)))
    threading.Timer(0.5, held.close).start()
    with dg.build_resources({"build": build_resource}) as resources:
        assert resources.build.plan.files.folder == lake


def test_a_run_whose_process_died_gives_up_the_pool(instance, lake):
    files = LakeFiles.at(lake)
    run = instance.create_run_for_job(
        repository().get_job("build"),
        status=dg.DagsterRunStatus.STARTED,
        tags={LAKE_TAG: files.uri},
    )
    ticks = Ticks(instance, "dead_run_sensor")
    with writer_lock(files):
        ticks()
        ticks()
    ticks()
    assert not instance.get_run_by_id(run.run_id).is_finished
    ticks()
    assert instance.get_run_by_id(run.run_id).is_failure


def alert(instance, result):
    context = dg.build_run_status_sensor_context(
        "failure_sensor",
        result.get_run_failure_event(),
        instance,
        instance.get_run_by_id(result.run_id),
    )
    failure_sensor(context.for_run_failure())


@pytest.mark.parametrize(
    ("faults", "retries", "reason"),
    [
        ([UNDECLARED], 0, "EDGAR refuses this client"),
        ([BROKEN] * 16, 3, "EDGAR gave no sound copy"),
    ],
)
def test_a_failed_night_says_why_once_it_is_final(
    edgar, instance, lake, webhook, monkeypatch, faults, retries, reason
):
    monkeypatch.setenv("FILINGLAKE_EDGAR__CIKS", "[11]")
    monkeypatch.setenv("FILINGLAKE_OPERATIONS__RETRY_SECONDS", "0")
    edgar.fail("index.json", *faults)
    result = night(instance, edgar, MORNING, raise_on_error=False)
    assert sum(event.is_step_up_for_retry for event in result.all_events) == retries
    alert(instance, result)
    assert webhook.alerts == []

    instance.add_run_tags(result.run_id, {"dagster/will_retry": "false"})
    webhook.statuses.append(503)
    alert(instance, result)
    sent = webhook.alerts[-1]
    assert (len(webhook.alerts), sent["job"], sent["steps"]) == (2, "nightly", ["edgar_days"])
    assert sent["reason"].startswith(reason)
    assert reason in sent["text"]
    assert last_runs(LakeFiles.at(lake))[-1].failure == sent["reason"]


def test_a_filing_that_cannot_be_had_is_reported_and_the_night_goes_on(
    edgar, instance, lake, webhook, monkeypatch
):
    monkeypatch.setenv("FILINGLAKE_EDGAR__CIKS", "11")
    bad, good = (edgar.add(11, "8-K", date(2023, 5, 16)) for _ in range(2))
    edgar.fail(bad, *[cut_short] * 8)
    night(instance, edgar, MORNING)
    sense(instance, "gap_sensor")
    (sent,) = webhook.alerts
    assert f"{bad}.txt (it is cut off)" in sent["reason"]
    held = [
        Lake.open(lake).table(name)["filing_id"].to_pylist() for name in ("filings", "quarantine")
    ]
    assert held == [[good], [bad]]

    night(instance, edgar, date(2023, 5, 18))
    sense(instance, "gap_sensor")
    counts = Lake.open(lake).release.counts
    assert (len(webhook.alerts), counts["filings"], counts["quarantined"]) == (1, 2, 0)


def test_any_failure_is_reported_and_the_webhook_stays_secret(instance, webhook):
    @dg.op
    def compare():
        raise dg.Failure("Recall fell for <!channel>.")

    result = dg.job(name="scores")(lambda: (compare(), None)[1]).execute_in_process(
        instance=instance, raise_on_error=False
    )
    webhook.statuses += [404] * 3
    with pytest.raises(FilinglakeError, match="HTTP status 404") as caught:
        alert(instance, result)
    assert "secret-token" not in str(caught.value)
    assert webhook.alerts[0]["reason"] == "Recall fell for <!channel>."
    assert "<!channel>" not in webhook.alerts[0]["text"]
