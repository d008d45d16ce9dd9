import json
import shutil

import pytest

from filinglake.evaluation.tracking import Tracker
from filinglake.settings.evaluation import EvaluationSettings


@pytest.fixture(scope="session")
def empty_mlflow(tmp_path_factory):
    """Making MLflow's tables takes seconds, so the tests copy them."""
    folder = tmp_path_factory.mktemp("mlflow")
    Tracker(folder, EvaluationSettings())
    return folder / "mlflow"


@pytest.fixture
def tracked_lake(own_lake, empty_mlflow):
    shutil.copytree(empty_mlflow, own_lake / "mlflow", dirs_exist_ok=True)
    return own_lake


@pytest.fixture
def write_jsonl(tmp_path):
    def write(name, rows):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write
