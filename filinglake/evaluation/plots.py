"""The figures that are logged with a run."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from filinglake.evaluation.metrics import RECALL_CUTOFFS
from filinglake.evaluation.results import Result
from filinglake.evaluation.summary import Summary

_OUTCOMES = {
    "none": ("found", "#0072b2"),
    "chunk": ("wrong passage", "#56b4e9"),
    "page": ("wrong page", "#e69f00"),
    "document": ("wrong filing", "#d55e00"),
}


def plots(result: Result, summary: Summary) -> Iterator[tuple[str, Figure]]:
    drawings = {"recall": _recall, "misses": _misses, "stages": _stages}
    for name, draw in drawings.items():
        figure = Figure(figsize=(8, 5), layout="constrained")
        axes = figure.subplots()
        draw(axes, result, summary)
        axes.set_title(f"{result.suite}: {result.condition}", parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        if axes.has_data():
            yield name, figure


def _recall(axes: Axes, result: Result, summary: Summary) -> None:
    if "page_recall_at_5" in summary.metrics:
        points = [summary.metrics[f"page_recall_at_{k}"] for k in RECALL_CUTOFFS]
        axes.plot(RECALL_CUTOFFS, [point.mean for point in points], marker="o")
        lows, highs = [point.low for point in points], [point.high for point in points]
        axes.fill_between(RECALL_CUTOFFS, lows, highs, alpha=0.2)
        axes.set(xlabel="k", ylabel="PageRec@k, with 95% interval", ylim=(0, 1.02))
        axes.set_xticks(RECALL_CUTOFFS)


def _misses(axes: Axes, result: Result, summary: Summary) -> None:
    types = result.groups.get("type", result.groups.index.get_level_values("set").to_series())
    counts = pd.crosstab(types.fillna("unknown").to_numpy(), result.details["miss"].to_numpy())
    counts = counts.reindex(columns=list(_OUTCOMES), fill_value=0)
    starts = counts.cumsum(axis="columns") - counts
    rows = range(len(counts))
    for kind, (label, colour) in _OUTCOMES.items():
        axes.barh(rows, counts[kind], left=starts[kind], label=label, color=colour)
    axes.set_yticks(rows, counts.index, parse_math=False)
    axes.set_xlabel("Questions")
    axes.legend(
        loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=len(_OUTCOMES), frameon=False
    )


def _stages(axes: Axes, result: Result, summary: Summary) -> None:
    times = pd.DataFrame(
        {step.name: step.ms for step in asked.found.stages} for asked in result.asked.values()
    )
    if not times.empty:
        axes.boxplot(
            times.fillna(0), tick_labels=times.columns, orientation="horizontal", whis=(5, 95)
        )
        axes.invert_yaxis()
        axes.set_xlabel("Milliseconds; whiskers at the 5th and 95th percentiles")
