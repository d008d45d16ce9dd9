"""What `dagster dev` and `filinglake ui` load. It needs no service, secret or lake."""

import dagster as dg

from assets.resources import build_resource
from jobs.building import BUILD_ASSETS, build_job

defs = dg.Definitions(
    assets=BUILD_ASSETS,
    jobs=[build_job],
    resources={"build": build_resource},
    # A run's steps share the writer lock and one engine, which spreads the work itself.
    executor=dg.in_process_executor,
)
