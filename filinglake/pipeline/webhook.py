"""Telling a person, through operations.webhook, why the lake is not current."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any, Literal

import httpx
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from filinglake.errors import FilinglakeError
from filinglake.lake import lake_files
from filinglake.settings.root import Choices

# Chat services refuse longer messages.
_LONGEST_REASON = 2500


def alert(
    location: str | Path,
    choices: Choices,
    job: str,
    outcome: Literal["failed", "left gaps"],
    reason: str,
    run_id: str | None = None,
    steps: Sequence[str | None] = (),
) -> None:
    """The lake itself is not read: it may be what is broken."""
    webhook = choices.over().operations.webhook
    if webhook is None:
        return
    lake, reason = lake_files(location, choices).uri, reason[:_LONGEST_REASON]
    message = {
        # Escaped as Slack asks, so that a file's name cannot mention a channel or pose as a link.
        "text": escape(f"filinglake: {job} {outcome} for the lake {lake}. {reason}", quote=False),
        "lake": lake,
        "job": job,
        "run_id": run_id,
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


@retry(
    retry=retry_if_exception_type(httpx.HTTPError),
    stop=stop_after_attempt(3),
    wait=wait_exponential(),
    reraise=True,
)
def _post(url: str, message: dict[str, Any]) -> None:
    httpx.post(url, json=message, timeout=10).raise_for_status()
