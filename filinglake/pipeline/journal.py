"""What the last runs did, for `status`. Dagster has the details, but takes seconds to open."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, TypeAdapter, ValidationError

from filinglake.pipeline.build import Build
from filinglake.pipeline.steps import StepReport
from filinglake.storage.files import LakeFiles

_FILE = "runs.json"
_KEPT = 100


class Run(BaseModel):
    job: str
    started: datetime
    seconds: float
    fetched: int
    parsed: int
    removed: int
    published: list[int]
    new_filings: list[str]
    """The latest few."""
    gaps: list[str]
    failure: str | None


_RUNS = TypeAdapter(list[Run])


def last_runs(files: LakeFiles) -> list[Run]:
    """Oldest first."""
    with suppress(FileNotFoundError, ValidationError):
        return _RUNS.validate_json(files.read(_FILE))
    return []


def record_run(build: Build, job: str, failure: str | None = None) -> None:
    seconds, parsed = time.monotonic() - build.started, build.totals.get("parse", StepReport())
    run = Run(
        job=job,
        started=(datetime.now(UTC) - timedelta(seconds=seconds)).replace(microsecond=0),
        seconds=round(seconds, 1),
        fetched=build.intake.counts["fetched"],
        parsed=parsed.written["filings"],
        removed=parsed.removed,
        published=build.published,
        new_filings=build.new_filings,
        gaps=build.gaps,
        failure=failure,
    )
    files = build.plan.files
    files.write(_FILE, _RUNS.dump_json([*last_runs(files), run][-_KEPT:], indent=1))
