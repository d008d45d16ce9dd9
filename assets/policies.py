"""What the assets have in common: their pool, how fresh they should be, and when to try again."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import dagster as dg

from filinglake.pipeline.build import Build
from filinglake.sources.edgar.errors import EdgarUnavailableError

POOL = "lake"
"""One run at a time may write, so the others wait in Dagster's queue rather than for the lock."""

DAGSTER_FOLDER = "dagster"
"""Where a lake keeps its own Dagster instance."""

LAKE_TAG = "filinglake/lake"
FROM_COMMAND_LINE = {"filinglake/started_by": "command line"}

# A late run warns; a missed one fails.
NIGHTLY = dg.FreshnessPolicy.time_window(timedelta(hours=36), timedelta(hours=28))
WEEKLY = dg.FreshnessPolicy.time_window(timedelta(days=9), timedelta(days=8))


def from_command_line(run: dg.DagsterRun) -> bool:
    return FROM_COMMAND_LINE.items() <= run.tags.items()


@contextmanager
def outlasting_outages(context: dg.AssetExecutionContext, build: Build) -> Iterator[None]:
    """Has Dagster run the step again later if EDGAR is out of reach. A person is told at once."""
    try:
        yield
    except EdgarUnavailableError as error:
        settings = build.plan.settings.operations
        if from_command_line(context.run) or context.retry_number >= settings.retries:
            raise
        raise dg.RetryRequested(settings.retries, settings.retry_seconds) from error
