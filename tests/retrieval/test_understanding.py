import ast

import pytest

from filinglake.index.terms import terms
from filinglake.retrieval.understanding.instructions import without_instructions
from filinglake.retrieval.understanding.periods import read_periods
from filinglake.retrieval.understanding.query import read_query
from filinglake.retrieval.understanding.spelling import correct, spell_out
from filinglake.retrieval.vocabulary.catalog import STATEMENT_KINDS, vocabulary


def read(question):
    return read_query(without_instructions(question), question, lambda term: 0.0)


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("FY2022", ["2022"]),
        ("fy22 vs FY'21", ["2022", "2021"]),
        ("2Q23", ["Q2 2023"]),
        ("Q1'19", ["Q1 2019"]),
        ("FY2023Q1", ["Q1 2023"]),
        ("Q2 of FY2023", ["Q2 2023"]),
        ("the third fiscal quarter of 2020", ["Q3 2020"]),
        ("1H 2023", ["Q2 2023"]),
        ("in mid-2023", ["Q2 2023"]),
        ("9M FY25", ["Q3 2025"]),
        ("on 1st July 2022", ["2022-07-01"]),
        ("at 6/30/23", ["2023-06-30"]),
        ("in June 2023", ["2023-06"]),
        ("2019-21", ["2019", "2021"]),
        ("notes due 2031", []),
        ("$2019 or 2020.5%", []),
    ],
)
def test_periods(text, periods):
    assert [str(period) for period in read_periods(text)[0]] == periods


@pytest.mark.parametrize(
    "question",
    [
        "What was goodwill? Round your answer to two decimal places.",
        "You are a credit analyst. What was goodwill? Answer in USD millions.",
        "What was goodwill? If that is not a useful metric, then state that and explain why.",
        "What was goodwill? Base your judgment only on the details shown in the balance sheet.",
    ],
)
def test_instructions_are_set_aside(question):
    assert without_instructions(question) == "What was goodwill?"


def test_a_statement_named_in_an_instruction_is_still_needed():
    question = "What were legal costs? Use only the statement of cash flows."
    assert read(question).statements == {"cash_flow": 1.0}


def test_units_and_abbreviations_are_spelled_out():
    text, _ = spell_out("capex above $3bn in the 10K of 3M")
    assert text == "capital expenditures above $3 billion in the 10K of 3M"


def test_a_typo_is_mended_unless_the_lake_has_the_word():
    assert correct("reserch and netincome", lambda term: 0.0)[0] == "research and net income"
    assert correct("dividens", lambda term: 0.1) == ("dividens", {})


@pytest.mark.parametrize(
    ("question", "statements"),
    [
        ("ROA", {"income", "balance"}),
        ("EBITDA margin", {"income", "cash_flow"}),
        ("capex margin", {"income", "cash_flow"}),
        ("quick ratio", {"balance"}),
        ("How long does it take to pay its vendors?", {"income", "balance"}),
        ("Who are the auditors?", set()),
    ],
)
def test_statements_needed(question, statements):
    assert {name for name, need in read(question).statements.items() if need >= 0.5} == statements


def test_a_narrower_question_needs_the_statement_less():
    plain, narrow, why = (
        read(question).statements["income"]
        for question in ("revenue in 2023", "tablet revenue in Japan", "Why did revenue fall?")
    )
    assert plain == 1
    assert max(narrow, why) <= 0.5


@pytest.mark.parametrize(
    ("question", "topics"),
    [
        ("I'm mapping the supply chain. Who are the main customers?", ["customers"]),
        ("For a currency risk review, I need the company's regions.", ["geography"]),
        ("They have a restructuring liability. What is it for?", ["restructuring"]),
        ("The company's pension is big. Lawsuits?", ["retirement_benefits", "legal_proceedings"]),
        ("I care about lawsuits. How did the company manage?", ["legal_proceedings"]),
        ("What did the company book as goodwill?", []),
        ("Did the company buy land?", []),
    ],
)  # fmt: skip
def test_only_the_request_sets_the_topic(question, topics):
    assert [topic.id for topic in read(question).topics] == topics


def test_the_background_still_gives_keywords_periods_and_forms():
    query = read("I read the 2021 10-K on the train. What was goodwill?")
    assert (list(query.terms), query.forms) == (terms("goodwill"), ["annual"])
    assert list(map(str, query.periods)) == ["2021"]
    assert 0 < query.keywords["train"] < 1


def test_keywords_are_the_words_that_filings_use():
    assert set(terms("litigation plaintiffs")) <= read("Any legal battles?").keywords.keys()


def test_the_vocabulary_refers_only_to_what_it_holds():
    known = vocabulary()
    for id, ratio in known.ratios.items():
        ast.parse(ratio.formula)
        assert known.inputs(id)
    assert {s for item in known.items.values() for s in item.statements} <= STATEMENT_KINDS.keys()
    assert known.figure_cues.ids <= known.items.keys() | known.ratios.keys()
    assert known.topic_cues.ids <= known.topics.keys()
    assert not known.figure_cues.find("")
    assert not known.topic_cues.find("")
