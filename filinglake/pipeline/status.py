"""The state of a lake: its releases and runs, the work that is pending, and the quarantine."""

from contextlib import closing
from typing import Any

from filinglake.models.spec import EncoderSpec
from filinglake.pipeline.catalogue import wanted
from filinglake.pipeline.journal import last_runs
from filinglake.pipeline.local import LocalEngine
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.stages.chunk import lacking
from filinglake.pipeline.stages.parse import parse_stage
from filinglake.pipeline.steps import measure
from filinglake.settings.edgar import EdgarSettings
from filinglake.settings.root import Settings
from filinglake.storage.delta import Query
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Head, Release, Releases

_LISTED = 200
_SKIPPED = """
    SELECT COALESCE(i.reason, o.reason) AS reason, COUNT(*) AS files
    FROM inputs i LEFT JOIN outcomes o ON i.input_hash = o.input_hash
    WHERE COALESCE(i.refusal, o.outcome) = 'skipped' GROUP BY 1 ORDER BY 2 DESC, 1"""


def lake_status(files: LakeFiles) -> dict[str, Any]:
    """It takes no lock, so it answers during a build too."""
    releases = Releases(files)
    head, live = releases.head(), releases.live()
    remembered = live.settings if live else head.first_settings
    settings = Settings(**remembered)
    status = {
        "lake": files.uri,
        "format_version": head.format_version,
        "release": live and live.number,
        "counts": live.counts if live else {},
        "settings": remembered,
        "following": _following(settings.edgar),
        "runs": [run.model_dump(mode="json") for run in last_runs(files)],
        "tables": {
            name: {"uri": files.uri_of(at.path), "version": at.version}
            for name, at in (live.tables if live else {}).items()
        },
        "releases": [_summary(releases.get(n), head) for n in releases.numbers()[-_LISTED:]],
    }
    encoder = EncoderSpec(**live.encoder) if live and live.encoder else None
    plan = Plan(files, settings, encoder, live, {})
    if not plan.warehouse().complete():
        return status | {"pending": {}, "quarantine": [], "skipped": []}
    return status | _working_state(plan)


def _following(edgar: EdgarSettings) -> dict[str, Any] | None:
    selection = {"tickers", "ciks", "every_filer", "forms", "since", "until"}
    return edgar.model_dump(mode="json", include=selection) if edgar.follows_something else None


def _working_state(plan: Plan) -> dict[str, Any]:
    unpublished = plan.unpublished("filings")
    waiting = {
        "parse": parse_stage(plan).pending,
        # After a rollback the tables have other chunks, but the live release lacks nothing.
        "index": f"""SELECT l.* FROM ({lacking(plan, "page_index")}) l
                     LEFT SEMI JOIN ({unpublished}) u ON l.filing_id = u.filing_id""",
        "publish": _weightless(f"({unpublished})"),
        "remove": _weightless(f"""(
            SELECT f.filing_id FROM {"published_filings" if plan.base else "filings"} f
            LEFT ANTI JOIN ({wanted(plan)}) w ON f.filing_id = w.filing_id)"""),
    }
    with closing(LocalEngine(plan.warehouse())) as engine:
        return {
            "pending": {name: measure(engine, plan.query(sql))[0] for name, sql in waiting.items()},
            "quarantine": engine.rows(
                Query(f"""SELECT name, location, filing_id, reason FROM quarantine
                          ORDER BY location LIMIT {_LISTED}""")
            ),
            "skipped": engine.rows(Query(f"{_SKIPPED} LIMIT {_LISTED}")),
        }


def _weightless(relation: str) -> str:
    return f"SELECT 0 AS weight FROM {relation} waiting"


def _summary(release: Release, head: Head) -> dict[str, Any]:
    names = [name for name, number in head.candidates.items() if number == release.number]
    if release.number == head.live:
        state = "live"
    elif names:
        state = "candidate"
    else:
        state = "earlier" if release.number in head.published else "set aside"
    return {
        "release": release.number,
        "state": state,
        "candidate": names[0] if names else None,
        "pinned": release.number in head.pinned,
        "created": release.created.isoformat(timespec="seconds"),
        "encoder": release.settings["encoder"]["model"],
        "index": release.index["backend"],
        "filings": release.counts["filings"],
        "pages": release.counts["pages"],
    }
