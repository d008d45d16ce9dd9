"""Running the Dagster assets from the command line, as the schedules do."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, Literal

import dagster as dg

from assets.policies import FROM_COMMAND_LINE, LAKE_TAG
from assets.resources import engine_for
from dagster_project.commands import job_named
from dagster_project.instance import open_instance
from filinglake.errors import FilinglakeError, UsageError
from filinglake.pipeline.build import Build, open_build
from filinglake.pipeline.journal import record_run
from filinglake.settings.root import Choices
from filinglake_app.output import counted, tell
from filinglake_app.progress import show_progress, show_questions


@contextmanager
def building(
    location: str | Path, choices: Choices, job: str = "build", **options: Any
) -> Iterator[Build]:
    """Holds the writer lock, and records the run. The options are those of `open_build`."""
    try:
        # Standard output is for the result alone, whatever a library prints on the way.
        with (
            redirect_stdout(sys.stderr),
            open_build(location, choices, engine_for, progress=show_progress, **options) as build,
            _recorded(build, job),
        ):
            yield build
    except Exception as error:
        _alert(location, choices, job, "failed", str(error))
        raise
    if build.gaps:
        _alert(location, choices, job, "left gaps", " ".join(build.gaps))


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


def promote_candidate(
    location: str | Path, choices: Choices, name: str, *, force: bool = False
) -> Build:
    from filinglake.evaluation.gate import guard_promotion

    # Promoting is a build with the candidate's settings, so it takes in what has changed since.
    with building(location, choices, "promote", promote=name, create=False) as build:
        if not force:
            guard_promotion(location, choices, name, show_questions)
        run_to_completion(build)
    return build


@contextmanager
def _recorded(build: Build, job: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # A wrong call is no run, and whatever stopped this one may stop the record too.
        if build.totals or not isinstance(error, UsageError):
            with suppress(Exception):
                record_run(build, job, str(error))
        raise
    record_run(build, job)


def _alert(
    location: str | Path,
    choices: Choices,
    job: str,
    outcome: Literal["failed", "left gaps"],
    reason: str,
) -> None:
    """Only where nobody is watching, as under cron."""
    if not sys.stderr.isatty():
        from filinglake.pipeline.webhook import alert

        try:
            alert(location, choices, job, outcome, reason)
        except FilinglakeError as error:
            tell(f"note: {error}")


def _close_abandoned_runs(instance: dg.DagsterInstance, build: Build) -> None:
    """We hold the lock, so any command that Dagster still shows as running was killed."""
    tags = FROM_COMMAND_LINE | {LAKE_TAG: build.plan.files.uri}
    running = dg.RunsFilter(tags=tags, statuses=[dg.DagsterRunStatus.STARTED])
    for run in instance.get_runs(running):
        instance.report_run_failed(run, "The command was killed before it finished.")
