from concurrent.futures import ThreadPoolExecutor

import pytest

from filinglake import Lake
from filinglake.evaluation.suites.marks import load_marks
from filinglake.evaluation.suites.own import load_questions
from filinglake.index.interface import PageKey
from filinglake.storage.marks import Marks
from filinglake.training.examples import make_examples
from filinglake.training.running import _labelled
from tests.lakes import call

CAPEX = "What was Quillhaven's capital expenditure in FY2024?"


@pytest.fixture
def client(client_of, own_lake):
    with client_of(own_lake) as client:
        yield client


def mark(client, filing_id, page, verdict, q=CAPEX, **filters):
    body = {"q": q, "filing_id": filing_id, "sequence": 1, "page": page, "verdict": verdict}
    return client.put("/marks", json=body | filters)


def verdicts(client, q=CAPEX):
    return {each["page"]: each["verdict"] for each in client.get("/marks", params={"q": q}).json()}


def test_the_last_word_stands_and_can_be_taken_back(client, ids):
    filing = ids["quillhaven_2024_10k.pdf"]
    mark(client, filing, 9, "wrong")
    mark(client, filing, 9, "right", q=f" {CAPEX.upper()}\n")
    mark(client, filing, 2, "wrong")
    assert verdicts(client) == {9: "right", 2: "wrong"}
    assert [mark(client, filing, 2, None).status_code for _ in range(2)] == [204, 204]
    assert verdicts(client) == {9: "right"}
    assert verdicts(client, "another question") == {}
    assert mark(client, filing, 99, "right").status_code == 404
    assert mark(client, filing, 9, "right", q="?").status_code == 422


def test_eval_scores_the_marks_and_their_export_alike(client, own_lake, ids, tmp_path):
    assert "serve" in call("eval", "marks", "--lake", own_lake, "--no-log").err
    mark(
        client,
        ids["quillhaven_2024_10k.pdf"],
        9,
        "right",
        q="capex",
        company="Quillhaven",
        year=2024,
    )
    mark(client, ids["quillhaven_2023_10k.pdf"], 1, "wrong", q="only ruled out")
    export = tmp_path / "marks.jsonl"
    export.write_bytes(client.get("/marks/questions").content)
    stored = load_marks(Lake.open(own_lake).files).questions
    assert [each.text for each in stored] == ["capex (Quillhaven, FY2024)"]
    assert load_questions(export).questions[0].evidence == stored[0].evidence
    options = ("--lake", own_lake, "--no-log", "--quick", "--misses", "--json")
    scored = call("eval", "marks", *options).json
    assert scored["runs"][0]["questions"] == 1
    assert scored["misses"] == []


def test_a_wrong_page_is_the_first_negative_in_training(client, own_lake, ids):
    assert "serve" in call("train", "--marks", "--lake", own_lake).err
    right, wrong = ids["quillhaven_2024_10k.pdf"], ids["quillhaven_2023_10k.pdf"]
    mark(client, right, 9, "right")
    mark(client, wrong, 9, "wrong")
    lake = Lake.open(own_lake)
    (pairing,), _ = _labelled(lake, [load_marks(lake.files)])
    (example,) = make_examples(lake.snapshot().searcher.tools, pairing, 3, None)
    assert example.positive.page == PageKey(right, 1, 9)
    assert example.negatives[0].page == PageKey(wrong, 1, 9)


def test_two_processes_mark_at_once_and_lose_nothing(api, client_of, served_lake, ids):
    filing, question = ids["quillhaven_2024_10k.pdf"], "Marked from both sides"

    def mark_all(client, pages):
        # Both also write page 1, again and again, while the other reads it.
        for page in pages:
            assert mark(client, filing, page, "right", q=question).status_code == 204
            assert mark(client, filing, 1, "wrong", q=question).status_code == 204
            assert verdicts(client, question)[1] == "wrong"

    with client_of(served_lake) as here, ThreadPoolExecutor() as pool:
        list(pool.map(mark_all, [api, here], [range(2, 7), range(7, 12)]))
    assert verdicts(api, question) == {1: "wrong"} | dict.fromkeys(range(2, 12), "right")


def test_a_mark_that_cannot_be_saved_says_so(client, own_lake, ids):
    (own_lake / "marks").write_text("in the way")
    reply = mark(client, ids["quillhaven_2024_10k.pdf"], 9, "right")
    assert reply.status_code == 409
    assert "not saved" in reply.json()["detail"]


@pytest.mark.slow
def test_marks_are_kept_in_object_storage(s3_lake, client, own_lake, ids):
    mark(client, ids["quillhaven_2024_10k.pdf"], 9, "right")
    (made,) = Marks(Lake.open(own_lake).files).read()
    marks = Marks(s3_lake)
    marks.put(made)
    assert marks.read(CAPEX) == marks.read() == [made]
    marks.remove(CAPEX, made.filing_id, 1, 9)
    assert marks.read() == []
