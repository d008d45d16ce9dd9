"""`filinglake demo`."""

import shlex
import time
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from filinglake.errors import UsageError
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.running import evaluate
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.evaluation.summary import Summary, summarise
from filinglake.lake import Lake, lake_files
from filinglake.storage.releases import Releases
from filinglake_app.building import building, run_to_completion
from filinglake_app.commands.build import report, summarise_build
from filinglake_app.commands.search import show_result
from filinglake_app.demo_filings import write_demo_filings
from filinglake_app.evaluation_report import as_json, show_scores
from filinglake_app.options import choices_of
from filinglake_app.output import DONE, show, show_json, tell

if TYPE_CHECKING:
    from filinglake.evaluation.tracking import Tracker

_QUESTIONS_SHOWN = 2
_PAGES_SHOWN = 2


def run(args: Namespace) -> int:
    started = time.perf_counter()
    # FILINGLAKE_LAKE names a real lake, which must not get fictional filings.
    location, choices = args.lake or "demo-lake", choices_of(args)
    files = lake_files(location, choices)
    folder = files.local_folder / "demo"
    if Releases(files).exist() and Releases(files).live() and not folder.exists():
        raise UsageError(f"{files.uri} holds other filings. Give the demo a new place with --lake.")

    tell(f"Building a lake of fictional filings in {files.uri}")
    with building(location, choices) as build:
        write_demo_filings(folder)
        run_to_completion(build, {"paths": [str(folder / "filings")]})
        built = summarise_build(build, time.perf_counter() - started)
    lake = Lake(location, choices)
    labelled = load_financebench(folder)
    questions = [each.text for each in labelled.questions[:_QUESTIONS_SHOWN]]
    results = [lake.search(question, _PAGES_SHOWN) for question in questions]
    if args.json:
        searches = [{"question": q} | r.to_dict() for q, r in zip(questions, results, strict=True)]
        tracker, summaries = _evaluate(lake, labelled)
        evaluation = as_json(map(asdict, summaries), tracker)
        show_json({"build": built, "searches": searches, "evaluation": evaluation})
        return DONE

    report(built, as_json=False)
    here = f"--lake {shlex.quote(location)}"
    for question, result in zip(questions, results, strict=True):
        show(f'\n$ filinglake search {here} "{question}"')
        show_result(result)
    show_scores(_evaluate(lake, labelled)[1])
    show(f"\nSearch it in a browser: filinglake serve {here}")
    show(f"See this build in Dagster and its scores in MLflow: filinglake ui {here}")
    show("Go on with your own filings: filinglake build PATH")
    return DONE


def _evaluate(lake: Lake, questions: QuestionSet) -> tuple["Tracker", list[Summary]]:
    from filinglake.evaluation.tracking import (
        Tracker,  # The searches are shown before MLflow loads.
    )

    tracker = Tracker(lake.local_folder, lake.settings.evaluation)
    results = evaluate(lake, questions)
    summaries = summarise(results)
    tracker.log(results, summaries, ("plots", "traces"))
    return tracker, summaries
