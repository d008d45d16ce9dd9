"""The job that brings every table up to date and publishes."""

import dagster as dg

from assets.publishing import release, search_index
from assets.sources import raw_store
from assets.tables import chunks, embeddings, page_index, parsed

BUILD_ASSETS = [raw_store, parsed, chunks, embeddings, page_index, search_index, release]

build_job = dg.define_asset_job(
    "build",
    selection=BUILD_ASSETS,
    description="Adds files, does one batch of pending work, checks it and publishes.",
)

TRIED_TWICE = {"dagster/max_retries": "1", "dagster/retry_strategy": "ALL_STEPS"}
"""Tags for an unattended run. Steps hand state to each other in memory, so all run again."""
