"""Runs a build's steps and checks for the assets, and describes the results to Dagster."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from assets.policies import NIGHTLY
from expectations.checking import check_table
from expectations.verdict import Verdict, require_passed
from filinglake.pipeline.build import STEPS, Build
from filinglake.pipeline.steps import StepReport
from filinglake.storage.delta import Query
from filinglake.storage.schemas import Table

Results = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]

_PREVIEW_ROWS = 3
_PREVIEW_CHARACTERS = 60


def table_spec(table: Table, deps: Sequence[str]) -> dg.AssetSpec:
    columns = [
        dg.TableColumn(name, str(kind), description)
        for name, (kind, description) in table.columns.items()
    ]
    return dg.AssetSpec(
        table.name,
        deps=deps,
        description=table.description,
        group_name="tables",
        kinds={"deltalake"},
        freshness_policy=NIGHTLY,
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


def check_spec(table: Table) -> dg.AssetCheckSpec:
    return dg.AssetCheckSpec(
        "expectations",
        asset=table.name,
        blocking=True,
        description=f"The Great Expectations suite of `{table.name}`, on the unpublished rows.",
    )


def run_step(context: dg.AssetExecutionContext, build: Build, step: str) -> StepReport:
    settings = build.plan.settings
    if settings.build.engine == "spark" and settings.spark.launch == "submit":
        from assets.spark_submit import submit_step

        report = submit_step(context, build, step)
    else:
        report = STEPS[step](build.plan, build.engine, build.progress)
    build.record(step, report)
    context.log.info("%s wrote %s", step, dict(report.written) or "nothing")
    return report


def run_check(build: Build, table: Table) -> Verdict:
    sent_back = build.validated.pop(build.engine.warehouse.version(table), None)
    verdict: Verdict = sent_back or check_table(build.plan, build.engine, table)
    build.warnings += verdict.warnings
    if not verdict.faults:
        build.checked[table.name] = build.engine.warehouse.version(table)
    return verdict


def table_results(build: Build, tables: Sequence[Table], report: StepReport) -> Results:
    """Each table's materialisation and check. Raises, after them all, if any has a fault."""
    for table in tables:
        yield dg.MaterializeResult(asset_key=table.name, metadata=_metadata(build, table, report))
    verdicts = []
    for table in tables:
        verdict = run_check(build, table)
        verdicts.append(verdict)
        metadata: dict[str, Any] = {"rows": verdict.rows}
        if verdict.data_docs:
            metadata["data_docs"] = dg.MetadataValue.url(verdict.data_docs)
        yield dg.AssetCheckResult(
            asset_key=table.name,
            passed=not (verdict.faults or verdict.warnings),
            severity=dg.AssetCheckSeverity.ERROR if verdict.faults else dg.AssetCheckSeverity.WARN,
            description=" ".join(verdict.faults + verdict.warnings) or None,
            metadata=metadata,
        )
    require_passed(verdicts)


def rate_metadata(report: StepReport, rows: int) -> dict[str, Any]:
    return {
        "rows_written": rows,
        "filings_removed": report.removed,
        "seconds": round(report.seconds, 2),
        "rows_per_second": round(rows / report.seconds, 1) if report.seconds else 0.0,
    }


def records_metadata(rows: Sequence[dict[str, Any]]) -> dg.TableMetadataValue:
    """A table of plain values, because Dagster would render a filing's text as Markdown."""
    return dg.MetadataValue.table(
        [dg.TableRecord({name: _short(value) for name, value in row.items()}) for row in rows],
        dg.TableSchema([dg.TableColumn(name) for name in rows[0]]),
    )


def _metadata(build: Build, table: Table, report: StepReport) -> dict[str, Any]:
    warehouse = build.engine.warehouse
    handle = warehouse.handle(table)
    metadata = rate_metadata(report, report.written[table.name]) | {
        "dagster/uri": warehouse.uri_of(table),
        "dagster/row_count": handle.count(),
        "delta_version": handle.version(),
    }
    if report.written[table.name]:
        flat = [name for name, (kind, _) in table.columns.items() if not kind.num_fields]
        sql = f"SELECT {', '.join(flat)} FROM {table.name} LIMIT {_PREVIEW_ROWS}"
        rows = warehouse.stream(Query(sql)).read_all().to_pylist()
        if rows:
            metadata["preview"] = records_metadata(rows)
    return metadata


def _short(value: Any) -> str | None:
    return None if value is None else str(value)[:_PREVIEW_CHARACTERS]
