"""Raw files to filings, documents, pages and tables."""

from functools import partial
from typing import Any

import pyarrow as pa

from filinglake.errors import SkippedInputError, UnreadableInputError
from filinglake.pipeline.catalogue import wanted
from filinglake.pipeline.engine import Stage, Work
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.sandbox import run_sandboxed
from filinglake.pipeline.stages.reading import OUTPUTS, read_input, result_of
from filinglake.storage.delta import sql_list
from filinglake.storage.raw import get_raw
from filinglake.storage.schemas import OUTCOMES


def parse_stage(plan: Plan) -> Stage:
    def source(work: Work) -> str:
        return f"""
            SELECT filing_id, input_hash, content_hash, name, overrides, size AS weight
            FROM ({wanted(plan)}) w WHERE filing_id IN {sql_list(work.filing_ids)}"""

    return Stage(
        name="parse",
        pending=f"""
            SELECT w.filing_id, w.input_hash, w.size AS weight FROM ({wanted(plan)}) w
            LEFT ANTI JOIN (
                SELECT f.* FROM filings f LEFT SEMI JOIN outcomes o ON f.input_hash = o.input_hash
                WHERE f.recipe = '{plan.parse_recipe}'
            ) done ON w.filing_id = done.filing_id AND w.input_hash = done.input_hash""",
        source=source,
        function=partial(parse_inputs, plan),
        outputs=OUTPUTS,
        task_weight=100_000,
        commit_weight=32_000_000,
    )


def parse_inputs(plan: Plan, inputs: pa.RecordBatch) -> pa.RecordBatch:
    return pa.concat_batches([_parse_input(plan, row) for row in inputs.to_pylist()])


def _parse_input(plan: Plan, row: dict[str, Any]) -> pa.RecordBatch:
    # Read outside the sandbox: a store that is down must fail the build, not quarantine a file.
    data = get_raw(plan.files, row["content_hash"])
    settings = plan.settings.parsing
    outcome = {"input_hash": row["input_hash"], "filing_id": row["filing_id"]}
    try:
        return run_sandboxed(settings, read_input, data, row, settings, plan.parse_recipe)
    except (SkippedInputError, UnreadableInputError) as error:
        outcome["outcome"] = "skipped" if isinstance(error, SkippedInputError) else "quarantined"
        outcome |= {"reason": str(error), "recipe": plan.limits_recipe}
        return result_of({OUTCOMES.name: [outcome]})
