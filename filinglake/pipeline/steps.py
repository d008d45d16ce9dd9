"""The steps that bring the tables up to date, on whichever engine."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from filinglake.pipeline.catalogue import IN_QUARANTINE, wanted
from filinglake.pipeline.engine import Engine, Stage, Work
from filinglake.pipeline.local import LocalEngine
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.progress import Progress
from filinglake.pipeline.sandbox import close_sandboxes
from filinglake.pipeline.stages.chunk import chunk_stage
from filinglake.pipeline.stages.embed import embed_stage, page_index_stage
from filinglake.pipeline.stages.parse import parse_stage
from filinglake.storage.delta import Query
from filinglake.storage.schemas import (
    CHUNKS,
    DOCUMENTS,
    FILINGS,
    PAGE_INDEX,
    PAGES,
    QUARANTINE,
    TABLES,
    Table,
)

# The most keys that reach the driver, or stand in one SQL statement, but for `most_filings`.
PAGE_OF_KEYS = 5000
_FILINGS_PER_SCALE = 25  # 200 for each of Spark's cores.


@dataclass
class StepReport:
    written: Counter[str] = field(default_factory=Counter)
    """Rows, by table."""
    removed: int = 0
    """Filings that were taken out."""
    weight: int = 0
    seconds: float = 0.0
    result: Any = None
    """What the step hands on, as JSON."""


Step = Callable[[Plan, Engine, Progress], StepReport]


def parse(plan: Plan, engine: Engine, progress: Progress) -> StepReport:
    """Read one batch of inputs, and take out the filings that are no longer wanted."""
    stage = parse_stage(plan)
    batch = plan.settings.build.batch_filings
    report = run_stage(stage, engine, progress, limit=batch)
    # An unreadable new version has just cost its filing the old rows, which are restored now.
    fallbacks = f"""
        SELECT p.* FROM ({stage.pending}) p LEFT SEMI JOIN outcomes o
        ON p.filing_id = o.filing_id AND o.outcome <> 'parsed'"""
    while report.weight and engine.rows(Query(f"{fallbacks} LIMIT 1")):
        run_stage(stage, engine, progress, batch, fallbacks, report)
    # `documents` is written first and deleted last, so it knows of every half-written filing.
    report.removed = _prune(engine, f"({wanted(plan)})", (FILINGS, TABLES, PAGES, DOCUMENTS))
    report.written[QUARANTINE.name] = _update_quarantine(engine)
    if report.weight:
        begin_early(chunk_stage(plan), engine)
    return report


def chunk(plan: Plan, engine: Engine, progress: Progress) -> StepReport:
    report = run_stage(chunk_stage(plan), engine, progress)
    # No later stage needs these processes, and their memory would add to the build's peak.
    close_sandboxes()
    report.removed = _prune(engine, FILINGS.name, (CHUNKS,))
    return report


def embed(plan: Plan, engine: Engine, progress: Progress) -> StepReport:
    if plan.encoder is None:
        return StepReport()
    return run_stage(embed_stage(plan, plan.encoder), engine, progress)


def index_pages(plan: Plan, engine: Engine, progress: Progress) -> StepReport:
    report = run_stage(page_index_stage(plan), engine, progress)
    report.removed = _prune(engine, FILINGS.name, (PAGE_INDEX,))
    return report


def run_stage(
    stage: Stage,
    engine: Engine,
    progress: Progress,
    limit: int | None = None,
    pending: str | None = None,
    report: StepReport | None = None,
) -> StepReport:
    report = report or StepReport()
    started = time.perf_counter()
    pending = pending or stage.pending
    if limit is not None:
        pending = f"SELECT * FROM ({pending}) p ORDER BY filing_id LIMIT {limit}"
    filings, weight = measure(engine, Query(pending))
    if not filings:
        return report
    with progress(stage.name, weight) as advance:
        commit_weight = stage.commit_weight * engine.commit_scale
        for work in works(engine, Query(pending), commit_weight, filings):
            if len(stage.outputs) > 1:
                # Until the last output is written again, the filing must count as not done.
                engine.delete(stage.outputs[-1], work.filing_ids)
            report.written.update(engine.apply(stage, work, advance))
    report.weight += weight
    report.seconds += time.perf_counter() - started
    return report


def begin_early(stage: Stage, engine: Engine, limit: int = PAGE_OF_KEYS) -> None:
    """Lets idle cores start on a stage while the caller checks the tables before it."""
    if isinstance(engine, LocalEngine):
        weight = stage.commit_weight * engine.commit_scale
        if work := next(works(engine, Query(stage.pending), weight, limit), None):
            engine.begin(stage, work)


def measure(engine: Engine, pending: Query) -> tuple[int, int]:
    """How many filings are pending, and their weight."""
    sql = f"SELECT COUNT(*) AS filings, SUM(weight + 1) AS weight FROM ({pending.sql}) p"
    (row,) = engine.rows(Query(sql, pending.pinned))
    return row["filings"], row["weight"] or 0


def most_filings(commit_scale: int) -> int:
    """In one piece of work. Each scans whole tables, so a large cluster takes larger ones."""
    return max(PAGE_OF_KEYS, _FILINGS_PER_SCALE * commit_scale)


def works(engine: Engine, pending: Query, weight: int, filings: int) -> Iterator[Work]:
    """The first `filings` pending ones, by id, in groups of about this weight."""
    after, most = "", most_filings(engine.commit_scale)
    while filings > 0:
        sql = f"""
            SELECT * FROM ({pending.sql}) p WHERE filing_id > '{after}'
            ORDER BY filing_id LIMIT {min(filings, most)}"""
        rows = engine.rows(Query(sql, pending.pinned))
        if not rows:
            return
        yield from _grouped(rows, weight)
        after, filings = rows[-1]["filing_id"], filings - len(rows)


def _grouped(rows: list[dict[str, Any]], weight: int) -> Iterator[Work]:
    start = held = 0
    for end, row in enumerate(rows, 1):
        held += row["weight"] + 1
        if held >= weight or end == len(rows):
            group = rows[start:end]
            yield Work([r["filing_id"] for r in group], [r["input_hash"] for r in group], held)
            start, held = end, 0


def _prune(engine: Engine, kept: str, tables: Sequence[Table]) -> int:
    """Delete from the tables each filing that the last of them holds and `kept` doesn't."""
    stale = Query(f"""
        SELECT held.filing_id FROM (SELECT DISTINCT filing_id FROM {tables[-1].name}) held
        LEFT ANTI JOIN (SELECT filing_id FROM {kept} k) kept ON held.filing_id = kept.filing_id
        LIMIT {PAGE_OF_KEYS}""")
    removed = 0
    while keys := [row["filing_id"] for row in engine.rows(stale)]:
        for table in tables:
            engine.delete(table, keys)
        removed += len(keys)
    return removed


def _update_quarantine(engine: Engine) -> int:
    """Returns how many files entered it."""
    cleared = Query(f"""
        SELECT q.input_id FROM quarantine q LEFT ANTI JOIN ({IN_QUARANTINE}) bad
        ON q.input_id = bad.input_id AND q.reason = bad.reason LIMIT {PAGE_OF_KEYS}""")
    while keys := [row["input_id"] for row in engine.rows(cleared)]:
        engine.delete(QUARANTINE, keys)
    entering = Query(f"""
        SELECT bad.* FROM ({IN_QUARANTINE}) bad LEFT ANTI JOIN quarantine q
        ON q.input_id = bad.input_id LIMIT {PAGE_OF_KEYS}""")
    entered = 0
    while rows := engine.rows(entering):
        engine.warehouse.replace(QUARANTINE, [], pa.Table.from_pylist(rows, QUARANTINE.schema))
        entered += len(rows)
    return entered
