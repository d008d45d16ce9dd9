"""The one partitioned asset: each day's index on EDGAR, and the filings wanted from it."""

import warnings
from datetime import date
from typing import Any

import dagster as dg

from assets.policies import NIGHTLY, POOL, outlasting_outages
from assets.running import records_metadata
from filinglake.pipeline.build import Build
from filinglake.pipeline.edgar_fetch import fetch_days
from filinglake.sources.edgar.dates import FIRST_DAILY_INDEX, TIME_ZONE

INDEX_DAYS = dg.DailyPartitionsDefinition(start_date=str(FIRST_DAILY_INDEX), timezone=TIME_ZONE)

# Dagster records an event for each day of a run, and a year's are written in seconds.
_DAYS_IN_A_RUN = 366

warnings.filterwarnings("ignore", "Parameter `backfill_policy`", dg.BetaWarning)


@dg.asset(
    partitions_def=INDEX_DAYS,
    backfill_policy=dg.BackfillPolicy.multi_run(_DAYS_IN_A_RUN),
    group_name="sources",
    pool=POOL,
    freshness_policy=NIGHTLY,
)
def edgar_days(context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]) -> None:
    """The followed filings of each day's EDGAR index, in the raw store. A closed day has none."""
    days = context.partition_keys
    with outlasting_outages(context, build):
        fetched = fetch_days(build, date.fromisoformat(days[0]), date.fromisoformat(days[-1]))
    for day in days:
        tally = fetched.tally(day)
        facts: dict[str, Any] = {"has_index": day in fetched.by_list, **tally, **fetched.rates()}
        facts["dagster/partition_row_count"] = tally["selected"]
        if sample := fetched.samples.get(day):
            facts["preview"] = records_metadata([entry._asdict() for entry in sample])
        context.add_asset_metadata(facts, partition_key=day)
