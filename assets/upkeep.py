"""The weekly assets: withdrawals, compaction and vacuum."""

import time
from dataclasses import asdict

import dagster as dg

from assets.policies import POOL, WEEKLY, outlasting_outages
from assets.publishing import publish
from filinglake.answering.audit import Audit
from filinglake.pipeline import upkeep
from filinglake.pipeline.build import Build
from filinglake.pipeline.edgar_withdrawals import reconcile


@dg.asset(group_name="sources", pool=POOL, freshness_policy=WEEKLY)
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
def compaction(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
    """The same rows in fewer files."""
    started = time.perf_counter()
    fewer = upkeep.compact(build.engine.warehouse) + Audit(build.plan.files).compact()
    seconds = round(time.perf_counter() - started, 2)
    return dg.MaterializeResult(metadata={"files_merged": fewer, "compaction_seconds": seconds})


@dg.asset(deps=["compaction"], group_name="upkeep", pool=POOL, freshness_policy=WEEKLY)
def vacuum(
    context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]
) -> dg.MaterializeResult[None]:
    """Deletes the files that no recent, pinned or candidate release needs."""
    vacuumed = upkeep.vacuum(build.plan)
    # Compaction and vacuum both made new table versions, which the next night would take for news.
    publish(context, build)
    return dg.MaterializeResult(metadata=asdict(vacuumed))
