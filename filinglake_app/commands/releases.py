"""`filinglake promote`, `rollback`, `remove`, `pin` and `maintain`."""

from argparse import Namespace
from typing import Any

from filinglake.pipeline import history
from filinglake.pipeline.build import Build
from filinglake.pipeline.writer import writing
from filinglake.storage.releases import Release
from filinglake.storage.schemas import REMOVALS
from filinglake_app.commands.build import describe_counts
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, counted, show, show_json


def promote(args: Namespace) -> int:
    location, choices = location_of(args), choices_of(args)
    if args.discard:
        with writing(location, choices) as releases:
            history.discard_candidate(releases, args.name)
        return _report(args, f"Discarded the candidate {args.name}.", {"discarded": args.name})

    from filinglake.evaluation.gate import guard_promotion
    from filinglake_app.building import building, run_to_completion
    from filinglake_app.progress import show_questions

    # Promoting is a build with the candidate's settings, so it takes in what has changed since.
    with building(location, choices, promote=args.name, create=False) as build:
        if not args.force:
            guard_promotion(location, choices, args.name, show_questions)
        run_to_completion(build)
    return _report_live(args, f"Promoted {args.name}.", _live(build), promoted=args.name)


def rollback(args: Namespace) -> int:
    with writing(location_of(args), choices_of(args)) as releases:
        undone, live = history.roll_back(releases, args.release)
    return _report_live(args, f"Set release {undone.number} aside.", live, undone=undone.number)


def remove(args: Namespace) -> int:
    from filinglake_app.building import building, run_to_completion

    with building(location_of(args), choices_of(args), create=False) as build:
        warehouse = build.engine.warehouse
        filing_ids = history.find_filings(warehouse, args.filings)
        if args.undo:
            warehouse.delete(REMOVALS, filing_ids)
        else:
            history.record_removals(warehouse, filing_ids, "removed")
        run_to_completion(build)
    verb = "restored" if args.undo else "removed"
    done = f"{verb.capitalize()} {counted(len(filing_ids), 'filing')}."
    return _report_live(args, done, _live(build), **{verb: filing_ids})


def pin(args: Namespace) -> int:
    with writing(location_of(args), choices_of(args)) as releases:
        number = history.set_pinned(releases, args.release, pinned=not args.undo)
    done = f"Release {number} is {'no longer ' if args.undo else ''}pinned."
    return _report(args, done, {"release": number, "pinned": not args.undo})


def maintain(args: Namespace) -> int:
    from filinglake_app.building import building, run_job

    with building(location_of(args), choices_of(args), create=False) as build:
        result = run_job(build, "maintain")
    facts: dict[str, Any] = {
        name: value.value
        for node in ("withdrawals", "compaction", "vacuum")
        for event in result.asset_materializations_for_node(node)
        for name, value in event.metadata.items()
    }
    done = (
        f"Took out {counted(facts['withdrawn'], 'withdrawn filing')}, "
        f"dropped {counted(len(facts['releases_dropped']), 'old release')} "
        f"and deleted {counted(facts['files_deleted'], 'table file')}."
    )
    return _report_live(args, done, _live(build), **facts)


def _live(build: Build) -> Release:
    assert build.plan.base, "a finished build has a release"
    return build.plan.base


def _report_live(args: Namespace, done: str, live: Release, **fields: Any) -> int:
    text = f"{done} Release {live.number} is live: {describe_counts(live.counts)}."
    return _report(args, text, {"release": live.number, "counts": live.counts, **fields})


def _report(args: Namespace, text: str, fields: dict[str, Any]) -> int:
    if args.json:
        show_json(fields)
    else:
        show(text)
    return DONE
