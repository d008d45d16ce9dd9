"""`filinglake build`."""

import time
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from filinglake.errors import UsageError
from filinglake.lake import lake_files
from filinglake.pipeline.build import Build
from filinglake.pipeline.forecast import Forecast, forecast
from filinglake.pipeline.history import retry_quarantine
from filinglake.pipeline.steps import StepReport
from filinglake.pipeline.writer import make_plan
from filinglake.sources.local import find_files
from filinglake.storage.releases import Releases
from filinglake_app.edgar_flags import read_edgar_flags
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
    if args.dry_run:
        plan = make_plan(lake, choices, candidate=args.candidate)
        work = forecast(plan, files, edgar.settings, edgar.until, fetch=edgar.fetch)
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
        run_to_completion(build, sources)
        summary = summarise_build(build, time.perf_counter() - started)
    return report(summary, as_json=args.json)


def summarise_build(build: Build, seconds: float) -> dict[str, Any]:
    assert build.plan.base, "summarised before it published"
    parsed, embedded = (build.totals.get(step, StepReport()) for step in ("parse", "embed"))
    return {
        "lake": build.plan.files.uri,
        "release": build.plan.base.number,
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
        "counts": build.plan.base.counts,
        "quarantined": [
            {field: row[field] for field in ("name", "location", "reason")}
            for row in build.quarantined()
        ],
        "warnings": build.warnings,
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


def _show(summary: dict[str, Any]) -> None:
    pages, seconds = summary["parsed_pages"], summary["seconds"]
    if summary["fetched"]:
        show(f"Fetched {counted(summary['fetched'], 'filing')} from EDGAR.")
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
