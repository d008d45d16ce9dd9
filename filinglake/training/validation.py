"""Cross-validation by filing: does training help on reports that it has not seen?"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from filinglake.errors import UsageError
from filinglake.evaluation.statistics import Paired, paired
from filinglake.training.examples import Example

RIVALS = 19
"""The wrong pages that a gold page is ranked against: with it, as many as a reranker is given."""

Ranker = Callable[[Sequence[Example]], list[int]]
"""Gives the place of each example's positive among its negatives, from 1."""


@dataclass(frozen=True, slots=True)
class Fold:
    training: list[Example]
    held_out: list[Example]


def split(
    labelled: Sequence[Example], generated: Sequence[Example], count: int, seed: int
) -> Iterator[Fold]:
    """No question about a held-out filing is trained on, labelled or generated."""
    filing_ids = sorted({example.positive.page.filing_id for example in labelled})
    if len(filing_ids) < 2 or count < 2:
        raise UsageError(
            "Cross-validation needs two folds or more, and questions on two filings or more."
            " Add them, or skip it with --folds 0."
        )
    random.Random(seed).shuffle(filing_ids)
    for fold in range(min(count, len(filing_ids))):
        aside = set(filing_ids[fold::count])
        yield Fold(
            [
                example
                for example in (*labelled, *generated)
                if aside.isdisjoint(page.filing_id for page in example.gold)
            ],
            [example for example in labelled if example.positive.page.filing_id in aside],
        )


def cross_validate(
    folds: Sequence[Fold], untrained: Ranker, trained_on: Callable[[list[Example]], Ranker]
) -> dict[str, Paired]:
    """The trained model against the one that it started from, over all held-out gold pages."""
    before = np.array([rank for fold in folds for rank in untrained(fold.held_out)])
    after = np.array([rank for fold in folds for rank in trained_on(fold.training)(fold.held_out)])
    return {
        "page_recall_at_5": paired([(before <= 5).astype(float)], [(after <= 5).astype(float)]),
        "mrr": paired([1 / before], [1 / after]),
    }
