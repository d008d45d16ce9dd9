"""The Dagster instance in which a lake's runs are recorded."""

from importlib.resources import files as package_files
from pathlib import Path

import dagster as dg

from filinglake.settings.root import Settings
from filinglake.storage.files import LakeFiles


def dagster_home(files: LakeFiles, settings: Settings) -> Path:
    if settings.dagster.home:
        return settings.dagster.home.resolve()
    home = files.local_folder / "dagster"
    if not (home / "dagster.yaml").exists():
        template = (package_files("dagster_project") / "dagster.yaml").read_bytes()
        LakeFiles.at(home).write("dagster.yaml", template)
    return home


def open_instance(files: LakeFiles, settings: Settings) -> dg.DagsterInstance:
    """For a run inside a command, whose output goes to the terminal."""
    # Capturing it too would start four processes for each run.
    uncaptured = {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
    home = str(dagster_home(files, settings))
    return dg.DagsterInstance.local_temp(home, overrides={"compute_logs": uncaptured})
