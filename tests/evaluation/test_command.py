import json
import shutil
from pathlib import Path

import mlflow
import pytest
from mlflow import MlflowClient

from filinglake.evaluation.conditions import combinations
from filinglake.evaluation.run_contents import run_name
from filinglake.evaluation.running import evaluate
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.lake import Lake
from tests.lakes import call

TAX = {"question": "Quillhaven effective tax rate in 2024", "document": "quillhaven_2024_10k"}


def questions_of(client, run_id):
    table = json.loads(Path(client.download_artifacts(run_id, "questions.json")).read_text())
    return [dict(zip(table["columns"], row, strict=True)) for row in table["data"]]


def test_each_strategy_is_a_run_with_all_that_describes_it(tracked_lake, demo_folder):
    options = ("--strategy=bm25", "--strategy=default", "--oracles", "--json")
    report = call("eval", "financebench", demo_folder, "--lake", tracked_lake, *options).json
    client = MlflowClient(report["tracking"])
    baseline, run = (client.get_run(each["run_id"]) for each in report["runs"])
    figures = run.data.metrics

    assert figures["page_recall_at_5"] == report["runs"][1]["metrics"]["page_recall_at_5"]["mean"]
    assert figures["gold_pages/page_recall_at_5"] == 1
    assert 0 < figures["uncollapsed/page_recall_at_5"] <= figures["page_recall_at_5"]
    assert 0 < figures["bleu_at_5"] < figures["rouge_l_at_5"] < 1
    assert figures["against_baseline/mrr_change"] == pytest.approx(
        figures["mrr"] - baseline.data.metrics["mrr"]
    )
    assert run.info.run_name == "default, release 1: financebench"
    assert run.data.tags["baseline_run"] == baseline.info.run_id
    paired = f"`mrr`: {baseline.data.metrics['mrr']:.3f} to **{figures['mrr']:.3f}**"
    assert paired in run.data.tags["mlflow.note.content"]
    own = {name for name in figures if not name.startswith("against_baseline/")}
    assert own == baseline.data.metrics.keys()
    assert (run.data.params["strategy"], run.data.params["release"]) == ("default", "1")
    fingerprint = load_financebench(demo_folder).fingerprint
    assert run.data.params["fingerprint.questions"] == fingerprint
    assert [each.dataset.digest for each in run.inputs.dataset_inputs] == [fingerprint]

    artifacts = Path(run.info.artifact_uri.removeprefix("file://"))
    assert artifacts.is_relative_to(tracked_lake)
    ours, theirs = (questions_of(client, each.info.run_id) for each in (run, baseline))
    assert len(ours) == 10
    assert [row["baseline_gold_rank"] for row in ours] == [row["gold_rank"] for row in theirs]
    assert {path.stem for path in artifacts.glob("plots/*.png")} == {"recall", "misses", "stages"}
    mlflow.set_tracking_uri(report["tracking"])
    try:
        traces = client.search_traces(locations=[run.info.experiment_id], run_id=run.info.run_id)
    finally:
        mlflow.set_tracking_uri(None)
    assert len(traces) == 10
    assert {"search", "route", "light"} <= {span.name for span in traces[0].data.spans}


def test_a_moved_lake_keeps_its_runs(tracked_lake, demo_folder, tmp_path):
    options = ("eval", "financebench", demo_folder, "--quick", "--json", "--lake")
    (before,) = call(*options, tracked_lake).json["runs"]
    moved = tracked_lake.rename(tmp_path / "lâke of 100%25?")
    report = call(*options, moved).json
    client = MlflowClient(report["tracking"])
    old, new = (client.get_run(run["run_id"]).info for run in (before, *report["runs"]))
    assert old.experiment_id == new.experiment_id
    assert len(questions_of(client, old.run_id)) == 10
    assert not tracked_lake.exists()


@pytest.mark.parametrize(
    ("release", "name"),
    [("e5", "e5, bm25, e5-small-v2, release 2: mine"), ("2", "release 2, bm25, e5-small-v2: mine")],
)
def test_a_run_is_named_for_its_release_and_encoder(release, name):
    _, condition = combinations(["bm25"], ["live", release])
    provenance = {"release": 2, "encoder.model": "intfloat/e5-small-v2"}
    assert run_name("mine", condition.name, provenance) == name


def test_a_search_is_given_the_question_and_nothing_else(lexical_lake, demo_folder):
    lake, questions = Lake.open(lexical_lake), load_financebench(demo_folder)
    (result,) = evaluate(lake, questions)
    for question in questions.questions:
        assert result.asked[question.id].found.hits == lake.search(question.text, 20).hits


def test_own_questions_are_broken_down_and_their_misses_listed(lexical_lake, write_jsonl):
    path = write_jsonl(
        "own.jsonl",
        [
            TAX | {"id": "right", "page": 10, "Desk": "tax"},
            TAX | {"id": "wrong", "document": "glimmerfield_2024_10k", "page": 1, "Desk": "solar"},
            TAX | {"id": "absent", "document": "other.pdf", "page": 1},
        ],
    )
    options = ("--lake", lexical_lake, "--no-log", "--quick", "--by=Desk", "--misses")
    called = call("eval", "questions", path, *options, "--json")
    (run,) = called.json["runs"]
    assert run["metrics"]["page_recall_at_5"]["mean"] == 0.5
    assert run["unscored"] == {"absent": "the lake lacks other.pdf"}
    assert "1 question could not be scored" in called.err
    desks = [row for row in run["breakdowns"] if row["by"] == "desk"]
    assert {row["group"]: row["page_recall_at_5"] for row in desks} == {"solar": 0, "tax": 1}
    assert [(row["id"], row["miss"]) for row in called.json["misses"]] == [("wrong", "document")]
    assert "wrong (default): wrong document" in call("eval", "questions", path, *options).out


def test_a_conditions_file_gives_a_markdown_table(lexical_lake, demo_folder, tmp_path):
    path = tmp_path / "conditions.toml"
    path.write_text(
        '[[condition]]\nname = "All"\n'
        '[[condition]]\nname = "No routing"\nretrieval.skip = ["route"]\n'
    )
    options = ("--lake", lexical_lake, "--no-log", "--quick", "--markdown")
    lines = call("eval", "financebench", demo_folder, "--conditions", path, *options).out
    assert [line.split(" | ")[0] for line in lines.splitlines()] == [
        "| Condition",
        "| ---",
        "| All",
        "| No routing",
    ]


def test_each_beir_set_is_searched_in_a_lake_of_its_own(tmp_path, write_jsonl, empty_mlflow):
    # The second set's label names the passage that shares the query's id, not its words.
    for name, right in (("first", "q1"), ("second", "q2")):
        passages = {"q1": "Goodwill was impaired.", "q2": "Leases of warehouses."}
        corpus = [{"_id": id_, "text": f"{text} {name}"} for id_, text in passages.items()]
        write_jsonl(f"sets/{name}/corpus.jsonl", corpus)
        write_jsonl(f"sets/{name}/queries.jsonl", [{"_id": "q2", "text": "goodwill impairment"}])
        (tmp_path / f"sets/{name}/qrels.tsv").write_text(f"query\tcorpus\tscore\nq2\t{right}\t1\n")
    shutil.copytree(empty_mlflow, tmp_path / "lake/mlflow")
    options = ("--lake", tmp_path / "lake", "--profile=lexical", "--quick", "--json")
    runs = call("eval", "financerag", tmp_path / "sets", *options).json["runs"]
    assert {run["suite"]: run["metrics"]["ndcg_at_20"]["mean"] for run in runs} == {
        "financerag/first": 1,
        "financerag/second": 0,
        "financerag": 0.5,
    }
    assert all(run["run_id"] for run in runs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--strategy=magic"], "There is no strategy 'magic'"),
        (["--release=9"], "There is no release or candidate '9'"),
        (["--by=colour"], "The questions have no 'colour'"),
        (["--only=FinQA"], "--only picks among FinanceRAG's sets"),
        (["--conditions=absent.toml"], "Cannot read the conditions file"),
    ],
)
def test_a_wrong_call_names_its_cause(lexical_lake, demo_folder, options, message):
    called = call("eval", "financebench", demo_folder, "--lake", lexical_lake, "--no-log", *options)
    assert (called.status, called.out) == (2, "")
    assert message in called.err


def test_a_missing_lake_is_not_made(tmp_path, write_jsonl):
    called = call("eval", "questions", write_jsonl("q.jsonl", [TAX]), "--lake", tmp_path / "none")
    assert "There is no lake" in called.err
    assert not (tmp_path / "none").exists()


def test_an_unusable_tracking_address_is_not_repeated(lexical_lake, demo_folder):
    setting = "--set=evaluation.tracking_uri=nonsense://user:hunter2@127.0.0.1/runs"
    called = call("eval", "financebench", demo_folder, "--lake", lexical_lake, setting)
    assert called.status == 1
    assert "evaluation.tracking_uri" in called.err
    assert "hunter2" not in called.err
