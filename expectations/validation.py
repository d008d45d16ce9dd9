"""Runs a table's suite on a slice with Great Expectations, and writes its Data Docs page."""

from functools import cache
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.render.renderer import ValidationResultsPageRenderer
from great_expectations.render.view import DefaultJinjaPageView

from expectations import filing_suites, intake_suites, search_suites
from expectations.slices import Slice
from expectations.verdict import Verdict
from filinglake.storage.schemas import Table

SUITES = {
    "inputs": intake_suites.inputs,
    "removals": intake_suites.removals,
    "outcomes": intake_suites.outcomes,
    "quarantine": intake_suites.quarantine,
    "filings": filing_suites.filings,
    "documents": filing_suites.documents,
    "pages": filing_suites.pages,
    "tables": filing_suites.tables,
    "chunks": search_suites.chunks,
    "embeddings": search_suites.embeddings,
    "page_index": search_suites.page_index,
}
_EXAMPLES = 3


def validate(table: Table, scope: Slice) -> Verdict:
    probe = SUITES[table.name](scope)
    frame = scope.engine.frame(scope.plan.query(probe.sql))
    in_pandas = isinstance(frame, pd.DataFrame)
    if in_pandas and frame.empty:
        return Verdict()
    batch = _batches(in_pandas).get_batch({"dataframe": frame})
    validation = batch.validate(gx.ExpectationSuite(table.name, probe.expectations))
    verdict = Verdict(data_docs=_write_data_docs(table, scope, validation))
    for result in validation.results:
        verdict.rows = max(verdict.rows, result.result.get("element_count", 0))
        if not result.success:
            only_odd = result.expectation_config.severity == "warning" and result.result
            (verdict.warnings if only_odd else verdict.faults).append(_explain(table, result))
    return verdict


@cache
def _context() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    return context


@cache
def _batches(in_pandas: bool) -> Any:
    sources = _context().data_sources
    # Given a Spark configuration that it can't apply, Great Expectations stops the session.
    source = (
        sources.add_pandas("pandas") if in_pandas else sources.add_spark("spark", persist=False)
    )
    return source.add_dataframe_asset("slice").add_batch_definition_whole_dataframe("whole")


@cache
def _page_view() -> Any:
    """Kept, because it compiles its templates on first use."""
    return DefaultJinjaPageView()


def _explain(table: Table, result: Any) -> str:
    rule = f"{table.name}: “{result.expectation_config.description}”"
    found = result.result
    if "unexpected_count" not in found:
        return f"{rule} could not be checked: {result.exception_info}"
    culprits = dict.fromkeys(str(v) for v in found["partial_unexpected_list"] if v is not None)
    examples = f", such as {', '.join(list(culprits)[:_EXAMPLES])}" if culprits else ""
    return (
        f"{rule} fails for {found['unexpected_count']:,} of {found['element_count']:,}{examples}."
    )


def _write_data_docs(table: Table, scope: Slice, validation: Any) -> str:
    page = _page_view().render(ValidationResultsPageRenderer().render(validation))
    files, base = scope.plan.files, scope.plan.base
    path = f"data_docs/after-release-{base.number if base else 0}/{table.name}.html"
    files.write(path, page.encode())
    return (files.folder / path).as_uri() if files.folder else files.uri_of(path)
