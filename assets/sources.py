"""The asset that brings files into the raw store, from disk and from EDGAR."""

import time
from pathlib import Path
from typing import Any

import dagster as dg

from assets.policies import NIGHTLY, POOL, outlasting_outages
from assets.running import Results, check_spec, table_results, table_spec
from filinglake.pipeline.build import Build
from filinglake.pipeline.steps import StepReport
from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.local import find_files
from filinglake.storage.schemas import INPUTS, REMOVALS


class RawStoreConfig(dg.Config):
    paths: list[str] = []  # noqa: RUF012  (pydantic copies defaults)
    """Files, folders or archives to add."""
    metadata: str | None = None
    """A CSV or JSONL file whose rows override what the filings say of themselves."""
    fetch: bool = False
    """Fetch whatever the lake lacks of the filings that it follows on EDGAR."""
    selection: dict = {}  # type: ignore[type-arg]  # noqa: RUF012  (Dagster takes a bare dict only)
    """Settings of the `edgar` section for this run alone."""


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "raw_store",
            deps=["edgar_days"],
            description="Each distinct file, compressed, under its content hash.",
            group_name="sources",
            freshness_policy=NIGHTLY,
        ),
        table_spec(INPUTS, ["raw_store"]),
        table_spec(REMOVALS, ["withdrawals"]),
    ],
    check_specs=[check_spec(INPUTS), check_spec(REMOVALS)],
    pool=POOL,
)
def raw_store(
    context: dg.AssetExecutionContext, config: RawStoreConfig, build: dg.ResourceParam[Build]
) -> Results:
    started, before = time.perf_counter(), build.intake.counts.copy()
    with outlasting_outages(context, build):
        from_edgar = _take_in(config, build)
    report = StepReport(seconds=time.perf_counter() - started)
    counts = build.intake.counts - before
    report.written[INPUTS.name] = counts["read"]
    # The first check loads Great Expectations, which keeps one core busy for seconds.
    build.begin_parsing()
    yield dg.MaterializeResult(
        asset_key="raw_store",
        metadata={
            "dagster/uri": build.plan.files.uri_of("raw"),
            "files_given": counts["given"],
            "files_read": counts["read"],
            "seconds": round(report.seconds, 2),
            **from_edgar,
        },
    )
    yield from table_results(build, (INPUTS, REMOVALS), report)


def _take_in(config: RawStoreConfig, build: Build) -> dict[str, Any]:
    """Returns what the fetch did, if there was one."""
    settings = build.plan.settings
    sidecar = Path(config.metadata) if config.metadata else None
    files = find_files([Path(path) for path in config.paths], settings.parsing, sidecar)
    edgar = EdgarSettings(**settings.edgar.model_dump() | config.selection)
    if not (config.fetch or edgar.follows_something):
        if config.paths:
            build.take_in(files)
        return {}

    # A lake of local files need not load the HTTP client.
    from filinglake.pipeline.edgar_fetch import catch_up, narrow_feeds

    if config.paths:
        build.take_in(narrow_feeds(files, build.plan.files, edgar))
    if not config.fetch:
        return {}
    fetched = catch_up(build, edgar)
    build.gaps = fetched.gaps
    facts = {**fetched.tally(), **fetched.rates(), "gaps": fetched.gaps}
    return {f"edgar_{name}": value for name, value in facts.items()}
