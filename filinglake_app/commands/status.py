"""`filinglake status`."""

from argparse import Namespace
from typing import Any

from filinglake.lake import lake_files
from filinglake.pipeline.status import lake_status
from filinglake_app.commands.build import describe_counts, show_new_filings
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, counted, show, show_json, show_table

_RELEASES_SHOWN = 12
_RUNS_SHOWN = 7


def run(args: Namespace) -> int:
    status = lake_status(lake_files(location_of(args), choices_of(args)))
    if args.json:
        show_json(status)
        return DONE
    show(f"Lake {status['lake']}")
    if status["release"]:
        show(f"Release {status['release']} is live: {describe_counts(status['counts'])}.")
    else:
        show("No release is live. Run `filinglake build`.")
    pending = [f"{count:,} to {step}" for step, count in status["pending"].items() if count]
    show(f"Pending filings: {', '.join(pending) or 'none'}.")
    if status["following"]:
        show(_following(status["following"]))
    if status["runs"]:
        _show_runs(status["runs"][::-1])
    if status["releases"]:
        show()
        columns = ("created", "filings", "pages", "index")
        show_table(
            ("release", "state", *columns, "encoder"),
            [
                (
                    row["release"],
                    " ".join(
                        filter(None, (row["state"], row["candidate"], row["pinned"] * "(pinned)"))
                    ),
                    *(row[column] for column in columns),
                    row["encoder"] or "none",
                )
                for age, row in enumerate(reversed(status["releases"]))
                if age < _RELEASES_SHOWN or row["pinned"] or row["state"] in ("live", "candidate")
            ],
        )
    if status["skipped"]:
        show("\nSkipped:")
        for row in status["skipped"]:
            show(f"  {counted(row['files'], 'file')}: {row['reason']}")
    if status["quarantine"]:
        show("\nIn quarantine (put a file right and build again, or `remove` it):")
        for row in status["quarantine"]:
            show(f"  {row['location']}: {row['reason']}")
    return DONE


def _following(edgar: dict[str, Any]) -> str:
    named = ", ".join([*edgar["tickers"], *(f"CIK {cik}" for cik in edgar["ciks"])])
    days = "".join(f" {end} {edgar[end]}" for end in ("since", "until") if edgar[end])
    companies = "every filer" if edgar["every_filer"] else named
    return f"Follows {companies} on EDGAR: {', '.join(edgar['forms'])}{days}."


def _show_runs(latest_first: list[dict[str, Any]]) -> None:
    show()
    columns = ("job", "seconds", "fetched", "parsed", "removed")
    show_table(
        ("run", *columns, "outcome"),
        [
            (run["started"], *(run[column] for column in columns), _outcome(run))
            for run in latest_first[:_RUNS_SHOWN]
        ],
    )
    for gap in latest_first[0]["gaps"]:
        show(f"Behind EDGAR: {gap}")
    if adding := next((run for run in latest_first if run["new_filings"]), None):
        show(f"\nNew in release {adding['published'][-1]}:")
        show_new_filings(adding["new_filings"], adding["parsed"])


def _outcome(run: dict[str, Any]) -> str:
    if run["failure"] is not None:
        return f"failed: {' '.join(run['failure'].split())}"
    outcome = f"release {run['published'][-1]}" if run["published"] else "nothing new"
    return f"{outcome}, with gaps" if run["gaps"] else outcome
