from math import isnan, log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import ndcg_score

from filinglake.evaluation import metrics
from filinglake.evaluation.gold import Gold, Target
from filinglake.evaluation.questions import Evidence, Question
from filinglake.evaluation.statistics import estimate, holm, paired
from filinglake.index.interface import PageKey
from filinglake.retrieval.results import Hit

EVIDENCE = "Net sales rose to 4,200 million in the year"


def hits(*places, text=EVIDENCE):
    return [
        Hit(rank, 1.0, filing, 1, filing, page, None, None, None, None, text)
        for rank, (filing, page) in enumerate(places, 1)
    ]


def gold(*pages, grades=None):
    evidence = [
        Evidence("a", page, text=EVIDENCE, grade=grade)
        for page, grade in zip(pages, grades or [1] * len(pages), strict=True)
    ]
    targets = [Target(frozenset([PageKey("a", 1, item.page)]), (item,)) for item in evidence]
    return Gold(Question("q", "?", evidence), frozenset("a"), targets, None)


def test_recall_is_the_share_of_gold_pages():
    found = hits(("b", 3), ("a", 3), ("a", 4), ("a", 5), ("a", 6), ("a", 9))
    scores = metrics.score(found, gold(3, 9))
    assert scores["doc_recall_at_5"] == 1
    assert [scores[f"page_recall_at_{k}"] for k in (1, 5, 10)] == [0, 0.5, 1]
    assert scores["mrr"] == 0.5
    ideal = 1 + 1 / log2(3)
    assert scores["ndcg_at_10"] == pytest.approx((1 / log2(3) + 1 / log2(7)) / ideal)


def test_a_page_that_repeats_counts_once():
    scores = metrics.score(hits(*[("a", 3)] * 5), gold(3, 9))
    assert scores["page_recall_at_5"] == 0.5
    assert scores["ndcg_at_10"] == pytest.approx(1 / (1 + 1 / log2(3)))


@given(st.permutations(range(1, 26)), st.lists(st.integers(1, 3), min_size=1, max_size=4))
def test_ndcg_agrees_with_scikit_learn(order, grades):
    labels = gold(*range(1, len(grades) + 1), grades=grades)
    gains = [grades[page - 1] if page <= len(grades) else 0 for page in order]
    scores = metrics.score(hits(*(("a", page) for page in order)), labels)
    assert scores["ndcg_at_20"] == pytest.approx(ndcg_score([gains], [range(25, 0, -1)], k=20))


@pytest.mark.parametrize(
    ("found", "kind"),
    [
        ([], "document"),
        (hits(("b", 3)), "document"),
        (hits(("a", 4)), "page"),
        (hits(("a", 3), text="Our lease on the warehouse ends soon"), "chunk"),
        (hits(("a", 3)), "none"),
    ],
)
def test_a_miss_is_put_down_to_the_first_step_that_failed(found, kind):
    assert metrics.miss(metrics.score(found, gold(3))) == kind


def test_labels_without_pages_score_the_filing_alone():
    scores = metrics.score(hits(("a", 1)), gold())
    assert scores["doc_recall_at_5"] == 1
    assert isnan(scores["page_recall_at_5"])
    assert isnan(scores["ndcg_at_20"])


def test_overlap_is_that_of_the_best_passage():
    best = metrics.overlap([*hits(("a", 1), text="Nothing alike"), *hits(("a", 2))], gold(3))
    assert best == pytest.approx({"bleu_at_5": 1, "rouge_l_at_5": 1})
    # Three of the evidence's ten tokens, in order: precision 1 and recall 0.3.
    part = metrics.overlap(hits(("a", 1), text="net sales rose"), gold(3))
    assert part["rouge_l_at_5"] == pytest.approx(2 * 0.3 / 1.3)


@given(*[st.lists(st.sampled_from(["Net", "sales", "4,200", "(é)", "|", "net"])).map(" ".join)] * 2)
def test_rouge_l_agrees_with_rouge_score(text, reference):
    expected = RougeScorer(["rougeL"]).score(reference, text)["rougeL"].fmeasure
    assert metrics.rouge_l(text, reference) == pytest.approx(expected)


def test_the_interval_is_about_two_standard_errors():
    found = estimate([np.array([0.0, 1.0] * 200)])
    assert (found.low, found.mean, found.high) == pytest.approx((0.451, 0.5, 0.549), abs=0.005)


def test_a_small_set_weighs_as_much_as_a_large_one():
    assert estimate([np.ones(1), np.zeros(99)]).mean == 0.5


@pytest.mark.parametrize("lost", [0, 1, 4, 5, 8])
def test_the_paired_test_is_the_sign_test_on_hits_and_misses(lost):
    after = np.array([0.0] * lost + [1.0] * (20 - lost))
    test = paired([np.ones(20)], [after], "less")
    assert (test.better, test.worse) == (0, lost)
    assert test.p_value == pytest.approx(0.5**lost)


def test_holm_corrects_the_smallest_most():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
