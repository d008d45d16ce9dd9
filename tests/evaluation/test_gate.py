import json

import dagster as dg
import pytest

from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.lake import Lake
from filinglake.settings.root import Choices
from jobs.evaluation import evaluation_job, evaluation_schedule
from tests.lakes import call

# Keyword search with no fusion after it finds no page at all.
BLIND = (
    '--set=retrieval.strategies={"blind": [{"stage": "keyword"}]}',
    "--set=retrieval.strategy=blind",
)


@pytest.fixture
def lake(tracked_lake, demo_folder, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_LAKE", str(tracked_lake))
    monkeypatch.setenv("FILINGLAKE_EVALUATION__QUESTIONS", str(demo_folder))
    return tracked_lake


@pytest.fixture
def decoys(tmp_path, demo_folder):
    """Passages that repeat each question, and so crowd out its answer in a keyword search."""
    rows = [
        {"_id": f"{one.id}-{copy}", "text": f"{one.text} {copy}"}
        for one in load_financebench(demo_folder).questions
        for copy in range(5)
    ]
    path = tmp_path / "corpus.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_worse_candidate_is_promoted_only_by_force(lake):
    assert call("build", "--candidate=blind", *BLIND).status == 0
    refused = call("promote", "blind")
    assert refused.status == 1
    assert "blind was not promoted" in refused.err
    assert "to 0.000" in refused.err
    assert Lake.open(lake).release.number == 1

    assert call("promote", "blind", "--force").status == 0
    assert Lake.open(lake).settings.retrieval.strategy == "blind"


def test_new_filings_are_not_held_back_and_their_drop_is_reported_once(lake, decoys, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_RETRIEVAL__STRATEGY", "bm25")

    def scheduled():
        result = evaluation_job.execute_in_process(raise_on_error=False)
        failures = result.get_step_failure_events()
        return [event.event_specific_data.error.message for event in failures]

    assert scheduled() == []
    assert call("build", decoys, "--candidate=more").status == 0
    promoted = call("promote", "more")
    assert promoted.status == 0, promoted.err
    assert "passed the gate" in promoted.err

    (alert,) = scheduled()
    assert "its filings have changed (5 then, 55 now)" in alert
    assert "to 0.000" in alert
    assert Lake.open(lake).release.counts["filings"] == 55
    assert scheduled() == []


def test_the_schedule_waits_for_questions(lake, monkeypatch):
    schedule = evaluation_schedule(Choices.gather().over())
    assert isinstance(schedule(dg.build_schedule_context()), dg.RunRequest)
    monkeypatch.delenv("FILINGLAKE_EVALUATION__QUESTIONS")
    assert "evaluation.questions" in schedule(dg.build_schedule_context()).skip_message
