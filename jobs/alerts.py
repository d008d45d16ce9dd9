"""Sensors that call operations.webhook. A command calls it by itself."""

from typing import Any

import dagster as dg

from assets.failures import reason_of
from assets.policies import from_command_line
from assets.resources import lake_from_environment
from filinglake.pipeline.webhook import alert


@dg.run_failure_sensor(default_status=dg.DefaultSensorStatus.RUNNING)
def failure_sensor(context: dg.RunFailureSensorContext) -> None:
    """Sends operations.webhook the reason for each failed run that will not be tried again."""
    run = context.dagster_run
    if run.tags.get("dagster/will_retry") != "true" and not from_command_line(run):
        failures = context.get_step_failure_events()
        reason = reason_of(failures[0] if failures else context.failure_event)
        steps = [failure.step_key for failure in failures]
        alert(*lake_from_environment(), run.job_name, "failed", reason, run.run_id, steps)


@dg.asset_sensor(dg.AssetKey("raw_store"), default_status=dg.DefaultSensorStatus.RUNNING)
def gap_sensor(context: dg.SensorEvaluationContext, event: dg.EventLogEntry) -> None:
    """Sends operations.webhook what a fetch could not get, though its run went on."""
    assert event.asset_materialization
    gaps: Any = event.asset_materialization.metadata.get("edgar_gaps")
    run = context.instance.get_run_by_id(event.run_id)
    if gaps and gaps.value and run and not from_command_line(run):
        reason, steps = " ".join(gaps.value), ["raw_store"]
        alert(*lake_from_environment(), run.job_name, "left gaps", reason, run.run_id, steps)
