"""The parts of a table that a build has written, as frames to validate."""

from collections.abc import Iterator
from dataclasses import dataclass

from filinglake.pipeline.engine import Engine
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.steps import measure, works
from filinglake.storage.delta import sql_list
from filinglake.storage.schemas import Table

# Filings validated at a time, for each core. A first batch is validated in one go.
_FILINGS_PER_FRAME = 1000


@dataclass(frozen=True)
class Slice:
    plan: Plan
    engine: Engine
    filings: str = ""
    """The filings to validate, as an SQL list."""

    def of(self, table: Table, condition: str = "TRUE") -> str:
        """SQL for the table's rows in this slice."""
        return f"(SELECT * FROM {table.name} WHERE filing_id IN {self.filings} AND {condition})"

    def count(self, sql: str) -> int:
        (row,) = self.engine.rows(self.plan.query(f"SELECT COUNT(*) AS n FROM ({sql}) counted"))
        return int(row["n"])


def changed_filings(plan: Plan, engine: Engine, *tables: Table) -> Iterator[Slice]:
    """Filings with unpublished rows in these tables, or with rows that outlived the filing."""
    parts = [f"SELECT filing_id FROM ({plan.unpublished(table.name)}) u" for table in tables]
    parts.append(f"""
        SELECT held.filing_id FROM {tables[0].name} held
        LEFT ANTI JOIN filings ON held.filing_id = filings.filing_id""")
    changed = plan.query(f"""
        SELECT DISTINCT filing_id, '' AS input_hash, 0 AS weight
        FROM ({" UNION ALL ".join(parts)}) changed""")
    count, _ = measure(engine, changed)
    for work in works(engine, changed, _FILINGS_PER_FRAME * engine.commit_scale, count):
        yield Slice(plan, engine, sql_list(work.filing_ids))


def key_of(table: Table, alias: str) -> str:
    """SQL for a row's key as one string, which is null if any part of it is."""
    return " || '/' || ".join(f"CAST({alias}.{column} AS STRING)" for column in table.key)
