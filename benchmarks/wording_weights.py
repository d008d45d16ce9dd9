"""Fits the weights of the `wording` stage, on top of the other stages' scores.

    python -m benchmarks.wording_weights COUNT LAKE QUESTIONS [LAKE QUESTIONS ...]

It takes COUNT questions of each file, such as those that `benchmarks.financerag_labels` writes.
"""

import random
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from filinglake.evaluation.running import labels_of
from filinglake.evaluation.suites.own import load_questions
from filinglake.lake import Lake
from filinglake.retrieval.stages.wording import RESCALED, WEIGHTS

DEPTH = 100
DECAY = 1e-3
"""Keeps signals that go together from taking large and opposite weights."""
_LEAST_FACTOR = 0.1
"""No light signal is switched off or reversed: other lakes have the structure that it reads."""
LIGHT = {"retrieval.skip": ["heavy"]}
CURRENT = WEIGHTS | RESCALED


def rankings(lake, path, count):
    """For each question: its candidates' signals, their other scores, and which is right."""
    labelled = labels_of(lake, load_questions(path)).gold
    for gold in random.Random(0).sample(labelled, min(count, len(labelled))):
        hits = lake.search(gold.question.text, DEPTH).hits
        right = np.array([(hit.filing_id, hit.sequence, hit.page) in gold.pages for hit in hits])
        if right.any():
            parts = np.array([[hit.why.get(name, 0) for name in CURRENT] for hit in hits])
            others = np.array([hit.score for hit in hits]) - parts.sum(axis=1)
            yield parts / list(CURRENT.values()), others, right


def loss(weights, questions):
    """The negative log-likelihood of the right page, and its gradient."""
    total, gradient = 0, 0
    for signals, others, right in questions:
        scores = signals @ weights + others
        logs = scores - logsumexp(scores)
        total -= logs[right].mean()
        gradient += (np.exp(logs) - right / right.sum()) @ signals
    count = len(questions)
    return total / count + DECAY * weights @ weights, gradient / count + 2 * DECAY * weights


def main(count, *places):
    questions = [
        ranking
        for lake, path in zip(places[::2], places[1::2], strict=True)
        for ranking in rankings(Lake.open(lake, settings=LIGHT), Path(path), int(count))
    ]
    current = np.array(list(CURRENT.values()))
    bounds = [(_LEAST_FACTOR if name in RESCALED else None, None) for name in CURRENT]
    fitted = minimize(loss, current, (questions,), "L-BFGS-B", jac=True, bounds=bounds, tol=1e-5)
    print(f"{len(questions)} questions: loss {loss(current, questions)[0]:.3f} to {fitted.fun:.3f}")
    for name, weight in zip(CURRENT, fitted.x, strict=True):
        print(f"{name:<14}{CURRENT[name]:6.2f}{weight:7.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
