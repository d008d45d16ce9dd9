"""The scores of `filinglake eval --answers`, for a terminal or as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from filinglake.evaluation.answer_running import AnswerScores
from filinglake_app.output import counted, show, show_table


def show_answers(runs: Sequence[AnswerScores], *, with_misses: bool) -> None:
    for number, run in enumerate(runs):
        if number:
            show()
        show(f"{run.suite}: {run.condition}, {counted(len(run.rows), 'question')}\n")
        columns = {"all": run.metrics()} | {kind: run.metrics(kind) for kind in run.kinds}
        cells = [
            {name: f"{each.mean:.3f} of {count}" for name, (each, count) in metrics.items()}
            for metrics in columns.values()
        ]
        show_table(["", *columns], [[name, *(c.get(name) for c in cells)] for name in cells[0]])
        for row in run.rows[run.rows["numeric_strict"] == 0].itertuples() if with_misses else ():
            ours = row.answer.partition("\n")[0]
            show(f"\n{row.id}: {row.question}\n  gold: {row.gold}\n  ours: {ours}")


def answers_as_json(run: AnswerScores) -> dict[str, Any]:
    def metrics(kind: str | None) -> dict[str, Any]:
        found = run.metrics(kind).items()
        return {name: asdict(each) | {"questions": count} for name, (each, count) in found}

    return {
        "suite": run.suite,
        "condition": run.condition,
        "questions": len(run.rows),
        "metrics": metrics(None),
        "by_type": {kind: metrics(kind) for kind in run.kinds},
        "unscored": run.unscored,
        "run_id": run.run_id,
    }
