"""Sensors that start builds, and the one that frees the queue of runs that died."""

import json
import os
from pathlib import Path

import dagster as dg

from assets.policies import LAKE_TAG, from_command_line
from assets.resources import lake_and_settings
from filinglake.errors import LakeBusyError, UsageError
from filinglake.sources.archives import is_hidden
from filinglake.storage.hashing import text_hash
from filinglake.storage.lock import writer_lock
from jobs.building import TRIED_TWICE, build_job

_ON = dg.DefaultSensorStatus.RUNNING


@dg.sensor(job=build_job, default_status=_ON)
def drop_folder_sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Builds from operations.drop_folder when it has changed and then stood still for a tick."""
    named = lake_and_settings()[1].operations.drop_folder
    if named is None:
        return dg.SkipReason("operations.drop_folder is not set.")
    folder = named.expanduser().absolute()
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Create it, or change operations.drop_folder.")
    seen, built = json.loads(context.cursor or "[null, null]")
    now = _fingerprint(folder)
    if now != seen:
        context.update_cursor(json.dumps([now, built]))
        return dg.SkipReason("The folder has changed, and a copy may still be under way.")
    if now in (built, None):
        return dg.SkipReason("Nothing new.")
    context.update_cursor(json.dumps([now, now]))
    config = {"ops": {"raw_store": {"config": {"paths": [str(folder)]}}}}
    return dg.RunRequest(run_config=config, tags=TRIED_TWICE)


@dg.asset_sensor(dg.AssetKey("release"), job=build_job, default_status=_ON)
def backlog_sensor(
    context: dg.SensorEvaluationContext, event: dg.EventLogEntry
) -> dg.RunRequest | dg.SkipReason:
    """A run publishes one batch. This starts another while filings are waiting."""
    assert event.asset_materialization
    facts = {name: value.value for name, value in event.asset_materialization.metadata.items()}
    run = context.instance.get_run_by_id(event.run_id)
    # A command loops by itself, and a run that published nothing would be repeated for ever.
    if facts["pending"] and facts["new"] and not (run and from_command_line(run)):
        return dg.RunRequest(run_key=event.run_id, tags=TRIED_TWICE)
    return dg.SkipReason("No filings are waiting.")


@dg.sensor(default_status=_ON, minimum_interval_seconds=60)
def dead_run_sensor(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Fails the runs that a crash left as started. They would keep the pool's only slot."""
    files, _ = lake_and_settings()
    statuses = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
    runs = context.instance.get_runs(dg.RunsFilter(tags={LAKE_TAG: files.uri}, statuses=statuses))
    try:
        if runs:
            with writer_lock(files):
                pass
    except LakeBusyError:
        runs = []
    # A live run is without the lock for a moment at each end, but not at two ticks in a row.
    for run in runs:
        if run.run_id in (context.cursor or ""):
            context.instance.report_run_failed(run, "Its process died before it finished.")
    context.update_cursor(json.dumps([run.run_id for run in runs]))
    return dg.SkipReason(f"Started runs that do not hold the lake: {len(runs)}.")


def _fingerprint(folder: Path) -> str | None:
    """None for a folder without files."""
    stamps = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        for path in (Path(parent, name) for name in names if not is_hidden(name)):
            try:
                status = path.stat()
            except OSError:
                continue  # Moved away since it was listed.
            stamps.append(f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return text_hash("\n".join(sorted(stamps))) if stamps else None
