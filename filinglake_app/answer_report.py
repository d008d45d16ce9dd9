"""`filinglake eval --answers`."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from filinglake.errors import UsageError
from filinglake.evaluation.answer_running import AnswerScores, evaluate_answers, log_answers
from filinglake.evaluation.conditions import Condition
from filinglake.evaluation.gold_answers import load_answers
from filinglake.evaluation.questions import QuestionSet
from filinglake.lake import Lake
from filinglake_app.output import DONE, counted, show, show_json, show_table, tell
from filinglake_app.progress import show_progress

if TYPE_CHECKING:
    from filinglake.evaluation.tracking import Tracker

Scorer = Callable[[Lake, QuestionSet, list[Condition]], list[Any]]


def report_answers(
    args: Namespace,
    sets: Sequence[QuestionSet],
    in_its_lake: Callable[[QuestionSet, Scorer], Iterable[AnswerScores]],
    tracker: "Tracker | None",
) -> int:
    if args.oracles or args.by or args.engine or args.markdown:
        raise UsageError("--answers takes none of --oracles, --by, --engine and --markdown.")
    expected = {each.name: load_answers(args.suite, args.data, each) for each in sets}
    if not any(expected.values()):
        raise UsageError(f"{args.data} has no answers. Give each question an `answer`.")
    progress = partial(show_progress, unit="questions")

    def score(lake: Lake, questions: QuestionSet, conditions: list[Condition]) -> list[Any]:
        answers = expected[questions.name]
        return [evaluate_answers(lake, questions, answers, each, progress) for each in conditions]

    runs: list[AnswerScores] = []
    for questions in sets:
        if expected[questions.name]:
            runs += in_its_lake(questions, score)
        else:
            tell(f"note: {questions.name} has no answers, and is left out.")
    for run in runs:
        if tracker:
            log_answers(tracker, run)
        if run.unscored:
            tell(f"note: {counted(len(run.unscored), 'question')} of {run.suite} left out.")
        if not args.json:
            _show(run, args.misses)
    if args.json:
        show_json({"runs": list(map(_as_json, runs)), "tracking": tracker and tracker.place})
    elif tracker:
        show(f"Logged {counted(len(runs), 'run')} to MLflow in {tracker.place}.")
    return DONE


def _show(run: AnswerScores, with_misses: bool) -> None:
    show(f"{run.suite}: {run.condition}, {counted(len(run.rows), 'question')}\n")
    columns = {"all": run.metrics()} | {kind: run.metrics(kind) for kind in run.kinds}
    cells = (
        [
            name,
            *(
                f"{c[name][0].mean:.3f} of {c[name][1]}" if name in c else ""
                for c in columns.values()
            ),
        ]
        for name in columns["all"]
    )
    show_table(["", *columns], list(cells))
    show()
    for row in run.rows[run.rows["numeric_strict"] == 0].itertuples() if with_misses else ():
        show(
            f"{row.id}: {row.question}\n  gold: {row.gold}\n  ours: {row.answer.splitlines()[0]}\n"
        )


def _as_json(run: AnswerScores) -> dict[str, Any]:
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
