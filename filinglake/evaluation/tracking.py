"""MLflow: one run for each result, in the lake or at a tracking URI."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from filinglake.errors import FilinglakeError
from filinglake.evaluation import run_contents as contents
from filinglake.evaluation.results import Result
from filinglake.evaluation.summary import HEADLINE, Summary
from filinglake.evaluation.traces import log_traces
from filinglake.settings.evaluation import EvaluationSettings

_ARTIFACT_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("trace_tags", "value"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)

# MLflow's seven retries would keep a user waiting four minutes for a mistyped address.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
logging.getLogger("mlflow").setLevel(logging.WARNING)


class Tracker:
    """Connects at once, so that a wrong address shows before any question is asked."""

    def __init__(self, local_folder: Path, settings: EvaluationSettings) -> None:
        folder, given = local_folder / "mlflow", settings.tracking_uri
        own = URL.create("sqlite", database=str(folder / "mlflow.db"))
        self.is_own = not given
        """Whether the runs are kept in the lake."""
        self.uri = given.get_secret_value() if given else str(own)
        self.place = "evaluation.tracking_uri" if given else str(own.database)
        """For users to read: a configured address may hold a password."""
        # A server stores artifacts itself. With a database, MLflow would use the working folder.
        served = self.uri.startswith(("http", "databricks"))
        self.artifacts = None if served else (folder / "artifacts").as_uri()
        self._settings = settings
        # Two first evaluations at once would both try to create the database.
        with self._explained(), nullcontext() if served else FileLock(folder / "setup.lock"):
            self.client = MlflowClient(self.uri, registry_uri=self.uri)
            self.experiment_id = self._experiment()

    def log(
        self,
        results: Sequence[Result],
        summaries: Sequence[Summary],
        extras: Collection[str] = (),
        tags: Mapping[str, str] | None = None,
    ) -> None:
        """The first is the baseline. Sets each `run_id`. `extras` adds `plots` and `traces`."""
        names = [contents.run_name(each.suite, each.condition, each.provenance) for each in results]
        for name, result, summary in zip(names, results, summaries, strict=True):
            labels = {"suite": result.suite, "condition": result.condition, **(tags or {})}
            if baseline_run := summaries[0].run_id:
                labels["baseline_run"] = baseline_run
                labels[MLFLOW_RUN_NOTE] = contents.comparison(summary, names[0])
            with self.run(name, labels) as run_id:
                self._fill(run_id, result, summary, results[0], extras)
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

    def _fill(
        self,
        run_id: str,
        result: Result,
        summary: Summary,
        baseline: Result,
        extras: Collection[str],
    ) -> None:
        now = time.time_ns() // 1_000_000
        self.client.log_batch(
            run_id,
            metrics=[Metric(name, value, now, 0) for name, value in contents.figures(summary)],
            params=contents.parameters(result.provenance),
        )
        self.client.log_inputs(run_id, contents.question_sets(result))
        for name, table in contents.tables(result, summary, baseline).items():
            self.client.log_table(run_id, table, f"{name}.json")
        if "plots" in extras:
            from filinglake.evaluation.plots import plots  # Matplotlib is slow to import.

            for name, figure in plots(result, summary):
                self.client.log_figure(run_id, figure, f"plots/{name}.png")
        if "traces" in extras:
            log_traces(self.uri, self.experiment_id, run_id, result)

    def _experiment(self) -> str:
        name = self._settings.experiment
        if not (known := self.client.get_experiment_by_name(name)):
            return str(self.client.create_experiment(name, self.artifacts))
        if known.lifecycle_stage == "deleted":
            self.client.restore_experiment(known.experiment_id)
        if self.is_own and known.artifact_location != self.artifacts:
            _move_artifacts(self.place, known.artifact_location, str(self.artifacts))
        return str(known.experiment_id)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, ImportError, OSError) as error:
            if self.is_own:
                raise FilinglakeError(
                    f"MLflow cannot use {self.place} ({error}). If the lake is read-only, set"
                    " evaluation.tracking_uri to a server, or give `eval` --no-log."
                ) from error
            # MLflow's messages quote the address, which may hold a password.
            cause = getattr(error, "error_code", type(error).__name__)
            raise FilinglakeError(
                f"MLflow cannot log to evaluation.tracking_uri ({cause}). Check the address, the"
                " credentials and that the server is up, or unset it to log in the lake."
            ) from None


def _move_artifacts(database: str, old: str, new: str) -> None:
    """MLflow keeps whole addresses and has no call to change them when a lake moves."""
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, column in _ARTIFACT_COLUMNS:
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1)"
                f" WHERE instr({column}, :old) = 1",
                {"old": old, "new": new},
            )
