"""Assets for the Delta tables that the stages write."""

import dagster as dg

from assets.policies import POOL
from assets.running import Results, check_spec, run_step, table_results, table_spec
from filinglake.pipeline.build import Build
from filinglake.storage import schemas
from filinglake.storage.schemas import Table


def _step_asset(step: str, deps: dict[Table, list[str]]) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=step,
        specs=[table_spec(table, upstream) for table, upstream in deps.items()],
        check_specs=[check_spec(table) for table in deps],
        pool=POOL,
    )
    def written(context: dg.AssetExecutionContext, build: dg.ResourceParam[Build]) -> Results:
        yield from table_results(build, list(deps), run_step(context, build, step))

    return written


parsed = _step_asset(
    "parse",
    {
        schemas.OUTCOMES: ["inputs"],
        schemas.QUARANTINE: ["outcomes"],
        schemas.FILINGS: ["inputs", "removals"],
        schemas.DOCUMENTS: ["filings"],
        schemas.PAGES: ["documents"],
        schemas.TABLES: ["documents"],
    },
)
chunks = _step_asset("chunk", {schemas.CHUNKS: ["pages"]})
embeddings = _step_asset("embed", {schemas.EMBEDDINGS: ["chunks"]})
page_index = _step_asset("page_index", {schemas.PAGE_INDEX: ["embeddings", "pages"]})
