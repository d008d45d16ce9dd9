"""`eval --answers`."""

import json
from math import isnan

import pytest

from filinglake.evaluation.answer_metrics import lenient_match, strict_match
from filinglake.evaluation.gold_answers import GoldAnswer, load_answers
from filinglake.evaluation.questions import QuestionSet
from tests.answering.endpoint import scripted
from tests.answering.test_generation import draft, playing, settings_for
from tests.lakes import call


@pytest.mark.parametrize(
    ("value", "gold", "score"),
    [
        (1577, "$1577.00", 1), (1590, "$1,577", 1), (1600, "$1,577", 0), (0.0142, "0.01", 1),
        (-3.7, "(3.7)", 1), (3.7, "-3.7", 0), (4.18, "4.2%", 1), (0.042, "4.2%", 0), (None, "5", 0),
    ],
)  # fmt: skip
def test_strict_match(value, gold, score):
    assert strict_match(value, GoldAnswer.of(gold)) == score


def test_lenient_match_takes_any_number_and_neither_applies_to_words():
    assert lenient_match("From 12 to 1,600.", GoldAnswer.of("It was $1,577 million")) == 1
    assert lenient_match("From 12 to 1,700.", GoldAnswer.of("$1,577")) == 0
    assert isnan(lenient_match("12", GoldAnswer.of("Yes")))
    assert isnan(strict_match(2, GoldAnswer.of("Yes, in 2 segments")))


def test_the_answers_of_each_financerag_set(tmp_path):
    rows = [
        {"_id": "a", "program": "ans = 60.94 - 25.14"},
        {"_id": "b", "answer": "", "executed": "1.1197"},
        {"_id": "c", "answer": ["1,568.6", "690.5"]},
        {"_id": "d", "answer": 0},
        {"_id": "e", "program": "ans = exit()"},
    ]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = load_answers("financerag", tmp_path, QuestionSet("set", [], tmp_path / "corpus.jsonl"))
    assert {id: each.value for id, each in found.items()} == {
        "a": 35.8,
        "b": 1.1197,
        "c": None,
        "d": 0,
    }


@pytest.fixture
def suite(tmp_path):
    """One answer is right, one is wrong, one is declined and one is in words."""
    asked = [
        ("What was Quillhaven's revenue in 2024?", "$2871.00", 6),
        ("What was Quillhaven's net income in 2024?", "$500", 0),
        ("What were Quillhaven's deposits in 2024?", "12", 6),
        ("What drove Quillhaven's revenue growth in 2024?", "New projects in Europe", 4),
    ]
    rows = (
        {"financebench_id": number, "question": question, "answer": answer}
        | {"doc_name": "quillhaven_2024_10k", "evidence": [{"evidence_page_num": page}]}
        for number, (question, answer, page) in enumerate(asked)
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "financebench_open_source.jsonl").write_text(
        "\n".join(map(json.dumps, rows))
    )
    return tmp_path


def test_answers_are_scored_and_logged(suite, own_lake):
    from mlflow import MlflowClient

    printed = call("eval", "financebench", suite, "--answers", "--lake", own_lake, "--json").json
    (run,) = printed["runs"]
    means = {name: each["mean"] for name, each in run["metrics"].items()}
    assert means["numeric_strict"] == pytest.approx(1 / 3)
    assert (means["right_when_valued"], means["abstention_rate"]) == (0.5, 0.25)
    assert means["cites_gold_page"] == 0.5
    assert means["evidence_precision/0.7"] > means["evidence_precision/0.0"]
    assert "judge" not in means
    assert not (own_lake / "audit").exists()

    client = MlflowClient(printed["tracking"])
    assert client.get_run(run["run_id"]).data.metrics["right_when_valued"] == 0.5
    curve = client.get_metric_history(run["run_id"], "evidence_precision")
    assert {0: means["evidence_precision/0.0"]}.items() <= {m.step: m.value for m in curve}.items()


def test_a_language_model_judges(suite, lexical_lake):
    answering = playing(draft(found=False), "nothing")

    def script(request):
        if request.schema != "Verdict":
            return answering(request)
        return {"correct": "2871" in request.data["reference"]}

    with scripted(script) as server:
        flags = [f"--set={name}={value}" for name, value in settings_for(server.url).items()]
        flags += ["--answers", "--no-log", "--set=answering.candidates=2"]
        out = call("eval", "financebench", suite, "--lake", lexical_lake, *flags).out
    assert ["judge", "0.250", "of", "4"] in [line.split() for line in out.splitlines()]


@pytest.mark.slow
def test_financebench_metrics_on_real_filings(real_data, tmp_path):
    """Filings with negative costs, a minority, a year that ends in May, and split depreciation."""
    data = real_data / "financebench"
    names = ["BOEING_2018_10K", "CORNING_2020_10K", "GENERALMILLS_2019_10K", "PEPSICO_2022_10K"]
    files = [data / "pdfs" / f"{name}.pdf" for name in names]
    assert call("build", *files, "--lake", tmp_path, "--profile=lexical").status == 0
    called = call(
        "eval", "financebench", data, "--answers", "--no-log", "--lake", tmp_path, "--json"
    )
    strict = called.json["runs"][0]["by_type"]["metrics-generated"]["numeric_strict"]
    assert (strict["mean"], strict["questions"]) == (1, 5)
