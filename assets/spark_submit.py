"""Launching a step with `spark-submit`, through Dagster Pipes."""

import os
import subprocess
import sys

import dagster as dg

from filinglake.errors import FilinglakeError
from filinglake.pipeline.build import Build
from filinglake.pipeline.steps import StepReport
from filinglake.storage.schemas import ALL_TABLES
from spark_jobs.jars import spark_home
from spark_jobs.messages import Order, Outcome
from spark_jobs.session import launch_properties, python_environment
from spark_jobs.submit import SCRIPTS


def submit_step(context: dg.AssetExecutionContext, build: Build, step: str) -> StepReport:
    """The job's log goes to the run's. What it validated is not validated again."""
    # A session of this process would keep the cluster's cores from the job.
    build.engine.close()
    properties = launch_properties(build.plan.settings, build.plan.files)
    command = [str(spark_home() / "bin" / "spark-submit"), "--deploy-mode", "client"]
    for name, value in properties.items():
        command += ["--conf", f"{name}={value}"]
    with dg.open_pipes_session(
        context,
        context_injector=dg.PipesTempFileContextInjector(),
        message_reader=dg.PipesTempFileMessageReader(),
        extras=Order(build.plan).to_extras(),
    ) as pipes:
        environment = {**os.environ, **python_environment(), **pipes.get_bootstrap_env_vars()}
        # Standard output is kept for the command's result.
        job = subprocess.run(
            [*command, SCRIPTS[step]], env=environment, stdout=sys.__stderr__, check=False
        )
    (message,) = pipes.get_custom_messages() or [{}]
    if "report" not in message:
        ended = f"The Spark job `{step}` ended with status {job.returncode}. See its output above."
        raise FilinglakeError(message.get("error", ended))
    outcome = Outcome.from_json(message)
    for name, verdict in outcome.verdicts.items():
        build.validated[build.engine.warehouse.version(ALL_TABLES[name])] = verdict
    return outcome.report
