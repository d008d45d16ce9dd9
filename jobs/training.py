"""The job that trains the page scorer or the reranker, and registers it in MLflow."""

from pathlib import Path
from typing import Literal

import dagster as dg

from assets.resources import lake_from_environment
from filinglake.lake import Lake


class TrainingConfig(dg.Config):
    model: Literal["page-scorer", "reranker"] = "page-scorer"
    questions: list[str] = []  # noqa: RUF012  (pydantic copies defaults)
    """Files of labelled questions, or FinanceBench folders. With none, questions are generated."""


@dg.op(description="Fits a model to the live release. The `training` settings say how.")
def train_model(config: TrainingConfig) -> dg.Output[str]:
    # Imported here, so that every build does not pay for what only training needs.
    from filinglake.evaluation.suites.loading import load_path
    from filinglake.training.running import train

    sets = [load_path(Path(path)) for path in config.questions]
    trained = train(Lake(*lake_from_environment()), config.model, sets)
    return dg.Output(
        str(trained.folder),
        metadata={
            "registered_model": trained.name,
            "version": trained.version,
            "mlflow_run": trained.run_id,
            "settings": trained.settings,
            "labelled_questions": trained.labelled,
            "generated_questions": trained.generated,
            **{f"held_out_{name}": test.value for name, test in trained.held_out.items()},
        },
    )


@dg.job(
    name="train",
    description="Trains a model and registers it. It publishes nothing.",
    resource_defs={"io_manager": dg.mem_io_manager},
)
def training_job() -> None:
    train_model()
