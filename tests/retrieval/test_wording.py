import math

import pytest

from filinglake.index.interface import IndexedChunk, IndexedPage, PageKey
from filinglake.index.terms import terms
from filinglake.lake import Lake
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.stages.wording import WEIGHTS, Asked

QUESTION = "What was the change in deferred tax assets from 2018 to 2019?"


def signals(text, kind="text"):
    page = IndexedPage(
        PageKey("a", 1, 1), None, "a", None, "text", None, "", [IndexedChunk(1, kind, None, text)]
    )
    own = dict.fromkeys(terms(QUESTION), 1.0)
    frequencies = dict.fromkeys(own, 0.1) | {"chang": 0}
    return Asked(QUESTION, own, frequencies).signals(PageText(page))


def test_a_phrase_counts_for_more_than_its_words_apart():
    together = signals("Deferred tax assets rose on pension costs")
    apart = signals("Assets rose, pension deferred costs fell, tax")
    assert together["rare_words"] == apart["rare_words"] == pytest.approx(0.3 * math.log(10))
    assert together["word_triples"] == math.log(2)
    assert apart["word_pairs"] == apart["close_words"] == apart["word_triples"] == 0
    assert signals("Deferred income tax")["close_words"] > 0


def test_a_label_is_named_only_by_all_its_words():
    assert signals("| | 2019 |\n| Deferred tax assets (1) | 5 |", "table")["label_words"] == 1
    assert signals("| | 2019 |\n| Deferred tax liabilities | 5 |", "table")["label_words"] == 0


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("| | 2019 | 2018 |", (1, 1, 1)),
        ("| | December 31,2019 | December 31,2018 |", (1, 1, 1)),
        ("| | 2020 | 2019 | 2018 |", (1, 1, 0)),
        ("| | 2018 | 2017 |", (0, 0.5, 0)),
    ],
)
def test_the_report_whose_newest_column_is_asked_for_leads(heading, expected):
    found = signals(f"{heading}\n| Taxes | 5 | 4 |", "table")
    assert (found["years"], found["table_years"], found["latest_year"]) == expected


def test_it_leaves_a_routed_question_alone(lexical_lake):
    lake = Lake.open(lexical_lake)
    assert "word_pairs" in lake.search("What was the effective tax rate?").hits[0].why
    routed = lake.search("What was Quillhaven's effective tax rate?").hits[0]
    assert routed.why.keys().isdisjoint(WEIGHTS)
