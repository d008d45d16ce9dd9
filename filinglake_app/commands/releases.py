"""`filinglake promote`, `rollback`, `remove`, `pin` and `maintain`."""

from argparse import Namespace
from typing import Any

from filinglake.errors import UsageError
from filinglake.lake import lake_files
from filinglake.pipeline import following, history
from filinglake.pipeline.build import Build
from filinglake.pipeline.writer import writing
from filinglake.settings.edgar import EdgarSettings
from filinglake.storage.releases import Release, Releases
from filinglake.storage.schemas import REMOVALS
from filinglake_app.commands.build import describe_counts
from filinglake_app.edgar_flags import named_companies, tell_if_overruled
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, counted, show, show_json, tell


def promote(args: Namespace) -> int:
    location, choices = location_of(args), choices_of(args)
    if args.discard:
        with writing(location, choices) as releases:
            history.discard_candidate(releases, args.name)
        return _report(args, f"Discarded the candidate {args.name}.", {"discarded": args.name})

    from filinglake_app.building import promote_candidate

    build = promote_candidate(location, choices, args.name, force=args.force)
    return _report_live(args, f"Promoted {args.name}.", build.release, promoted=args.name)


def rollback(args: Namespace) -> int:
    with writing(location_of(args), choices_of(args)) as releases:
        undone, live = history.roll_back(releases, args.release)
    if names := history.settings_that_differ(undone, live):
        tell(f"note: These settings went back too: {', '.join(names)}.")
    return _report_live(args, f"Set release {undone.number} aside.", live, undone=undone.number)


def remove(args: Namespace) -> int:
    location, choices, named = location_of(args), choices_of(args), named_companies(args)
    if not (args.filings or named.follows_something):
        raise UsageError("Name filings by id or file name, or companies with --ticker or --cik.")
    if args.keep_filings and args.filings:
        raise UsageError("--keep-filings goes with --ticker or --cik alone.")
    lake = lake_files(location, choices)
    followed = choices.over(Releases(lake).remembered_settings()).edgar
    left = {} if args.undo else following.without(lake, followed, named)
    left = {key: value for key, value in left.items() if value != getattr(followed, key)}
    tell_if_overruled(choices, left)
    choices = choices.overriding({f"edgar.{key}": value for key, value in left.items()})

    from filinglake_app.building import building, run_to_completion

    with building(location, choices, "remove", create=False) as build:
        warehouse = build.engine.warehouse
        filing_ids = history.find_filings(warehouse, args.filings)
        companies = following.companies(lake, named)
        if args.undo:
            warehouse.delete(REMOVALS, filing_ids)
            for company in companies:
                filing_ids += following.bring_back(warehouse, company)
        else:
            held = _filings_by_company(build, companies, followed)
            history.record_removals(warehouse, filing_ids, "removed")
            for company, its_filings in {} if args.keep_filings else held.items():
                following.take_out(warehouse, company, its_filings)
                filing_ids += its_filings
        run_to_completion(build)
    verb, filing_ids = "restored" if args.undo else "removed", list(dict.fromkeys(filing_ids))
    done = f"{verb.capitalize()} {counted(len(filing_ids), 'filing')}."
    if left:
        done = f"Stopped following {', '.join(map(str, named.tickers + named.ciks))}. {done}"
    return _report_live(args, done, build.release, **{verb: filing_ids})


def _filings_by_company(
    build: Build, companies: list[following.Company], followed: EdgarSettings
) -> dict[following.Company, list[str]]:
    lake, warehouse = build.plan.files, build.engine.warehouse
    spared = following.companies(lake, build.plan.settings.edgar)
    held = {company: following.filings_of(warehouse, company, spared) for company in companies}
    for company, filing_ids in held.items():
        if not filing_ids and company not in following.companies(lake, followed):
            raise UsageError(f"The lake neither follows {company} nor has a filing of it.")
    return held


def pin(args: Namespace) -> int:
    with writing(location_of(args), choices_of(args)) as releases:
        number = history.set_pinned(releases, args.release, pinned=not args.undo)
    done = f"Release {number} is {'no longer ' if args.undo else ''}pinned."
    return _report(args, done, {"release": number, "pinned": not args.undo})


def maintain(args: Namespace) -> int:
    from filinglake_app.building import building, run_job

    with building(location_of(args), choices_of(args), "maintain", create=False) as build:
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
    return _report_live(args, done, build.release, **facts)


def _report_live(args: Namespace, done: str, live: Release, **fields: Any) -> int:
    text = f"{done} Release {live.number} is live: {describe_counts(live.counts)}."
    return _report(args, text, {"release": live.number, "counts": live.counts, **fields})


def _report(args: Namespace, text: str, fields: dict[str, Any]) -> int:
    if args.json:
        show_json(fields)
    else:
        show(text)
    return DONE
