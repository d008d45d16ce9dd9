"""The jobs that commands run. A build loads its own assets alone, to start sooner."""

from functools import cache

import dagster as dg

from assets.resources import build_resource
from jobs.building import BUILD_ASSETS, build_job

building = dg.Definitions(
    assets=BUILD_ASSETS,
    jobs=[build_job],
    resources={"build": build_resource},
    # A run's steps share the writer lock and one engine, which spreads the work itself.
    executor=dg.in_process_executor,
)


@cache
def job_named(name: str) -> dg.JobDefinition:
    if name == build_job.name:
        return building.resolve_job_def(name)
    from jobs.nightly import UNATTENDED_ASSETS, maintain_job

    upkeep = dg.Definitions(assets=UNATTENDED_ASSETS, jobs=[maintain_job])
    return dg.Definitions.merge(building, upkeep).resolve_job_def(name)
