"""`filinglake build`."""

import time
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from filinglake.errors import UsageError
from filinglake.lake import lake_files
from filinglake.pipeline import following
from filinglake.pipeline.build import Build
from filinglake.pipeline.changes import PROPOSED, proposal
from filinglake.pipeline.forecast import Forecast, forecast
from filinglake.pipeline.history import retry_quarantine
from filinglake.pipeline.steps import StepReport
from filinglake.pipeline.writer import make_plan
from filinglake.settings.root import Choices
from filinglake.sources.local import find_files
from filinglake.storage.releases import Releases
from filinglake_app.edgar_flags import named_companies, read_edgar_flags
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, QUARANTINED, counted, duration, show, show_json, tell

_LISTED = 20


def run(args: Namespace) -> int:
    started = time.perf_counter()
    location, choices = location_of(args), choices_of(args, "build.engine")
    # A wrong path or sidecar is refused before a lake is made for it.
    files = find_files(args.paths, choices.over().parsing, args.metadata)
    lake = lake_files(location, choices)
    edgar = read_edgar_flags(args, lake, choices)
    choices = edgar.choices
    if not (args.paths or edgar.settings.follows_something or Releases(lake).exist()):
        raise UsageError("There is nothing to build from. Give files, folders or --ticker.")
    proposed = None if args.candidate else proposal(Releases(lake), choices)
    if args.dry_run:
        plan = make_plan(
            lake, proposed or choices, candidate=PROPOSED if proposed else args.candidate
        )
        work = forecast(plan, files, edgar.settings, fetch=edgar.fetch)
        return report_forecast(work, as_json=args.json)

    # Dagster takes seconds to import, which a wrong call shouldn't have to wait for.
    from filinglake_app.building import building, run_to_completion

    sources = {
        "paths": [str(path) for path in args.paths],
        "metadata": args.metadata and str(args.metadata),
        **edgar.config(),
    }
    with building(location, choices, candidate=args.candidate) as build:
        if args.retry_quarantine:
            retry_quarantine(build.engine.warehouse)
            build.intake.given_again.update(build.intake.quarantined_before.values())
        for company in following.companies(lake, named_companies(args)):
            following.bring_back(build.engine.warehouse, company)
        run_to_completion(build, sources)
        summary = summarise_build(build, time.perf_counter() - started)
    try:
        if proposed:
            _put_to_the_gate(location, proposed, summary)
    finally:
        summary["seconds"] = round(time.perf_counter() - started, 2)
        status = report(summary, as_json=args.json)
    return status


def _put_to_the_gate(location: str, proposed: Choices, summary: dict[str, Any]) -> None:
    """Builds the changed settings as a candidate and promotes it. The summary follows along."""
    from filinglake_app.building import building, promote_candidate, run_to_completion

    with building(location, proposed, candidate=PROPOSED) as candidate:
        run_to_completion(candidate)
    summary["embedded"] += candidate.totals["embed"].written["embeddings"]
    promoted = promote_candidate(location, proposed, PROPOSED)
    summary["published"] += promoted.published
    summary |= {"release": promoted.release.number, "counts": promoted.release.counts}


def summarise_build(build: Build, seconds: float) -> dict[str, Any]:
    parsed, embedded = (build.totals.get(step, StepReport()) for step in ("parse", "embed"))
    return {
        "lake": build.plan.files.uri,
        "release": build.release.number,
        "published": build.published,
        "candidate": build.candidate,
        "given": build.intake.counts["given"],
        "fetched": build.intake.counts["fetched"],
        "parsed": parsed.written["filings"],
        "parsed_pages": parsed.written["pages"],
        "embedded": embedded.written["embeddings"],
        "removed": parsed.removed,
        "seconds": round(seconds, 2),
        "step_seconds": {step: round(total.seconds, 2) for step, total in build.totals.items()},
        "counts": build.release.counts,
        "quarantined": [
            {field: row[field] for field in ("name", "location", "reason")}
            for row in build.quarantined()
        ],
        "warnings": build.gaps + build.warnings,
        "new_filings": build.new_filings,
    }


def report(summary: dict[str, Any], *, as_json: bool) -> int:
    for warning in summary["warnings"]:
        tell(f"note: {warning}")
    quarantined = summary["quarantined"]
    for row in quarantined[:_LISTED]:
        tell(f"quarantined: {row['location']}: {row['reason']}")
    if len(quarantined) > _LISTED:
        tell(f"quarantined: {len(quarantined) - _LISTED:,} more; see `filinglake status`.")
    if as_json:
        show_json(summary)
    else:
        _show(summary)
    return QUARANTINED if quarantined else DONE


def report_forecast(work: Forecast, *, as_json: bool) -> int:
    if as_json:
        show_json(asdict(work))
        return DONE
    if work.fetch_filings:
        show(f"Would fetch {counted(work.fetch_filings, 'filing')} from EDGAR.")
    show(f"Would parse {counted(work.parse_filings, 'filing')} ({work.parse_bytes / 1e6:,.1f} MB).")
    show(f"Would embed up to {work.embed_characters / 1e6:,.1f} MB of text.")
    show(f"Would index {counted(work.index_filings, 'filing')}.")
    show(f"That would take about {duration(work.seconds)}. Nothing was changed.")
    return DONE


def describe_counts(counts: dict[str, int]) -> str:
    parts = [counted(counts[f"{noun}s"], noun) for noun in ("filing", "page", "table")]
    if counts["aliases"]:
        parts.append(counted(counts["aliases"], "alias", "aliases"))
    if counts["unread_pages"]:
        parts.append(f"{counted(counts['unread_pages'], 'scanned page')} without text")
    others = ("skipped", "quarantined", "superseded", "removed")
    return ", ".join(parts + [f"{counts[fate]:,} {fate}" for fate in others if counts[fate]])


def show_new_filings(named: list[str], count: int) -> None:
    for filing in named:
        show(f"  {filing}")
    if named and count > len(named):
        show(f"  and {count - len(named):,} more")


def _show(summary: dict[str, Any]) -> None:
    pages, seconds = summary["parsed_pages"], summary["seconds"]
    if summary["fetched"]:
        show(f"Fetched {counted(summary['fetched'], 'filing')} from EDGAR.")
        show_new_filings(summary["new_filings"], summary["parsed"])
    show(
        f"Parsed {counted(summary['parsed'], 'filing')} ({counted(pages, 'page')}) and embedded "
        f"{counted(summary['embedded'], 'text')} in {seconds:.1f} s"
        + (f": {pages / seconds:,.1f} pages/s." if pages else ".")
    )
    release = f"release {summary['release']}"
    if summary["candidate"]:
        headline = f"Candidate {summary['candidate']} is {release}"
    else:
        headline = f"Published {release}" if summary["published"] else f"Nothing new for {release}"
    show(f"{headline}: {describe_counts(summary['counts'])}.")
