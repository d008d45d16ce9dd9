"""The job that scores the live release on `evaluation.questions`, and its schedule."""

from contextlib import closing

import dagster as dg

from assets.resources import engine_for, lake_and_settings, lake_from_environment
from filinglake.lake import Lake
from filinglake.settings.root import Settings
from filinglake.storage.releases import Releases


@dg.op(description="Logs the live release's scores to MLflow, and fails if they have dropped.")
def evaluate_release() -> dg.Output[None]:
    # Imported here, so that every build does not pay for MLflow's import.
    from filinglake.evaluation.rerank_batches import BatchScorer, reading_plan
    from filinglake.evaluation.watching import watch

    lake = Lake(*lake_from_environment())
    with closing(engine_for(reading_plan(lake))) as engine:
        watched = watch(lake, BatchScorer(engine))
    summary = watched.summary
    metadata = {
        "release": summary.release,
        "questions": summary.questions,
        "mlflow_run": summary.run_id,
        **{name: estimate.mean for name, estimate in summary.metrics.items()},
    }
    if watched.drop:
        # The release stays live. A failed run is what the alerts are sent for.
        raise dg.Failure(watched.drop, metadata, allow_retries=False)
    return dg.Output(None, metadata=metadata)


@dg.job(
    name="evaluate",
    description="Scores the live release. It takes no lock and holds no filing back.",
    resource_defs={"io_manager": dg.mem_io_manager},
)
def evaluation_job() -> None:
    evaluate_release()


def evaluation_schedule(settings: Settings) -> dg.ScheduleDefinition:
    running = settings.operations.autostart

    @dg.schedule(
        name="evaluation",
        job=evaluation_job,
        cron_schedule=settings.evaluation.schedule,
        execution_timezone="America/New_York",
        default_status=dg.DefaultScheduleStatus["RUNNING" if running else "STOPPED"],
    )
    def tick() -> dg.RunRequest | dg.SkipReason:
        files, current = lake_and_settings()
        releases = Releases(files)
        if not releases.exist() or releases.head().live is None:
            return dg.SkipReason("The lake has no release yet.")
        if current.evaluation.questions is None:
            return dg.SkipReason("Set evaluation.questions to have the live release scored.")
        return dg.RunRequest()

    return tick
