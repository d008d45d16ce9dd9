"""Staging the search index: only what changed since the base release is loaded."""

import time
from dataclasses import replace

from filinglake.errors import FilinglakeError
from filinglake.index.backends import begin_update, can_extend
from filinglake.index.rows import INDEX_ROWS
from filinglake.pipeline.engine import Engine, Work
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.progress import Progress
from filinglake.pipeline.stages.chunk import lacking
from filinglake.pipeline.stages.embed import embedded_chunks
from filinglake.pipeline.steps import PAGE_OF_KEYS, StepReport, measure, works
from filinglake.storage.delta import Query, sql_list
from filinglake.storage.schemas import PAGE_INDEX

# Characters of text joined with their vectors at a time, for each core.
_LOAD_WEIGHT = 6_000_000

_GONE = """
    SELECT old.filing_id, old.input_hash, 0 AS weight
    FROM (SELECT DISTINCT filing_id, input_hash, recipe FROM published_page_index) old
    LEFT ANTI JOIN (SELECT DISTINCT filing_id, input_hash, recipe FROM page_index) fresh
    ON old.filing_id = fresh.filing_id AND old.input_hash = fresh.input_hash
       AND old.recipe = fresh.recipe"""


def stage_index(plan: Plan, engine: Engine, progress: Progress) -> StepReport:
    """The report's result is the new state of the index, which no reader sees yet."""
    started = time.perf_counter()
    if measure(engine, Query(lacking(plan, PAGE_INDEX.name)))[0]:
        raise FilinglakeError("The page index is behind the filings. Run the whole build first.")
    if not extends_base(plan):
        plan = replace(plan, base=None)
    added = plan.query(f"""
        SELECT f.filing_id, f.input_hash, f.characters + f.pages AS weight FROM filings f
        LEFT SEMI JOIN ({plan.unpublished(PAGE_INDEX.name)}) u ON f.filing_id = u.filing_id""")
    filings, weight = measure(engine, added)
    gone = measure(engine, plan.query(_GONE))[0] if plan.base else 0
    if plan.base and not filings and not gone:
        return StepReport(result=plan.base.index)

    dimension = plan.encoder.dimension if plan.encoder else None
    extended = plan.base.index if plan.base else None
    update = begin_update(plan.files, plan.settings.index, extended, dimension)
    for work in works(engine, plan.query(_GONE), PAGE_OF_KEYS, gone):
        update.remove(work.filing_ids)
    with progress("index", weight) as advance:
        for work in works(engine, added, _LOAD_WEIGHT * engine.commit_scale, filings):
            engine.load(Query(index_rows(plan, work)), update.loader(), update.on_workers)
            advance(work.weight)
        (total,) = engine.rows(Query("SELECT COUNT(*) AS pages FROM page_index"))
        report = StepReport(result=update.finish(total["pages"]), removed=gone, weight=weight)
    report.written["search_index"] = filings
    report.seconds = time.perf_counter() - started
    return report


def index_rows(plan: Plan, work: Work) -> str:
    """SQL for these filings' pages in the layout of INDEX_ROWS."""
    chunk = ", ".join(
        f"'{name}', {name}" for name in INDEX_ROWS.field("chunks").type.value_type.names
    )
    columns = ", ".join(f"{'c' if name == 'chunks' else 'p'}.{name}" for name in INDEX_ROWS.names)
    return f"""
        SELECT {columns} FROM page_index p
        LEFT JOIN (
            SELECT filing_id, sequence, page, ARRAY_AGG(NAMED_STRUCT({chunk})) AS chunks
            FROM ({embedded_chunks(plan, work.filing_ids, "number > 0")}) embedded
            GROUP BY filing_id, sequence, page
        ) c ON p.filing_id = c.filing_id AND p.sequence = c.sequence AND p.page = c.page
        WHERE p.filing_id IN {sql_list(work.filing_ids)}"""


def extends_base(plan: Plan) -> bool:
    if plan.base is None:
        return False
    same_model = (plan.base.encoder or {}).get("fingerprint", "none") == plan.model
    return same_model and can_extend(plan.files, plan.settings.index, plan.base.index)
