"""Answers with a language model. A script plays the model, but for the last test."""

import json
import os
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake import Lake
from filinglake.answering.conversation import Conversation
from filinglake.answering.generation.checking import Draft, check
from filinglake.answering.generation.packing import LEAST_ROOM, as_source, pack
from filinglake.answering.generation.writing import write_answer
from filinglake.answering.questions.presentation import Presentation
from filinglake.answering.results import Citation, Evidence
from filinglake.models.language import as_data, tokens_in
from filinglake.settings.language import LanguageSettings
from tests.answering.endpoint import Raw, completion, scripted
from tests.answering.small_model import serving
from tests.lakes import call

TABLE = (
    "Sales\n(In millions)\n\n| | 2024 | 2023 |\n| --- | --- | --- |\n| Sales | $1,577 | $1,373 |"
)


def evidence(text, filing="a", page=1, utility=1.0):
    kind = "table" if "| ---" in text else "text"
    citation = Citation(filing, 1, f"{filing}.pdf", page, "Acme", "10-K", 2024, "FY")
    return Evidence(citation, None, kind, text, utility)


def draft(answer="", expression=None, unit=None, citations=(1,), found=True, confidence=8):
    fields = dict(answer=answer, expression=expression, unit=unit, citations=list(citations))  # noqa: C408
    return fields | {"found": found, "confidence": confidence}


def checked(*given, **named):
    return check(Draft(**draft(*given, **named)), [evidence(TABLE)], "Did 2024 sales reach 1,600?")


def test_the_calculator_does_the_arithmetic():
    result = checked("Sales grew 14.9% in 2024.", "(1,577 - 1,373) / 1,373 * 100", "percent")
    assert result.result.value == pytest.approx(204 / 1373)
    assert (result.text, result.withheld) == ("Sales grew 14.9% in 2024.", [])


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("They were $1,577 million.", "They were $1,577 million."),
        ("They were about $1.6 billion.", "They were about $1.6 billion."),
        ("They were $1,577 billion.", "They were $[withheld]."),
        ("They reached 1,600 in Q4 [7].", "They reached [withheld] in Q4 ."),
        ("They grew 15%.", "They grew [withheld]%."),
    ],
)
def test_a_number_that_the_evidence_lacks_is_withheld(text, kept):
    assert checked(text).text == kept


@pytest.mark.parametrize(
    ("expression", "unit", "reason"),
    [
        ("1578 - 1373", "millions", "1578 is not in the cited evidence"),
        ("12 * 100", None, "no figure of the cited evidence"),
        ("1577", "billions", "does not print its figures in billions"),
        ("__import__('os').getpid()", None, "only numbers"),
        ("1577 / (1373 - 1373)", None, "is zero"),
        ("1577 ^ 1373", None, "no meaningful value"),
    ],
)
def test_a_calculation_that_the_evidence_lacks_is_withheld(expression, unit, reason):
    result = checked("So.", expression, unit)
    assert result.result is None
    assert reason in result.withheld[0]


def test_a_citation_of_no_source_is_withheld():
    assert len(checked("Yes.", citations=[1, 9]).evidence) == 1
    assert checked("Yes.", citations=[9]).evidence == []


_LINES = st.lists(st.text('ab 1."売', min_size=1, max_size=900), min_size=1, max_size=6)


@given(st.lists(st.tuples(_LINES, st.sampled_from("xyz")), min_size=1, max_size=6))
def test_every_part_fits_and_no_text_is_lost(texts):
    given_ = [evidence("\n".join(lines), filing) for lines, filing in texts]
    parts = pack(given_, LEAST_ROOM)
    for part in parts:
        sources = [as_source(number, each) for number, each in enumerate(part, 1)]
        assert tokens_in(as_data(sources)) <= LEAST_ROOM + 1
    packed = "".join(each.text for part in parts for each in part)
    assert sorted(packed) == sorted("".join(each.text for each in given_))


def test_parts_keep_a_filing_together_and_lead_with_the_most_useful():
    text = "word " * 60
    given_ = [
        evidence(text, *where)
        for where in [("a", 1, 0.6), ("b", 1, 0.9), ("a", 2, 0.8), ("b", 2, 0.5)]
    ]
    pages = [[(e.citation.filing_id, e.citation.page) for e in part] for part in pack(given_, 320)]
    assert pages == [[("b", 1), ("b", 2)], [("a", 2), ("a", 1)]]


def test_a_long_table_is_cut_between_rows_under_its_heading():
    table = TABLE + "\n| Other sales | 1,000 | 2,000 |" * 60
    pieces = [each.text for part in pack([evidence(table)], 400) for each in part]
    assert len(pieces) > 1
    assert all(piece.startswith(TABLE.rpartition("\n")[0]) for piece in pieces)
    assert sum(piece.count("| Other sales | 1,000 | 2,000 |") for piece in pieces) == 60


def merged(*drafts):
    """Each draft answers a part of its own, which prints the figure that the draft uses."""
    parts = [
        evidence(f"Sales were ${100 + n} million. " + "word " * 400, f"f{n}")
        for n in range(len(drafts))
    ]

    def script(request):
        (source,) = request.data["sources"]
        return drafts[int(source["text"][14])]

    with scripted(script) as server:
        settings = LanguageSettings(url=server.url, model="m", context_tokens=2200, cache=False)
        return write_answer(
            Conversation(settings), {"question": "Sales?"}, parts, Presentation(1e9)
        )


def test_a_part_with_an_answer_beats_a_surer_one_without():
    answer = merged(
        draft(found=False, confidence=10), draft("So.", "101", "millions", confidence=2)
    )
    assert (answer.value, answer.unit, answer.conflicts) == (0.101, "billions", [])
    assert [each.document for each in answer.citations] == ["f1.pdf"]
    assert "read in 2 parts" in answer.notes[-1]


def test_the_surer_part_wins_and_the_conflict_is_shown():
    answer = merged(draft("A.", "100", "millions", confidence=4), draft("B.", "101", "millions"))
    assert (answer.answer, answer.value) == ("B.", 0.101)
    assert answer.conflicts == ["Another part of the evidence gives 100 millions (f0.pdf, page 1)."]


def test_with_no_answer_in_any_part_it_abstains():
    answer = merged(draft(found=False), draft("So.", "999", "millions"))
    assert (answer.abstained, answer.value, answer.citations) == (True, None, [])
    assert "999 is not in the cited evidence" in answer.notes[0]


def playing(written, about):
    """A model that finds use in passages with the words `about`, and then writes `written`."""

    def script(request):
        if request.schema == "Draft":
            return written
        is_about = about in request.data["passage"]
        if request.schema == "Screening":
            return {"relevant": is_about, "supporting": True}
        return {"utility": 9 if "2024" in request.data["passage"] else 2}

    return script


def settings_for(url):
    return {"language.url": url, "language.model": "large", "language.cache": False}


@contextmanager
def with_model(lake, script):
    with scripted(script) as server:
        settings = settings_for(server.url) | {"language.light_model": "light"}
        yield Lake.open(lake.files.uri, settings=settings), server


def test_each_role_is_the_models_and_a_replay_needs_no_server(recording):
    written = draft("It had about 7,650 employees.", "7650", "ones")
    with with_model(recording, playing(written, "employees")) as (lake, server):
        answer = lake.ask("How many people does Quillhaven employ?", statement="Wages | 12")
    assert (answer.method, answer.value) == ("language model", 7650)
    assert [each.document for each in answer.citations] == ["quillhaven_2024_10k.pdf"]
    roles = {(request.schema, request.body["model"]) for request in server.requests}
    assert roles == {("Screening", "light"), ("Rating", "large"), ("Draft", "large")}
    assert all(request.data["statement"] == "Wages | 12" for request in server.requests)
    assert {"company", "page", "section"} <= server.requests[0].data["source"].keys()
    assert len(server.requests[-1].data["sources"]) == 1

    replayed = recording.replay(answer.id)
    assert (replayed.reproduced, replayed.value) == (True, 7650)
    assert server.url not in str(recording.table("audit").to_pylist())


@pytest.mark.parametrize(
    ("written", "method", "conflicts"),
    [
        (draft("It was $2,871 million.", "2871", "millions"), "language model", 0),
        (draft("It was $2,486 million.", "2486", "millions"), "calculator", 1),
        (draft("It was $9 billion.", "9000", "millions"), "calculator", 0),
    ],
)
def test_cells_outrank_the_model_and_the_answer_says_so(recording, written, method, conflicts):
    with with_model(recording, playing(written, "nothing")) as (lake, _):
        answer = lake.ask("What was Quillhaven's revenue in 2024?")
    assert (answer.value, answer.method, len(answer.conflicts)) == (2871, method, conflicts)
    assert answer.inputs[0].text.endswith("2,871")
    assert method == "language model" or answer.conflicts or "calculator's" in answer.notes[-1]


@pytest.mark.parametrize(
    ("reply", "message"), [(Raw(500), "answered 500"), (completion("Sure!"), "not the JSON")]
)
def test_a_fault_is_an_error_even_where_rules_could_answer(lexical_lake, reply, message):
    with scripted(lambda request: reply) as server:
        settings = settings_for(server.url) | {"language.retries": 0}
        flags = [f"--set={name}={value}" for name, value in settings.items()]
        called = call("ask", "Quillhaven revenue 2024", "--lake", lexical_lake, "--json", *flags)
    assert (called.status, called.out) == (1, "")
    assert message in called.err


@pytest.mark.slow
def test_a_real_server(recording, tmp_path):
    """A model this small proves the protocol: every reply fits its schema. It proves no quality."""
    program = os.environ.get("FILINGLAKE_TEST_LLAMA_SERVER")
    if not program:
        pytest.skip("FILINGLAKE_TEST_LLAMA_SERVER is not set; see `infra/services.sh start llama`")
    with serving(program, tmp_path) as url:
        small = {
            "language.context_tokens": 4096,
            "answering.candidates": 1,
            "answering.threshold": 0,
        }
        lake = Lake.open(recording.files.uri, settings=settings_for(url) | small)
        answer = lake.ask("What was Quillhaven's revenue in 2024?")
    assert answer.value == 2871
    (calls,) = [row["calls"] for row in lake.table("audit").to_pylist() if row["id"] == answer.id]
    replies = [each["reply"] for each in json.loads(calls)]
    assert replies[0].keys() == {"relevant", "supporting"}
    assert Draft(**replies[-1]).answer
    assert recording.replay(answer.id).reproduced
