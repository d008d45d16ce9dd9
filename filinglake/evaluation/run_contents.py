"""What an MLflow run says of a result."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, Param

from filinglake.evaluation.results import Result
from filinglake.evaluation.summary import Summary

_LONGEST_PARAMETER = 6000
"""MLflow's limit."""


def run_name(suite: str, condition: str, provenance: Mapping[str, Any]) -> str:
    """What differs comes first, since MLflow's lists cut a name short."""
    parts = condition.split(", ")
    if encoder := provenance.get("encoder.model"):
        parts.append(Path(encoder).name)
    if release := provenance.get("release"):
        parts.append(f"release {release}")
    return f"{', '.join(dict.fromkeys(parts))}: {suite}"


def comparison(summary: Summary, baseline: str) -> str:
    """A run's description, in Markdown. MLflow draws a table without room between its columns."""
    lines = (
        f"- `{name}`: {test.baseline:.3f} to **{test.value:.3f}**, {test.better} better and"
        f" {test.worse} worse, p = {test.p_value:.3g} (change {test.change.low:+.2f} to"
        f" {test.change.high:+.2f})"
        for name, test in summary.against_baseline.items()
    )
    return "\n".join([f"Paired by question with `{baseline.replace('`', ' ')}`:", "", *lines])


def question_sets(result: Result) -> list[DatasetInput]:
    """For the Dataset column. A mean over several sets has no fingerprint."""
    digest = result.provenance.get("fingerprint.questions")
    return [DatasetInput(Dataset(result.suite, digest, "code", '{"tags": {}}'))] if digest else []


def parameters(values: Mapping[str, Any]) -> list[Param]:
    return [
        Param(name, (value if isinstance(value, str) else json.dumps(value))[:_LONGEST_PARAMETER])
        for name, value in values.items()
    ]


def figures(summary: Summary) -> Iterator[tuple[str, float]]:
    """MLflow's comparison of runs opens on the first."""
    for name in sorted(summary.metrics, key=lambda name: name != summary.main_metric):
        estimate = summary.metrics[name]
        yield name, estimate.mean
        if "/" not in name:
            yield f"interval/{name}_low", estimate.low
            yield f"interval/{name}_high", estimate.high
    yield "questions", summary.questions
    yield "questions_unscored", len(summary.unscored)
    for kind, count in summary.misses.items():
        yield f"misses/{kind}", count
    for name, ms in summary.latency_ms.items():
        yield f"latency_ms_{name}", ms
    for name, test in summary.against_baseline.items():
        yield f"against_baseline/{name}_change", test.change.mean
        yield f"against_baseline/{name}_p_value", test.p_value


def tables(result: Result, summary: Summary, baseline: Result) -> dict[str, pd.DataFrame]:
    details = result.details.copy()
    if result is not baseline:
        place = details.columns.get_loc("gold_rank") + 1
        details.insert(place, "baseline_gold_rank", baseline.details["gold_rank"])
    # A user's column may bear the name of one of ours.
    columns = [details, result.scores, result.groups.add_prefix("by/")]
    frames = {
        "questions": pd.concat(columns, axis="columns").reset_index(),
        "breakdowns": pd.DataFrame(summary.breakdowns),
        "unscored": pd.DataFrame(summary.unscored.items(), columns=["id", "reason"]),
    }
    return {name: frame for name, frame in frames.items() if len(frame)}
