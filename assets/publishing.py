"""Assets for the search index and the release."""

import dagster as dg

from assets.policies import NIGHTLY, POOL
from assets.running import rate_metadata, run_check, run_step
from expectations.verdict import require_passed
from filinglake.pipeline.build import Build
from filinglake.storage.releases import Release
from filinglake.storage.schemas import ALL_TABLES


@dg.asset(
    deps=["page_index", "chunks", "embeddings"],
    group_name="serving",
    pool=POOL,
    freshness_policy=NIGHTLY,
)
def search_index(
    context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]
) -> dg.MaterializeResult[None]:
    """The next state of the keyword and vector index. No reader sees it before its release."""
    report = run_step(context, build, "search_index")
    metadata = rate_metadata(report, report.written["search_index"])
    return dg.MaterializeResult(metadata=metadata | {"state": report.result})


@dg.asset(
    deps=["search_index", "tables", "quarantine"],
    group_name="serving",
    pool=POOL,
    freshness_policy=NIGHTLY,
)
def release(
    context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]
) -> dg.MaterializeResult[None]:
    """What readers see: a version of each table, the settings, the model and the index."""
    published = publish(context, build)
    return dg.MaterializeResult(
        metadata={
            "release": published.number,
            "new": published.number in build.published,
            "candidate": build.candidate,
            "settings": published.settings,
            **published.counts,
        }
    )


def publish(context: dg.AssetExecutionContext, build: Build) -> Release:
    # Checks block only their own run, so those that this run left out are made up for here.
    require_passed([run_check(build, ALL_TABLES[name]) for name in build.unchecked()])
    if build.staged is None:
        run_step(context, build, "search_index")
    return build.publish()
