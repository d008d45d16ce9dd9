"""The audit table, replays, the command and the job."""

import json
import subprocess
import sys

import pytest

from filinglake import Lake
from filinglake.answering.audit import Audit
from filinglake.errors import UsageError
from filinglake.storage.lock import writer_lock
from tests.lakes import call

REVENUE = "What was Quillhaven's revenue in 2024?"


def row_of(lake, answer):
    (row,) = [row for row in lake.table("audit").to_pylist() if row["id"] == answer.id]
    return row


def test_candidates_decisions_and_scores_are_stored(recording):
    answer = recording.ask("What drove Quillhaven's revenue in 2024?")
    row = row_of(recording, answer)
    assert (row["release"], row["method"]) == (answer.release, "extracts")
    assert json.loads(row["answer"]) == answer.to_dict()
    best = max(row["candidates"], key=lambda each: each["utility"] or 0)
    assert (best["page"], best["relevant"], best["supporting"]) == (
        answer.citations[0].page,
        True,
        True,
    )
    assert {"coverage", "figures", "boilerplate"} <= json.loads(best["signals"]).keys()
    assert not all(each["relevant"] for each in row["candidates"])


def test_follow_ups_go_by_id(recording):
    first = recording.ask("What was revenue?", company="Quillhaven", year=2024)
    second = recording.ask("and the year before?", after=first.id)
    third = recording.ask("what about net income?", after=second.id)
    assert [each.value for each in (first, second, third)] == [2871, 2486, 315]
    assert recording.replay(third.id).reproduced


@pytest.mark.parametrize("id", ["20240101-0123456789ab", "' OR 1=1 --", ""])
def test_an_unknown_id(recording, demo, id):
    for lake in (recording, demo):
        with pytest.raises(UsageError, match="has no answer"):
            lake.replay(id)


def test_a_replay_reads_its_own_release_and_settings(own_lake):
    answer = Lake.open(own_lake).ask(REVENUE)
    words = Lake.open(own_lake, settings={"answering.extracts": 1}).ask(
        "What drove Quillhaven's revenue?"
    )
    assert call("remove", "quillhaven_2024_10k.pdf", "--lake", own_lake).status == 0
    lake = Lake.open(own_lake)
    assert lake.ask(REVENUE).abstained
    replayed = lake.replay(answer.id)
    assert (replayed.reproduced, replayed.value, replayed.release) == (True, 2871, answer.release)
    assert lake.replay(words.id).reproduced

    assert call("maintain", "--lake", own_lake, "--set=build.keep_releases=1").status == 0
    stored = Lake.open(own_lake).replay(answer.id)
    assert (stored.reproduced, stored.inputs) == (None, answer.inputs)
    assert "has been deleted" in stored.notes[-1]


def test_a_replay_that_differs_says_so(recording, monkeypatch):
    answer = recording.ask(REVENUE)
    monkeypatch.setattr("filinglake.answering.figures.showing.rounded", lambda *_: 1.0)
    called = call("ask", "--replay", answer.id, "--lake", recording.files.uri, "--json")
    assert (called.status, called.json["reproduced"]) == (1, False)
    assert "2,871" in called.json["conflicts"][0]


_APPEND = """
import sys
from filinglake.answering.audit import Audit, Trail
from filinglake.answering.results import Answer, Inquiry
from filinglake.storage.files import LakeFiles
print(flush=True), input()
for _ in range(5):
    answer = Answer()
    Audit(LakeFiles.at(sys.argv[1])).add(Inquiry("q"), {}, answer, Trail())
    print(answer.id or answer.notes)
"""


def test_processes_record_at_once_without_the_lock_and_change_no_release(own_lake):
    lake = Lake.open(own_lake)
    before = lake.release
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with writer_lock(lake.files):
        others = [
            subprocess.Popen([sys.executable, "-c", _APPEND, own_lake], **pipes) for _ in range(3)
        ]
        for other in others:
            other.stdout.readline()
        for other in others:
            print(file=other.stdin, flush=True)
        ids = [lake.ask(REVENUE).id] + [
            id for other in others for id in other.communicate()[0].splitlines()
        ]
    assert sorted(lake.table("audit", ["id"])["id"].to_pylist()) == sorted(ids)
    assert Audit(lake.files).compact() == 15
    assert lake.replay(ids[0]).reproduced
    assert Lake.open(own_lake).release == before


def test_a_lake_that_cannot_be_written_to_answers_and_says_so(own_lake):
    (own_lake / "audit").touch()  # Permissions would not stop root.
    called = call("ask", REVENUE, "--lake", own_lake)
    assert called.status == 0
    assert "2,871 million USD" in called.out
    assert "was not recorded" in called.err


def test_the_command_prints_the_fixed_fields(recording):
    printed = call("ask", f"{REVENUE} In billions.", "--lake", recording.files.uri, "--json").json
    fixed = {name: printed[name] for name in ("release", "abstained", "value", "unit", "formula")}
    assert fixed == {
        "release": 1, "abstained": False, "value": 2.871, "unit": "USD billions",
        "formula": "revenue (FY2024)",
    }  # fmt: skip
    assert {"filing_id", "sequence", "document", "page"} <= printed["citations"][0].keys()


def test_the_command_shows_each_cell(recording):
    out = call("ask", "Quillhaven net margin 2024", "--lake", recording.files.uri).out
    assert "= 401 / 2,871" in out
    assert "401 in millions" in out
    assert "quillhaven_2024_10k.pdf, page" in out


@pytest.mark.parametrize(
    ("content", "status"),
    [("Sales,12".encode("utf-16"), 0), (b"%PDF-1.7", 2), (b"x" * 100_000, 2), (None, 2)],
    ids=["utf-16", "pdf", "long", "missing"],
)
def test_a_statement_file(recording, tmp_path, content, status):
    path = tmp_path / "statement.csv"
    if content:
        path.write_bytes(content)
    called = call("ask", REVENUE, "--statement", path, "--lake", recording.files.uri)
    assert called.status == status, called.err
    assert not status or "statement" in called.err


@pytest.fixture
def queries(tmp_path):
    texts = {"a": REVENUE, "b": "What was Starbucks's revenue in 2024?", "c": "?"}
    path = tmp_path / "queries.jsonl"
    path.write_text("".join(f"{json.dumps({'_id': id, 'text': t})}\n" for id, t in texts.items()))
    return path


def summary(lines):
    return [(each["_id"], each.get("value"), "error" in each) for each in map(json.loads, lines)]


EXPECTED = [("a", 2871, False), ("b", None, False), ("c", None, True)]


def test_queries(recording, queries):
    called = call("ask", "--queries", queries, "--lake", recording.files.uri)
    assert (called.status, summary(called.out.splitlines())) == (2, EXPECTED)


def test_the_job_keeps_its_answers_even_if_one_query_is_refused(recording, queries, monkeypatch):
    from jobs.answering import answering_job

    monkeypatch.setenv("FILINGLAKE_LAKE", recording.files.uri)
    config = {"ops": {"answer_queries": {"config": {"queries": str(queries)}}}}
    result = answering_job.execute_in_process(config, raise_on_error=False)
    written = recording.files.read(f"answers/{result.run_id}.jsonl").decode()
    assert (result.success, summary(written.splitlines())) == (False, EXPECTED)
    queries.write_text(queries.read_text().splitlines()[0])
    assert answering_job.execute_in_process(config).success


def test_asking_loads_no_heavy_library(own_lake):
    code = (
        "import sys; from filinglake_app.cli import main; main(sys.argv[1:]);"
        "print({'dagster', 'mlflow', 'pyspark', 'torch', 'httpx', 'pandas'} & set(sys.modules))"
    )
    command = ["-c", code, "ask", REVENUE, "--lake", own_lake]
    out = subprocess.run([sys.executable, *command], capture_output=True, text=True).stdout
    assert "2,871" in out
    assert out.endswith("set()\n")


@pytest.mark.slow
def test_a_lake_in_object_storage(s3_lake):
    from filinglake.answering.audit import Trail
    from filinglake.answering.results import Answer, Inquiry

    audit, answer = Audit(s3_lake), Answer("So.")
    audit.add(Inquiry("Why?"), {}, answer, Trail())
    assert audit.get(answer.id).inquiry.question == "Why?"
