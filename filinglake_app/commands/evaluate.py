"""`filinglake eval`."""

import sys
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import asdict
from typing import TYPE_CHECKING

from filinglake.errors import UsageError
from filinglake.evaluation.conditions import Condition, combinations, read_conditions
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.rerank_batches import BatchScorer, reading_plan
from filinglake.evaluation.results import Result, combine
from filinglake.evaluation.running import USUAL_EXTRAS, evaluate
from filinglake.evaluation.suites.loading import load_suite
from filinglake.evaluation.suites.marks import load_marks
from filinglake.evaluation.summary import Summary, check_groups, summarise
from filinglake.lake import Lake, lake_files
from filinglake.storage.releases import Releases
from filinglake_app import evaluation_report as report
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, show_json, tell
from filinglake_app.progress import show_questions
from filinglake_app.suite_lakes import Trial, build_if_missing, in_the_lake, on_own_corpus

if TYPE_CHECKING:
    from filinglake.evaluation.tracking import Tracker


def run(args: Namespace) -> int:
    call = _Call(args)
    if args.answers:
        _score_answers(call)
    else:
        _score_searches(call)
    return DONE


class _Call:
    """What the arguments ask for. A mistake in them is refused before anything is built."""

    def __init__(self, args: Namespace) -> None:
        if args.answers and (args.oracles or args.by or args.engine or args.markdown):
            raise UsageError("--answers takes none of --oracles, --by, --engine and --markdown.")
        self.args = args
        self.location, self.choices = location_of(args), choices_of(args, "build.engine")
        self.conditions = _conditions(args)
        self.sets = self._question_sets()
        check_groups(self.sets, args.by)

    def prepare(self) -> "Tracker | None":
        """Builds the lake if there is none, and connects to MLflow."""
        if self.args.suite != "financerag":
            build_if_missing(self.location, self.choices, self.sets[0].filings)
        if self.args.no_log:
            return None

        from filinglake.evaluation.tracking import Tracker  # MLflow takes seconds to import.

        files = lake_files(self.location, self.choices)
        settings = self.choices.over(Releases(files).remembered_settings())
        return Tracker(files.local_folder, settings.evaluation)

    def trials(self, questions: QuestionSet) -> Iterable[Trial]:
        if self.args.suite == "financerag":
            return on_own_corpus(self.location, self.choices, questions, self.conditions)
        return [in_the_lake(self.location, self.choices, self.conditions)]

    def _question_sets(self) -> list[QuestionSet]:
        args = self.args
        if args.suite != "marks":
            if args.data is None:
                raise UsageError(f"Give the folder or file: `filinglake eval {args.suite} DATA`.")
            return load_suite(args.suite, args.data, args.only, args.filings)
        if args.data or args.only or args.filings:
            raise UsageError("The marks are in the lake. Leave DATA, --only and --filings out.")
        return [load_marks(lake_files(self.location, self.choices))]


def _score_searches(call: _Call) -> None:
    args, tracker = call.args, call.prepare()
    extras = {*(() if args.quick else USUAL_EXTRAS), *(["oracles"] if args.oracles else ())}
    summaries: list[list[Summary]] = []

    def record(results: Sequence[Result], extras: Collection[str]) -> None:
        summaries.append(summarise(results, args.by))
        if tracker:
            tracker.log(results, summaries[-1], extras)

    by_set = []
    for questions in call.sets:
        results: list[Result] = []
        for lake, conditions in call.trials(questions):
            with _batches(lake, args.engine) as scorer:
                results += evaluate(
                    lake,
                    questions,
                    conditions,
                    extras=extras,
                    scorer=scorer,
                    progress=show_questions,
                )
        record(results, extras)
        by_set.append(results)
    if len(by_set) > 1:
        record([combine(args.suite, results) for results in zip(*by_set, strict=True)], ())

    report.tell_left_out(summaries[-1][0].unscored, "scored")
    missing = [result for results in by_set for result in results] if args.misses else []
    runs = [summary for of_set in summaries for summary in of_set]
    if args.json:
        misses = {"misses": [row for result in missing for row in result.misses()]}
        show_json(report.as_json(map(asdict, runs), tracker) | (misses if args.misses else {}))
    elif args.markdown:
        report.show_markdown(summaries)
    else:
        report.show_misses(missing)
        report.show_summaries(summaries)
        report.show_where(tracker, len(runs))


def _score_answers(call: _Call) -> None:
    # Imported here, since scoring searches needs none of the answering code.
    from filinglake.evaluation.answer_running import evaluate_answers, log_answers
    from filinglake.evaluation.gold_answers import load_answers
    from filinglake_app.answer_report import answers_as_json, show_answers

    args = call.args
    expected = {each.name: load_answers(args.suite, args.data, each) for each in call.sets}
    if not any(expected.values()):
        raise UsageError(f"{args.data} has no answers. Give each question an `answer`.")
    tracker, runs = call.prepare(), []
    for questions in call.sets:
        if not (answers := expected[questions.name]):
            tell(f"note: {questions.name} has no answers, and is left out.")
            continue
        runs += [
            evaluate_answers(lake, questions, answers, condition, show_questions)
            for lake, conditions in call.trials(questions)
            for condition in conditions
        ]
    for scores in runs:
        if tracker:
            log_answers(tracker, scores)
        report.tell_left_out(scores.unscored, "scored")
    if args.json:
        show_json(report.as_json(map(answers_as_json, runs), tracker))
    else:
        show_answers(runs, with_misses=args.misses)
        report.show_where(tracker, len(runs))


def _conditions(args: Namespace) -> list[Condition]:
    if not args.conditions:
        return combinations(args.strategy, args.release)
    if args.strategy or args.release:
        raise UsageError("Give either --conditions, or --strategy and --release.")
    return read_conditions(args.conditions)


@contextmanager
def _batches(lake: Lake, engine: str | None) -> Iterator[BatchScorer | None]:
    if engine is None:
        yield None
        return

    from assets.resources import engine_for  # Dagster takes seconds to import.

    with redirect_stdout(sys.stderr), closing(engine_for(reading_plan(lake))) as opened:
        yield BatchScorer(opened)
