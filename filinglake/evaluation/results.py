"""What came of asking a set of questions under one condition."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from filinglake.evaluation.statistics import Paired, Scores, paired
from filinglake.retrieval.results import Found


@dataclass(frozen=True, slots=True)
class Asked:
    question: str
    started_ns: int
    found: Found


@dataclass(frozen=True)
class Result:
    """The three frames have one row for each scored question, indexed by set and id."""

    suite: str
    condition: str
    scores: pd.DataFrame
    groups: pd.DataFrame
    details: pd.DataFrame
    """The question, its gold pages, the top hits, the kind of miss and the time taken."""
    unscored: dict[str, str]
    """Why a question was left out, by its id."""
    provenance: dict[str, Any]
    """The strategy, release, model, data and settings."""
    asked: dict[str, Asked] = field(default_factory=dict)

    def misses(self) -> list[dict[str, Any]]:
        """The details of each question that lacks a gold filing or page in its top five."""
        missed = self.details[self.details["miss"].isin(["document", "page"])].reset_index()
        missed = missed.astype({"gold_rank": "Int64"}).assign(condition=self.condition)
        return list(missed.to_dict("records"))


def combine(suite: str, results: Sequence[Result]) -> Result:
    """One condition over several sets, with what their provenance has in common."""
    first = results[0]
    return Result(
        suite,
        first.condition,
        pd.concat([result.scores for result in results]),
        pd.concat([result.groups for result in results]),
        pd.concat([result.details for result in results]),
        {
            f"{result.suite} {name}": reason
            for result in results
            for name, reason in result.unscored.items()
        },
        {
            key: value
            for key, value in first.provenance.items()
            if all(result.provenance.get(key) == value for result in results)
        },
    )


def strata(scores: "pd.Series[float]") -> list[Scores]:
    return [part.to_numpy(float) for _, part in scores.dropna().groupby(level="set")]


def compare(
    baseline: Result,
    result: Result,
    metric: str,
    alternative: Literal["two-sided", "less"] = "two-sided",
) -> Paired | None:
    """On the questions that the baseline scores; None if `metric` applies to none of them.

    A question that `result` cannot score counts as 0: its release has lost the evidence.
    """
    before = baseline.scores[metric].dropna()
    after = result.scores[metric].reindex(before.index).fillna(0)
    return paired(strata(before), strata(after), alternative) if len(before) else None
