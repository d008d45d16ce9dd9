"""Checks what a build wrote to a table. Great Expectations is loaded only if there is any."""

from collections.abc import Iterable

from expectations.loading import import_great_expectations
from expectations.slices import Slice, changed_filings
from expectations.verdict import Verdict
from filinglake.pipeline.engine import Engine
from filinglake.pipeline.plan import Plan
from filinglake.storage import schemas
from filinglake.storage.schemas import Table

# A table's rows are validated for the filings that changed in any of these.
_CHANGED_IN = {
    schemas.FILINGS: (schemas.FILINGS,),
    schemas.DOCUMENTS: (schemas.DOCUMENTS, schemas.FILINGS),
    schemas.PAGES: (schemas.PAGES, schemas.FILINGS),
    schemas.TABLES: (schemas.TABLES, schemas.FILINGS),
    schemas.CHUNKS: (schemas.CHUNKS, schemas.FILINGS),
    schemas.EMBEDDINGS: (schemas.CHUNKS,),
    schemas.PAGE_INDEX: (schemas.PAGE_INDEX, schemas.CHUNKS),
}
# These have no rows by filing, and are validated whenever they or these tables have changed.
_ACCOUNTS_FOR = {schemas.QUARANTINE: (schemas.INPUTS, schemas.OUTCOMES)}


def check_table(plan: Plan, engine: Engine, table: Table) -> Verdict:
    verdict = Verdict()
    for scope in _slices(plan, engine, table):
        import_great_expectations()
        from expectations.validation import validate

        found = validate(table, scope)
        verdict.rows += found.rows
        verdict.warnings += found.warnings
        verdict.faults, verdict.data_docs = found.faults, found.data_docs or verdict.data_docs
        if verdict.faults:
            break
    return verdict


def _slices(plan: Plan, engine: Engine, table: Table) -> Iterable[Slice]:
    sources = (table, *_CHANGED_IN.get(table, ()), *_ACCOUNTS_FOR.get(table, ()))
    versions = {each.name: engine.warehouse.version(each) for each in sources}
    if plan.base and versions.items() <= plan.base.tables.items():
        return []
    if table is schemas.EMBEDDINGS and plan.encoder is None:
        return []
    if table in _CHANGED_IN:
        return changed_filings(plan, engine, *_CHANGED_IN[table])
    return [Slice(plan, engine)]
