"""What `dagster dev` and `filinglake ui` load. It needs no service, secret or lake."""

import dagster as dg

from dagster_project import commands
from filinglake.settings.root import Choices
from jobs.alerts import failure_sensor, gap_sensor
from jobs.answering import answering_job
from jobs.evaluation import evaluation_job, evaluation_schedule
from jobs.nightly import UNATTENDED_ASSETS, maintain_job, nightly_job, schedules
from jobs.sensors import backlog_sensor, dead_run_sensor, drop_folder_sensor
from jobs.training import training_job

_settings = Choices.gather().over()

defs = dg.Definitions.merge(
    commands.building,
    dg.Definitions(
        assets=UNATTENDED_ASSETS,
        jobs=[nightly_job, maintain_job, evaluation_job, training_job, answering_job],
        schedules=[*schedules(_settings.operations), evaluation_schedule(_settings)],
        sensors=[drop_folder_sensor, backlog_sensor, dead_run_sensor, failure_sensor, gap_sensor],
    ),
)
