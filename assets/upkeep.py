"""The weekly assets: withdrawals, compaction and vacuum."""

import time
from dataclasses import asdict

import dagster as dg

from assets.policies import POOL, WEEKLY, outlasting_outages
from assets.publishing import publish
from filinglake.pipeline import upkeep
from filinglake.pipeline.build import Build
from filinglake.pipeline.edgar_withdrawals import reconcile


@dg.asset(group_name="upkeep", pool=POOL, freshness_policy=WEEKLY)
def withdrawals(
    context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]
) -> dg.MaterializeResult[None]:
    """The filings that have left EDGAR's quarterly indexes, recorded in `removals`."""
    with outlasting_outages(context, build):
        found = reconcile(build.engine.warehouse, build.plan.settings)
    return dg.MaterializeResult(
        metadata={
            "quarters_compared": found.quarters,
            "filings_compared": found.compared,
            "withdrawn": len(found.withdrawn),
            "withdrawn_filings": found.withdrawn,
            "unlisted_but_standing": found.unconfirmed,
        }
    )


@dg.asset(deps=["release"], group_name="upkeep", pool=POOL, freshness_policy=WEEKLY)
def compaction(
    context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]
) -> dg.MaterializeResult[None]:
    """The same rows in fewer files."""
    started = time.perf_counter()
    fewer = upkeep.compact(build.engine.warehouse)
    # The small files can be vacuumed only when no kept release names them.
    publish(context, build)
    seconds = round(time.perf_counter() - started, 2)
    return dg.MaterializeResult(metadata={"files_merged": fewer, "compaction_seconds": seconds})


@dg.asset(deps=["compaction"], group_name="upkeep", pool=POOL, freshness_policy=WEEKLY)
def vacuum(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
    """Deletes the files that no recent, pinned or candidate release needs."""
    return dg.MaterializeResult(metadata=asdict(upkeep.vacuum(build.plan)))
