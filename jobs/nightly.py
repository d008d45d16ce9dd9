"""The nightly fetch and the weekly upkeep, and their schedules."""

from datetime import date

import dagster as dg

from assets.edgar import edgar_days
from assets.resources import lake_and_settings
from assets.upkeep import compaction, vacuum, withdrawals
from filinglake.pipeline.edgar_listing import FOLLOWS_NOTHING, LONGEST_DAILY_GAP, end_passed
from filinglake.pipeline.edgar_state import FetchState
from filinglake.settings.operations import OperationsSettings
from filinglake.sources.edgar.dates import DAY, TIME_ZONE
from filinglake.storage.releases import Releases
from jobs.building import BUILD_ASSETS, TRIED_TWICE

UNATTENDED_ASSETS = [edgar_days, withdrawals, compaction, vacuum]

nightly_job = dg.define_asset_job(
    "nightly",
    selection=[edgar_days, *BUILD_ASSETS],
    description="Fetches the followed filings of some days' indexes, builds and publishes.",
)
maintain_job = dg.define_asset_job(
    "maintain",
    selection=[withdrawals, *BUILD_ASSETS, compaction, vacuum],
    description="Takes out what the SEC withdrew, compacts the tables and deletes old releases.",
)


def schedules(settings: OperationsSettings) -> list[dg.ScheduleDefinition]:
    status = dg.DefaultScheduleStatus["RUNNING" if settings.autostart else "STOPPED"]
    return [
        dg.ScheduleDefinition(
            name=name,
            job=job,
            cron_schedule=cron,
            execution_fn=request,
            description=request.__doc__,
            execution_timezone=TIME_ZONE,
            default_status=status,
        )
        for name, job, cron, request in (
            ("nightly_schedule", nightly_job, settings.nightly, _every_missed_day),
            ("weekly_schedule", maintain_job, settings.weekly, _upkeep),
        )
    ]


def _every_missed_day(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """One run for all the days since the last index that was read, however many were missed."""
    files, settings = lake_and_settings()
    if not settings.edgar.follows_something:
        return dg.SkipReason(FOLLOWS_NOTHING)
    if ended := end_passed(settings.edgar):
        return dg.SkipReason(ended)
    last = context.scheduled_execution_time.date() - DAY
    read: date = FetchState.load(files).last_index_day or last
    # The raw store's own fetch closes a longer gap, and gives a new company its history.
    first = max(min(read + DAY, last), last - LONGEST_DAILY_GAP)
    return dg.RunRequest(
        run_config={"ops": {"raw_store": {"config": {"fetch": True}}}},
        tags={
            "dagster/asset_partition_range_start": str(first),
            "dagster/asset_partition_range_end": str(last),
            **TRIED_TWICE,
        },
    )


def _upkeep(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Reconciliation with EDGAR's rebuilt indexes, then compaction and vacuum."""
    releases = Releases(lake_and_settings()[0])
    if not releases.exist() or releases.head().live is None:
        return dg.SkipReason("The lake has no release yet.")
    return dg.RunRequest(tags=TRIED_TWICE)
