"""The resource that every asset works through: one locked build of the lake."""

import os
from collections.abc import Iterator

import dagster as dg

from assets.spark import spark_engine
from filinglake.pipeline.build import Build, open_build
from filinglake.pipeline.engine import Engine
from filinglake.pipeline.local import LocalEngine
from filinglake.pipeline.plan import Plan
from filinglake.settings.root import Choices


def engine_for(plan: Plan) -> Engine:
    if plan.settings.build.engine == "spark":
        return spark_engine(plan)
    return LocalEngine(plan.warehouse(), plan.settings.build.workers)


def lake_from_environment() -> tuple[str, Choices]:
    """The lake that this code location serves."""
    return os.environ.get("FILINGLAKE_LAKE", "lake"), Choices.gather()


@dg.resource(description="The lake named by FILINGLAKE_LAKE, locked for the length of the run.")
def build_resource() -> Iterator[Build]:
    with open_build(*lake_from_environment(), engine_for) as build:
        yield build
