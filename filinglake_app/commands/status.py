"""`filinglake status`."""

from argparse import Namespace

from filinglake.lake import lake_files
from filinglake.pipeline.status import lake_status
from filinglake_app.commands.build import describe_counts
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, counted, show, show_json, show_table

_RELEASES_SHOWN = 12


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
