"""Evaluates schedules and sensors and runs what they ask for, as the daemon would."""

from datetime import datetime, time
from functools import cache
from zoneinfo import ZoneInfo

import dagster as dg

from dagster_project.definitions import defs


@cache
def repository():
    return defs.get_repository_def()


def tick(instance, name, day):
    at = datetime.combine(day, time(3), ZoneInfo("America/New_York"))
    with dg.build_schedule_context(
        instance, scheduled_execution_time=at, repository_def=repository()
    ) as context:
        return repository().get_schedule_def(name).evaluate_tick(context)


def sense(instance, name, cursor=None):
    with dg.build_sensor_context(instance, cursor, repository_def=repository()) as context:
        return repository().get_sensor_def(name).evaluate_tick(context)


def launch(instance, job, request, **options):
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    return (
        repository()
        .get_job(job)
        .execute_in_process(
            request.run_config | quiet, instance=instance, tags=request.tags, **options
        )
    )


def night(instance, edgar, morning, **options):
    edgar.today = morning
    (request,) = tick(instance, "nightly_schedule", morning).run_requests
    return launch(instance, "nightly", request, **options)


def facts(result, node):
    """The metadata of a node's materialisations, by partition or else by asset."""
    return {
        each.partition or each.asset_key.path[-1]: {
            name: value.value for name, value in each.metadata.items()
        }
        for each in result.asset_materializations_for_node(node)
    }
