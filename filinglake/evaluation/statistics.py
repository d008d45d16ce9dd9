"""Bootstrap intervals and paired tests. They are seeded, so a report can be reproduced.

Scores come in strata, one for each question set. A mean is the mean of the strata's means, so a
small set weighs as much as a large one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Scores = NDArray[np.float64]

_RESAMPLES = 9999
_BATCH = 500
"""Resamples held at once, so that memory stays small for many questions."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its 95% percentile bootstrap interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Paired:
    """One system against a baseline, on the same questions."""

    baseline: float
    value: float
    change: Estimate
    better: int
    worse: int
    p_value: float


def estimate(strata: Sequence[Scores]) -> Estimate:
    mean = float(_mean(*strata))
    # SciPy refuses a single score, and a constant stratum varies just as little when doubled.
    samples = [np.repeat(scores, 2) if len(scores) == 1 else scores for scores in strata]
    if all(np.ptp(scores) == 0 for scores in samples):
        return Estimate(mean, mean, mean)
    low, high = stats.bootstrap(
        samples, _mean, n_resamples=_RESAMPLES, batch=_BATCH, method="percentile", rng=0
    ).confidence_interval
    return Estimate(mean, float(low), float(high))


def paired(
    before: Sequence[Scores],
    after: Sequence[Scores],
    alternative: Literal["two-sided", "less"] = "two-sided",
) -> Paired:
    """A randomisation test, which suits scores that are mostly 0 or 1 where a t-test does not."""
    differences = [new - old for old, new in zip(before, after, strict=True)]
    shares = np.concatenate([stratum / len(stratum) for stratum in differences])
    return Paired(
        baseline=float(_mean(*before)),
        value=float(_mean(*after)),
        change=estimate(differences),
        better=int((shares > 0).sum()),
        worse=int((shares < 0).sum()),
        p_value=_p_value(shares[shares != 0], alternative),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for the number of comparisons, by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return [float(p) for p in np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]]


def _mean(*strata: Scores, axis: int = -1) -> Scores:
    return np.asarray(np.mean([scores.mean(axis=axis) for scores in strata], axis=0))


def _p_value(changes: Scores, alternative: str) -> float:
    """Ties carry no information, and without them a small test is exact."""
    if len(changes) < 2:  # SciPy needs two; one change is a single toss of a coin.
        return 0.5 if alternative == "less" and changes.sum() < 0 else 1.0
    result = stats.permutation_test(
        (changes,),
        np.mean,
        permutation_type="samples",
        alternative=alternative,
        n_resamples=_RESAMPLES,
        batch=_BATCH,
        rng=0,
    )
    return float(result.pvalue)
