"""The Dagster instance in which a lake's runs are recorded."""

from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import dagster as dg

from assets.policies import DAGSTER_FOLDER
from filinglake.settings.root import Settings
from filinglake.storage.files import LakeFiles


def dagster_home(files: LakeFiles, settings: Settings) -> Path:
    if settings.dagster.home:
        return settings.dagster.home.resolve()
    home = files.local_folder / DAGSTER_FOLDER
    if not (home / "dagster.yaml").exists():
        template = (package_files("dagster_project") / "dagster.yaml").read_bytes()
        LakeFiles.at(home).write("dagster.yaml", template)
    return home


def open_instance(files: LakeFiles, settings: Settings) -> dg.DagsterInstance:
    """For a run inside a command, whose output goes to the terminal."""
    home = dagster_home(files, settings)
    overrides: dict[str, Any] = {
        # Capturing it too would start four processes for each run.
        "compute_logs": {
            "module": "dagster._core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",
        }
    }
    if not settings.dagster.home:
        overrides["event_log_storage"] = {
            "module": "dagster_project.event_log",
            "class": "ConnectedEventLog",
            "config": {"base_dir": str(home / "history" / "runs")},
        }
    return dg.DagsterInstance.local_temp(str(home), overrides=overrides)
