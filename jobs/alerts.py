"""Telling a person, through a webhook, why the lake is not current."""

from collections.abc import Sequence
from html import escape
from typing import Any

import dagster as dg
import httpx
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from assets.policies import from_command_line
from assets.resources import lake_from_environment
from filinglake.errors import FilinglakeError
from filinglake.lake import lake_files

# Chat services refuse longer messages.
_LONGEST_REASON = 2500


@dg.run_failure_sensor(default_status=dg.DefaultSensorStatus.RUNNING)
def failure_sensor(context: dg.RunFailureSensorContext) -> None:
    """Sends operations.webhook the reason for each failed run that will not be tried again."""
    if context.dagster_run.tags.get("dagster/will_retry") != "true":
        failures = context.get_step_failure_events()
        steps = [failure.step_key for failure in failures]
        _alert(context.dagster_run, "failed", steps, _reason(context, failures))


@dg.asset_sensor(dg.AssetKey("raw_store"), default_status=dg.DefaultSensorStatus.RUNNING)
def gap_sensor(context: dg.SensorEvaluationContext, event: dg.EventLogEntry) -> None:
    """Sends operations.webhook what a fetch could not get, though its run went on."""
    assert event.asset_materialization
    gaps: Any = event.asset_materialization.metadata.get("edgar_gaps")
    run = context.instance.get_run_by_id(event.run_id)
    if gaps and gaps.value and run and not from_command_line(run):
        _alert(run, "left gaps", ["raw_store"], " ".join(gaps.value))


def _alert(run: dg.DagsterRun, outcome: str, steps: Sequence[str | None], reason: str) -> None:
    # The lake itself is not read: it may be what is broken.
    location, choices = lake_from_environment()
    webhook = choices.over().operations.webhook
    if webhook is None:
        return
    lake, reason = lake_files(location, choices).uri, reason[:_LONGEST_REASON]
    text = f"filinglake: {run.job_name} {outcome} for the lake {lake}. {reason}"
    message = {
        # Escaped as Slack asks, so that a file's name cannot mention a channel or pose as a link.
        "text": escape(text, quote=False),
        "lake": lake,
        "job": run.job_name,
        "run_id": run.run_id,
        "steps": steps,
        "reason": reason,
    }
    try:
        _post(webhook.get_secret_value(), message)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # httpx would quote the address, which is the secret.
        answered = isinstance(error, httpx.HTTPStatusError) and error.response.status_code
        cause = f"HTTP status {answered}" if answered else type(error).__name__
        raise FilinglakeError(f"operations.webhook did not take the alert ({cause}).") from None


def _reason(context: dg.RunFailureSensorContext, failures: Sequence[dg.DagsterEvent]) -> str:
    """Our own error's words, from under those that Dagster wraps around them."""
    event: Any = failures[0] if failures else context.failure_event
    error = event.event_specific_data.error
    while error and error.cause and error.cls_name.startswith(("Dagster", "RetryRequested")):
        error = error.cause
    if error is None:
        return str(event.message)
    kind, _, words = error.message.strip().partition(": ")
    return str(words if kind.startswith(("filinglake.", "assets.", "dagster.")) else error.message)


@retry(
    retry=retry_if_exception_type(httpx.HTTPError),
    stop=stop_after_attempt(3),
    wait=wait_exponential(),
    reraise=True,
)
def _post(url: str, message: dict[str, Any]) -> None:
    httpx.post(url, json=message, timeout=10).raise_for_status()
