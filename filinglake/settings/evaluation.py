"""Where evaluations are logged, and the questions that guard a release."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from filinglake.settings.section import Section


class EvaluationSettings(Section):
    tracking_uri: SecretStr | None = None
    """An MLflow server or database. Empty for a SQLite file in the lake."""
    experiment: str = "filinglake"
    """The MLflow experiment that runs are logged to."""
    questions: Path | None = None
    """What the promotion gate and the scheduled evaluation ask: a file of your own questions, or
    a folder in FinanceBench's layout. Empty for neither."""
    metric: Literal["page_recall_at_5", "doc_recall_at_5", "ndcg_at_10", "ndcg_at_20", "mrr"] = (
        "page_recall_at_5"
    )
    """The measure by which the gate and the scheduled evaluation compare two releases."""
    significance: float = Field(default=0.05, gt=0, lt=1)
    """A drop counts when a one-sided paired test gives a p-value below this."""
    schedule: str = "0 8 * * *"
    """When the scheduled evaluation runs, as a cron line in New York time."""

    @field_validator("questions")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        """The lake remembers it, and later commands run in other folders."""
        return path.expanduser().resolve() if path and path != Path() else None
