"""MLflow: one run for each result, in the lake or at a tracking URI."""

import json
import logging
import os
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from filinglake.errors import FilinglakeError
from filinglake.evaluation.results import Result
from filinglake.evaluation.summary import HEADLINE, Summary
from filinglake.evaluation.traces import log_traces
from filinglake.settings.evaluation import EvaluationSettings

_LONGEST_PARAMETER = 6000
"""MLflow's limit."""

# MLflow's seven retries would keep a user waiting four minutes for a mistyped address.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
logging.getLogger("mlflow").setLevel(logging.WARNING)


def tracking_uri(local_folder: Path, settings: EvaluationSettings) -> str:
    if settings.tracking_uri:
        return settings.tracking_uri.get_secret_value()
    return f"sqlite:///{local_folder / 'mlflow' / 'mlflow.db'}"


class Tracker:
    """Connects at once, so that a wrong address shows before any question is asked."""

    def __init__(self, local_folder: Path, settings: EvaluationSettings) -> None:
        self.uri = tracking_uri(local_folder, settings)
        self.place = "evaluation.tracking_uri" if settings.tracking_uri else self.uri
        """For users to read: a configured address may hold a password."""
        self._settings = settings
        folder = local_folder / "mlflow"
        folder.mkdir(parents=True, exist_ok=True)
        # Two first evaluations at once would both try to create the database.
        with FileLock(folder / "setup.lock"), self._explained():
            self.client = MlflowClient(self.uri, registry_uri=self.uri)
            self.experiment_id = self._experiment(folder / "artifacts")

    def log(
        self,
        result: Result,
        summary: Summary,
        extras: Collection[str] = (),
        tags: Mapping[str, str] | None = None,
    ) -> None:
        """Sets the summary's `run_id`. `extras` adds `plots` and `traces`."""
        labels = {"suite": result.suite, "condition": result.condition, **(tags or {})}
        with self.run(f"{result.suite}: {result.condition}", labels) as run_id:
            self._fill(run_id, result, summary, extras)
        summary.run_id = run_id

    @contextmanager
    def run(self, name: str, tags: Mapping[str, str]) -> Iterator[str]:
        """Opens a run and gives its id."""
        with self._explained():
            run = self.client.create_run(self.experiment_id, tags=dict(tags), run_name=name)
            status = "FAILED"
            try:
                yield run.info.run_id
                status = "FINISHED"
            finally:
                self.client.set_terminated(run.info.run_id, status)

    def latest(self, tag: str, value: str) -> Result | None:
        """The scores and parameters of the last finished run that has this tag."""
        having = f"tags.`{tag}` = '{value}' AND status = 'FINISHED'"
        with self._explained(), TemporaryDirectory() as folder:
            runs = self.client.search_runs([self.experiment_id], having, max_results=1)
            if not runs:
                return None
            path = self.client.download_artifacts(runs[0].info.run_id, "questions.json", folder)
            table = json.loads(Path(path).read_text("utf-8"))
        rows = pd.DataFrame(table["data"], columns=table["columns"]).set_index(["set", "id"])
        data, scores = runs[0].data, rows[list(HEADLINE)].astype(float)
        return Result(
            data.tags["suite"], data.tags["condition"], scores, rows[[]], rows[[]], {}, data.params
        )

    def _fill(self, run_id: str, result: Result, summary: Summary, extras: Collection[str]) -> None:
        now = time.time_ns() // 1_000_000
        self.client.log_batch(
            run_id,
            metrics=[Metric(name, value, now, 0) for name, value in _figures(summary)],
            params=parameters(result.provenance),
        )
        # A user's column may bear the name of one of ours.
        columns = [result.details, result.scores, result.groups.add_prefix("by/")]
        tables = {
            "questions": pd.concat(columns, axis="columns").reset_index(),
            "breakdowns": pd.DataFrame(summary.breakdowns),
            "unscored": pd.DataFrame(summary.unscored.items(), columns=["id", "reason"]),
        }
        for name, table in tables.items():
            if len(table):
                self.client.log_table(run_id, table, f"{name}.json")
        if "plots" in extras:
            from filinglake.evaluation.plots import plots  # Matplotlib is slow to import.

            for name, figure in plots(result, summary):
                self.client.log_figure(run_id, figure, f"plots/{name}.png")
        if "traces" in extras:
            log_traces(self.uri, self.experiment_id, run_id, result)

    def _experiment(self, artifacts: Path) -> str:
        name = self._settings.experiment
        known = self.client.get_experiment_by_name(name)
        # A server stores artifacts itself. With a database, MLflow would use the working folder.
        location = None if self.uri.startswith(("http", "databricks")) else artifacts.as_uri()
        if known and known.lifecycle_stage == "deleted":
            self.client.restore_experiment(known.experiment_id)
        if known and not self._settings.tracking_uri and known.artifact_location != location:
            # The lake was moved or copied, and MLflow would go on writing to the old place.
            self.client.rename_experiment(known.experiment_id, f"{name} {known.experiment_id}")
            known = None
        return str(known.experiment_id if known else self.client.create_experiment(name, location))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError, ImportError) as error:
            if not self._settings.tracking_uri:
                raise FilinglakeError(f"MLflow cannot use {self.uri}: {error}") from error
            # MLflow's messages quote the address, which may hold a password.
            cause = getattr(error, "error_code", type(error).__name__)
            raise FilinglakeError(
                f"MLflow cannot log to evaluation.tracking_uri ({cause}). Check the address, the"
                " credentials and that the server is up, or unset it to log in the lake."
            ) from None


def _figures(summary: Summary) -> Iterator[tuple[str, float]]:
    yield "questions", summary.questions
    yield "questions_unscored", len(summary.unscored)
    for name, estimate in summary.metrics.items():
        yield name, estimate.mean
        if "/" not in name:
            yield f"interval/{name}_low", estimate.low
            yield f"interval/{name}_high", estimate.high
    for kind, count in summary.misses.items():
        yield f"misses/{kind}", count
    for name, ms in summary.latency_ms.items():
        yield f"latency_ms_{name}", ms
    for name, test in summary.against_baseline.items():
        yield f"against_baseline/{name}_change", test.change.mean
        yield f"against_baseline/{name}_p_value", test.p_value


def parameters(values: Mapping[str, Any]) -> list[Param]:
    return [
        Param(name, (value if isinstance(value, str) else json.dumps(value))[:_LONGEST_PARAMETER])
        for name, value in values.items()
    ]
