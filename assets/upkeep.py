"""The weekly assets: withdrawals, compaction and vacuum."""

import shutil
import time
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg

from assets.policies import DAGSTER_FOLDER, POOL, WEEKLY, outlasting_outages
from assets.publishing import publish
from filinglake.answering.audit import Audit
from filinglake.pipeline import upkeep
from filinglake.pipeline.build import Build
from filinglake.pipeline.edgar_fetch import fetch_relisted
from filinglake.pipeline.edgar_withdrawals import reconcile
from filinglake.pipeline.plan import Plan


@dg.asset(group_name="sources", pool=POOL, freshness_policy=WEEKLY)
def withdrawals(
    context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]
) -> dg.MaterializeResult[None]:
    """The filings that have left EDGAR's quarterly indexes, recorded in `removals`.

    Those that the indexes now list under another filer, form or date are fetched again.
    """
    with outlasting_outages(context, build):
        found = reconcile(build.engine.warehouse, build.plan.settings)
        corrected = fetch_relisted(build, found.relisted)
    return dg.MaterializeResult(
        metadata={
            "quarters_compared": found.quarters,
            "filings_compared": found.compared,
            "withdrawn": len(found.withdrawn),
            "withdrawn_filings": found.withdrawn,
            "unlisted_but_standing": found.unconfirmed,
            "fetched_again": corrected,
        }
    )


@dg.asset(deps=["release"], group_name="upkeep", pool=POOL, freshness_policy=WEEKLY)
def compaction(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
    """The tables in fewer files, without the vectors of encoders that no release has."""
    started = time.perf_counter()
    upkeep.drop_unused_vectors(build.plan, build.engine.warehouse)
    fewer = upkeep.compact(build.engine.warehouse) + Audit(build.plan.files).compact()
    seconds = round(time.perf_counter() - started, 2)
    return dg.MaterializeResult(metadata={"files_merged": fewer, "compaction_seconds": seconds})


@dg.asset(deps=["compaction"], group_name="upkeep", pool=POOL, freshness_policy=WEEKLY)
def vacuum(
    context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]
) -> dg.MaterializeResult[None]:
    """Deletes the files that no recent, pinned or candidate release needs, and old runs."""
    vacuumed = upkeep.vacuum(build.plan)
    # Compaction and vacuum both made new table versions, which the next night would take for news.
    publish(context, build)
    forgotten = {"runs_forgotten": _forget_old_runs(context.instance, build.plan)}
    return dg.MaterializeResult(metadata=asdict(vacuumed) | forgotten)


def _forget_old_runs(instance: dg.DagsterInstance, plan: Plan) -> int:
    home = plan.files.local_folder / DAGSTER_FOLDER
    if instance.is_ephemeral or Path(instance.root_directory) != home:
        return 0  # A user's own instance is theirs to keep.
    before = datetime.now(UTC) - timedelta(days=plan.settings.operations.keep_run_days)
    runs = [
        run for run in instance.get_runs(dg.RunsFilter(updated_before=before)) if run.is_finished
    ]
    for run in runs:
        instance.delete_run(run.run_id)
        # Dagster empties a run's database and leaves the file, and the run's logs.
        for path in (home / "history" / "runs").glob(f"{run.run_id}.db*"):
            path.unlink(missing_ok=True)
        shutil.rmtree(home / "storage" / run.run_id, ignore_errors=True)
    return len(runs)
