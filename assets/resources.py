"""The resource that every asset works through: one locked build of the lake."""

import os
from collections.abc import Iterator
from contextlib import ExitStack

import dagster as dg
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from assets.failures import reason_of
from assets.policies import LAKE_TAG
from assets.spark import spark_engine
from filinglake.errors import LakeBusyError
from filinglake.lake import lake_files
from filinglake.pipeline.build import Build, open_build
from filinglake.pipeline.engine import Engine
from filinglake.pipeline.journal import record_run
from filinglake.pipeline.local import LocalEngine
from filinglake.pipeline.plan import Plan
from filinglake.settings.root import Choices, Settings
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Releases

_LOCK_POLL_SECONDS = 2


def engine_for(plan: Plan) -> Engine:
    if plan.settings.build.engine == "spark":
        return spark_engine(plan)
    return LocalEngine(plan.warehouse(), plan.settings.build.workers)


def lake_from_environment() -> tuple[str, Choices]:
    """The lake that this code location serves."""
    return os.environ.get("FILINGLAKE_LAKE", "lake"), Choices.gather()


def lake_and_settings() -> tuple[LakeFiles, Settings]:
    """For schedules and sensors, which only read. The lake need not exist yet."""
    location, choices = lake_from_environment()
    files = lake_files(location, choices)
    return files, choices.over(Releases(files).remembered_settings())


@dg.resource(description="The lake named by FILINGLAKE_LAKE, locked for the length of the run.")
def build_resource(context: dg.InitResourceContext) -> Iterator[Build]:
    location, choices = lake_from_environment()
    if context.instance and context.run:
        context.instance.add_run_tags(
            context.run.run_id, {LAKE_TAG: lake_files(location, choices).uri}
        )
    # The pool keeps Dagster's runs apart, but a command may hold the lake.
    when_free = Retrying(
        retry=retry_if_exception_type(LakeBusyError),
        stop=stop_after_delay(choices.over().operations.lock_wait_seconds),
        wait=wait_fixed(_LOCK_POLL_SECONDS),
        reraise=True,
    )
    with ExitStack() as stack:
        build = when_free(lambda: stack.enter_context(open_build(location, choices, engine_for)))
        yield build
        if context.instance and context.run:
            failed = context.instance.all_logs(context.run.run_id, dg.DagsterEventType.STEP_FAILURE)
            failure = reason_of(failed[0].get_dagster_event()) if failed else None
            record_run(build, context.run.job_name, failure)
