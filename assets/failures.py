"""Why a Dagster run failed, in words for a person."""

from typing import Any

import dagster as dg


def reason_of(failure: dg.DagsterEvent) -> str:
    """Our own error's words, from under those that Dagster wraps around them."""
    data: Any = failure.event_specific_data
    error = data.error
    while error and error.cause and error.cls_name.startswith(("Dagster", "RetryRequested")):
        error = error.cause
    if error is None:
        return str(failure.message)
    kind, _, words = error.message.strip().partition(": ")
    return str(words if kind.startswith(("filinglake.", "assets.", "dagster.")) else error.message)
