"""Means, intervals, breakdowns and comparisons: what a report says of each result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from filinglake.errors import UsageError
from filinglake.evaluation.metrics import MISSES
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.results import Result, compare, strata
from filinglake.evaluation.statistics import Estimate, Paired, estimate, holm

HEADLINE = ("doc_recall_at_5", "page_recall_at_5", "ndcg_at_10", "ndcg_at_20", "mrr")
"""The measures that are broken down and tested against the baseline."""
_USUAL_GROUPS = ("type", "form")


@dataclass(slots=True)
class Summary:
    suite: str
    condition: str
    release: int | None
    encoder: str | None
    questions: int
    """How many were scored."""
    unscored: dict[str, str]
    metrics: dict[str, Estimate]
    misses: dict[str, int]
    latency_ms: dict[str, float]
    breakdowns: list[dict[str, Any]]
    """Rows of `by`, `group`, `questions` and the headline measures."""
    against_baseline: dict[str, Paired] = field(default_factory=dict)
    run_id: str | None = None
    """In MLflow, once it is logged."""

    @property
    def main_metric(self) -> str:
        if self.suite.startswith("financerag"):
            return "ndcg_at_20"
        return "page_recall_at_5" if "page_recall_at_5" in self.metrics else "doc_recall_at_5"


def check_groups(sets: Sequence[QuestionSet], by: Sequence[str]) -> None:
    known = {"form"} | {name for each in sets for one in each.questions for name in one.groups}
    if unknown := [name for name in by if name.lower() not in known]:
        raise UsageError(f"The questions have no {unknown[0]!r}, but: {', '.join(sorted(known))}.")


def summarise(results: Sequence[Result], by: Sequence[str] = ()) -> list[Summary]:
    """The first result is the baseline. `by` names groups beyond question and filing type."""
    summaries = [_summary(result, by) for result in results]
    for metric in HEADLINE:
        tests = [
            (summary, test)
            for summary, result in zip(summaries[1:], results[1:], strict=True)
            if (test := compare(results[0], result, metric))
        ]
        corrected = holm([test.p_value for _, test in tests])
        for (summary, test), p_value in zip(tests, corrected, strict=True):
            summary.against_baseline[metric] = replace(test, p_value=p_value)
    return summaries


def _summary(result: Result, by: Sequence[str]) -> Summary:
    scores = result.scores.dropna(axis="columns", how="all")
    times = result.details["ms"]
    return Summary(
        suite=result.suite,
        condition=result.condition,
        release=result.provenance.get("release"),
        encoder=result.provenance.get("encoder.model"),
        questions=len(scores),
        unscored=result.unscored,
        metrics={name: estimate(strata(scores[name])) for name in scores},
        misses={kind: int((result.details["miss"] == kind).sum()) for kind in MISSES},
        latency_ms={"p50": float(times.median()), "p95": float(times.quantile(0.95))},
        breakdowns=_breakdowns(scores.filter(HEADLINE), result.groups, by),
    )


def _breakdowns(
    scores: pd.DataFrame, groups: pd.DataFrame, by: Sequence[str]
) -> list[dict[str, Any]]:
    usual = [name for name in _USUAL_GROUPS if name in groups and groups[name].notna().any()]
    return [
        {"by": name, "group": group, "questions": len(rows), **rows.mean().dropna().to_dict()}
        for name in dict.fromkeys([*usual, *map(str.lower, by)])
        if name in groups
        for group, rows in scores.groupby(groups[name].fillna("unknown"))
    ]
