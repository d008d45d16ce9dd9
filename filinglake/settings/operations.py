"""What Dagster's daemon does unattended."""

from pathlib import Path

from pydantic import NonNegativeFloat, NonNegativeInt, SecretStr

from filinglake.settings.section import Section


class OperationsSettings(Section):
    autostart: bool = False
    """Start the nightly and weekly schedules without switching them on in Dagster."""
    nightly: str = "0 3 * * *"
    """When to fetch and publish, as a cron line in New York time. EDGAR indexes from 22:00."""
    weekly: str = "0 12 * * 0"
    """When to reconcile, compact and vacuum. EDGAR rebuilds its full indexes on Saturdays."""
    drop_folder: Path | None = None
    """A folder whose new and changed files are added as they arrive."""
    webhook: SecretStr | None = None
    """An address that is sent JSON when a run has failed for good, or has left gaps."""
    retries: NonNegativeInt = 3
    """How often a run's step is tried again while EDGAR is out of reach."""
    retry_seconds: NonNegativeFloat = 900
    """The wait before each of those tries."""
    keep_run_days: NonNegativeInt = 90
    """How long `maintain` leaves a run in the history of the lake's own Dagster instance."""
    lock_wait_seconds: NonNegativeFloat = 7200
    """How long a run waits for another writer of the lake to finish."""
