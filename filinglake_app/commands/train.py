"""`filinglake train`."""

import shlex
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from dataclasses import asdict

from filinglake.evaluation.suites.loading import load_path
from filinglake.evaluation.suites.marks import load_marks
from filinglake.lake import Lake
from filinglake.pipeline.writer import check_candidate_name
from filinglake.training.running import Trained, train
from filinglake_app.evaluation_report import tell_left_out
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, counted, show, show_json, show_table
from filinglake_app.progress import show_questions


def run(args: Namespace) -> int:
    location, choices = location_of(args), choices_of(args, "training.folds", "training.generated")
    if args.candidate is not None:
        check_candidate_name(args.candidate)
    lake = Lake(location, choices)
    sets = [load_path(path) for path in args.questions]
    sets += [load_marks(lake.files)] if args.marks else []
    with redirect_stdout(sys.stderr):
        trained = train(lake, args.model, sets, show_questions)
    tell_left_out(trained.unused, "used")
    if not args.json:
        _show(trained)
    release = None
    if args.candidate:
        from filinglake_app.building import building, run_to_completion

        with building(
            location, choices.overriding(trained.settings), candidate=args.candidate, create=False
        ) as build:
            run_to_completion(build)
        release = build.plan.base and build.plan.base.number
    if args.json:
        show_json(asdict(trained) | {"candidate": args.candidate, "release": release})
    elif args.candidate:
        show(
            f"Candidate {args.candidate} is release {release}. Compare it with `filinglake eval"
            f" ... --release live --release {args.candidate}`, then `filinglake promote"
            f" {args.candidate}`."
        )
    else:
        setting = shlex.quote("{}={}".format(*next(iter(trained.settings.items()))))
        show(f"To try it: filinglake build --candidate tuned --set {setting}")
    return DONE


def _show(trained: Trained) -> None:
    show(
        f"Trained on {counted(trained.labelled, 'labelled question')} and {trained.generated:,}"
        f" generated. Registered {trained.name}, version {trained.version}, in MLflow."
    )
    rows = [
        [name, f"{test.baseline:.3f}", f"{test.value:.3f}", f"{test.p_value:.3f}"]
        for name, test in trained.held_out.items()
    ]
    if rows:
        show_table(["On held-out filings", "Before", "After", "p"], rows)
