"""Trained models in MLflow: a run for the training, and a version in the registry."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mlflow.entities import Metric
from mlflow.exceptions import MlflowException

from filinglake.evaluation.run_contents import parameters
from filinglake.evaluation.statistics import Paired
from filinglake.evaluation.tracking import Tracker
from filinglake.storage.releases import MODELS_FOLDER


def register(
    tracker: Tracker,
    name: str,
    folder: Path,
    provenance: Mapping[str, Any],
    losses: Sequence[float],
    validation: Mapping[str, Paired],
) -> tuple[str, int]:
    """Returns the run's id and the model's version."""
    client, now = tracker.client, time.time_ns() // 1_000_000
    metrics = [Metric("loss", loss, now, step) for step, loss in enumerate(losses)] + [
        Metric(f"held_out/{measure}{suffix}", value, now, 0)
        for measure, test in validation.items()
        for suffix, value in (
            ("", test.value),
            ("_untrained", test.baseline),
            ("_p_value", test.p_value),
        )
    ]
    with tracker.run(f"train: {folder.name}", {"training": name}) as run_id:
        client.log_batch(run_id, metrics=metrics, params=parameters(provenance))
        client.log_artifacts(run_id, str(folder), "model")
        try:
            client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        source = f"{client.get_run(run_id).info.artifact_uri}/model"
        tags = {"folder": f"{MODELS_FOLDER}/{folder.name}"}
        version = client.create_model_version(name, source, run_id, tags=tags)
    return run_id, int(version.version)
