"""`filinglake eval`."""

import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filinglake.errors import UsageError
from filinglake.evaluation.conditions import Condition, combinations, read_conditions
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.rerank_batches import BatchScorer, reading_plan
from filinglake.evaluation.results import Result, combine
from filinglake.evaluation.running import evaluate
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.evaluation.suites.loading import load_suite
from filinglake.evaluation.suites.marks import load_marks
from filinglake.evaluation.summary import Summary, check_groups, summarise
from filinglake.lake import Lake, lake_files
from filinglake.settings.root import Choices
from filinglake.storage.hashing import content_hash
from filinglake.storage.releases import Releases
from filinglake_app import evaluation_report as report
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, counted, show, show_json, tell
from filinglake_app.progress import show_progress

if TYPE_CHECKING:
    from filinglake.evaluation.tracking import Tracker

_USUAL_EXTRAS = frozenset({"uncollapsed", "overlap", "plots", "traces"})
show_questions = partial(show_progress, unit="questions")


def run(args: Namespace) -> int:
    location, choices = location_of(args), choices_of(args)
    if args.engine:
        choices = choices.overriding({"build.engine": args.engine})
    conditions = _conditions(args)
    sets = _question_sets(args, location, choices)
    check_groups(sets, args.by)
    extras = {*(() if args.quick else _USUAL_EXTRAS), *(["oracles"] if args.oracles else ())}
    own_lakes = args.suite == "financerag"
    if not own_lakes:
        _build_if_missing(location, choices, sets[0].filings)
    tracker = None if args.no_log else _tracker(location, choices)

    if args.answers:
        from filinglake_app.answer_report import Scorer, report_answers

        def in_its_lake(questions: QuestionSet, scorer: Scorer) -> Iterable[Any]:
            if own_lakes:
                return _on_own_corpus(location, choices, questions, conditions, scorer)
            return scorer(Lake(location, choices, conditions[0].release), questions, conditions)

        return report_answers(args, sets, in_its_lake, tracker)

    by_set: list[list[Result]] = []
    summaries: list[list[Summary]] = []

    def score(lake: Lake, questions: QuestionSet, conditions: list[Condition]) -> list[Result]:
        with _batches(lake, args.engine) as scorer:
            return evaluate(
                lake, questions, conditions, extras=extras, scorer=scorer, progress=show_questions
            )

    def record(results: list[Result], extras: Collection[str]) -> None:
        summaries.append(summarise(results, args.by))
        by_set.append(results)
        for result, summary in zip(results, summaries[-1], strict=True):
            if tracker:
                tracker.log(result, summary, extras)

    for questions in sets:
        if own_lakes:
            results = list(_on_own_corpus(location, choices, questions, conditions, score))
        else:
            live = any(condition.release is None for condition in conditions)
            lake = Lake(location, choices, None if live else conditions[0].release)
            results = score(lake, questions, conditions)
        record(results, extras)
    each_set = list(by_set)
    if len(sets) > 1:
        record([combine(args.suite, results) for results in zip(*each_set, strict=True)], ())

    tell_left_out(summaries[-1][0].unscored, "scored")
    misses = [result for results in each_set for result in results] if args.misses else []
    if args.json:
        missed = [row for result in misses for row in result.misses()]
        show_json(_as_json(summaries, tracker) | ({"misses": missed} if args.misses else {}))
    elif args.markdown:
        report.show_markdown(summaries)
    else:
        report.show_misses(misses)
        report.show_summaries(summaries)
        _show_where(tracker, summaries)
    return DONE


def evaluate_demo(location: str, choices: Choices, folder: Path, *, quiet: bool) -> dict[str, Any]:
    """Scores the questions in a FinanceBench folder, and returns what `eval --json` prints."""
    tracker = _tracker(location, choices)
    results = evaluate(Lake(location, choices), load_financebench(folder))
    summaries = summarise(results)
    tracker.log(results[0], summaries[0], ("plots", "traces"))
    if not quiet:
        report.show_scores(summaries)
        _show_where(tracker, [summaries])
    return _as_json([summaries], tracker)


def _question_sets(args: Namespace, location: str, choices: Choices) -> list[QuestionSet]:
    if args.suite != "marks":
        if args.data is None:
            raise UsageError(f"Give the folder or file: `filinglake eval {args.suite} DATA`.")
        return load_suite(args.suite, args.data, args.only, args.filings)
    if args.data or args.only or args.filings:
        raise UsageError("The marks are in the lake. Leave DATA, --only and --filings out.")
    return [load_marks(lake_files(location, choices))]


def _conditions(args: Namespace) -> list[Condition]:
    if not args.conditions:
        return combinations(args.strategy, args.release)
    if args.strategy or args.release:
        raise UsageError("Give either --conditions, or --strategy and --release.")
    return read_conditions(args.conditions)


def _build_if_missing(location: str, choices: Choices, filings: Path | None) -> None:
    releases = Releases(lake_files(location, choices))
    if filings and filings.exists() and not (releases.exist() and releases.head().last_number):
        _build(location, choices, filings)
    releases.head()  # Refuses a missing lake before MLflow makes a folder for it.


def _build(location: str, choices: Choices, filings: Path) -> None:
    from filinglake_app.building import build_lake  # Dagster takes seconds to import.

    tell(f"Building {filings} into {location}.")
    for row in build_lake(location, choices, [filings]).quarantined():
        tell(f"quarantined: {row['location']}: {row['reason']}")


def _on_own_corpus(
    location: str,
    choices: Choices,
    questions: QuestionSet,
    conditions: Sequence[Condition],
    score: Callable[[Lake, QuestionSet, list[Condition]], list[Result]],
) -> Iterator[Result]:
    """In a lake of the set's corpus alone, built with the settings of the release in question."""
    assert questions.filings, "a BEIR set has a corpus"
    releases = Releases(lake_files(location, choices))
    corpus = content_hash(questions.filings.read_bytes())[:8]
    place = releases.files.uri_of(f"suites/{questions.name}-{corpus}")
    for release, group in groupby(conditions, lambda condition: condition.release):
        named = release is not None
        remembered = releases.get(releases.number_of(release)).settings if named else None
        settings = choices.over(remembered or releases.remembered_settings())
        # Every value is given, so nothing that an earlier evaluation chose lives on in that lake.
        _build(
            place, Choices(explicit=settings.model_dump(exclude={"retrieval"})), questions.filings
        )
        yield from score(
            Lake(place, Choices(explicit=settings.model_dump())),
            questions,
            [condition.model_copy(update={"release": None}) for condition in group],
        )


@contextmanager
def _batches(lake: Lake, engine: str | None) -> Iterator[BatchScorer | None]:
    if engine is None:
        yield None
        return

    from assets.resources import engine_for  # Dagster takes seconds to import.

    with redirect_stdout(sys.stderr), closing(engine_for(reading_plan(lake))) as opened:
        yield BatchScorer(opened)


def _tracker(location: str, choices: Choices) -> "Tracker":
    from filinglake.evaluation.tracking import Tracker  # MLflow takes seconds to import.

    files = lake_files(location, choices)
    return Tracker(
        files.local_folder, choices.over(Releases(files).remembered_settings()).evaluation
    )


def tell_left_out(reasons: dict[str, str], verb: str) -> None:
    if reasons:
        name, reason = next(iter(reasons.items()))
        count = counted(len(reasons), "question")
        tell(f"note: {count} could not be {verb}, such as {name}: {reason}. --json lists all.")


def _as_json(summaries: list[list[Summary]], tracker: "Tracker | None") -> dict[str, Any]:
    runs = [asdict(summary) for of_set in summaries for summary in of_set]
    return {"runs": runs, "tracking": tracker and tracker.place}


def _show_where(tracker: "Tracker | None", summaries: list[list[Summary]]) -> None:
    if tracker:
        runs = counted(sum(map(len, summaries)), "run")
        show(f"\nLogged {runs} to MLflow in {tracker.place}. `filinglake ui` shows them.")
