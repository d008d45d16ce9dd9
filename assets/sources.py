"""Assets that bring files into the raw store."""

import time
from pathlib import Path

import dagster as dg

from assets.running import Results, check_spec, table_results, table_spec
from filinglake.pipeline.build import Build
from filinglake.pipeline.steps import StepReport
from filinglake.sources.local import find_files
from filinglake.storage.schemas import INPUTS, REMOVALS


class RawStoreConfig(dg.Config):
    paths: list[str] = []  # noqa: RUF012  (pydantic copies defaults)
    """Files, folders or archives to add."""
    metadata: str | None = None
    """A CSV or JSONL file whose rows override what the filings say of themselves."""


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "raw_store",
            description="Each distinct file, compressed, under its content hash.",
            group_name="sources",
        ),
        table_spec(INPUTS, ["raw_store"]),
        table_spec(REMOVALS, []),
    ],
    check_specs=[check_spec(INPUTS), check_spec(REMOVALS)],
)
def raw_store(config: RawStoreConfig, build: dg.ResourceParam[Build]) -> Results:
    started, before = time.perf_counter(), build.intake.counts.copy()
    if config.paths:
        sidecar = Path(config.metadata) if config.metadata else None
        paths = [Path(path) for path in config.paths]
        build.take_in(find_files(paths, build.plan.settings.parsing, sidecar))
    counts = build.intake.counts - before
    yield dg.MaterializeResult(
        asset_key="raw_store",
        metadata={
            "dagster/uri": build.plan.files.uri_of("raw"),
            "files_given": counts["given"],
            "files_read": counts["read"],
        },
    )
    report = StepReport(seconds=time.perf_counter() - started)
    report.written[INPUTS.name] = counts["read"]
    yield from table_results(build, (INPUTS, REMOVALS), report)
