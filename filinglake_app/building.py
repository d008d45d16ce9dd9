"""Running the Dagster assets from the command line, as the schedules do."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import dagster as dg

from assets.policies import FROM_COMMAND_LINE, LAKE_TAG
from assets.resources import engine_for
from dagster_project.commands import job_named
from dagster_project.instance import open_instance
from filinglake.pipeline.build import Build, open_build
from filinglake.settings.root import Choices
from filinglake_app.output import counted, tell
from filinglake_app.progress import show_progress


@contextmanager
def building(location: str | Path, choices: Choices, **options: Any) -> Iterator[Build]:
    """Holds the writer lock. The options are those of `open_build`."""
    # Standard output is for the result alone, whatever a library prints on the way.
    with (
        redirect_stdout(sys.stderr),
        open_build(location, choices, engine_for, progress=show_progress, **options) as build,
    ):
        yield build


def run_job(build: Build, job: str, ops: dict[str, Any] | None = None) -> dg.ExecuteInProcessResult:
    with open_instance(build.plan.files, build.plan.settings) as instance:
        _close_abandoned_runs(instance, build)
        return job_named(job).execute_in_process(
            run_config={
                "ops": {name: {"config": config} for name, config in (ops or {}).items()},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            instance=instance,
            resources={"build": build},
            tags=FROM_COMMAND_LINE | {LAKE_TAG: build.plan.files.uri},
        )


def run_to_completion(build: Build, sources: dict[str, Any] | None = None) -> None:
    """Runs the build job once for each batch. `sources` configures the raw store's asset."""
    run_job(build, "build", {"raw_store": sources or {}})
    while left := build.pending():
        tell(f"Published release {build.published[-1]}; {counted(left, 'filing')} to go.")
        run_job(build, "build")


def build_lake(location: str | Path, choices: Choices, paths: Sequence[Path]) -> Build:
    with building(location, choices) as build:
        run_to_completion(build, {"paths": [str(path) for path in paths]})
    return build


def _close_abandoned_runs(instance: dg.DagsterInstance, build: Build) -> None:
    """We hold the lock, so any command that Dagster still shows as running was killed."""
    tags = FROM_COMMAND_LINE | {LAKE_TAG: build.plan.files.uri}
    running = dg.RunsFilter(tags=tags, statuses=[dg.DagsterRunStatus.STARTED])
    for run in instance.get_runs(running):
        instance.report_run_failed(run, "The command was killed before it finished.")
