"""The Spark engine: the local engine's stage functions and SQL, on `mapInArrow` and delta-spark."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.pandas.types import from_arrow_schema

from filinglake.index.interface import IndexLoader
from filinglake.pipeline.engine import Advance, Stage, StageFunction, Work
from filinglake.pipeline.local import LocalEngine
from filinglake.pipeline.plan import Plan
from filinglake.storage.delta import Query, holding
from filinglake.storage.schemas import Table
from spark_jobs import tasks
from spark_jobs.balancing import balanced
from spark_jobs.failures import explained
from spark_jobs.progress import counting_tasks
from spark_jobs.session import is_local, start_session
from spark_jobs.tables import SparkTables

# A commit costs seconds here, so a core does this many times the local engine's work between two.
COMMIT_SCALE = 8
# Bytes predict time only roughly, and many tasks even that out. Each costs a fifth of a second.
_TASKS_PER_CORE = 8
# Of `spark.driver_query_mb`. A stage's input must be sent out again, so little of it is read here.
_SHARE_FOR_SOURCES = 1 / 64
_MOST_LOG_PARTITIONS = 50  # Delta's default, which is far too many for a few cores.


class SparkEngine:
    """The session starts when it is first needed, and again after `close`."""

    def __init__(self, plan: Plan, *, submitted: bool = False) -> None:
        self.warehouse = plan.warehouse()
        self._settings = plan.settings
        self._submitted = submitted
        self._driver = LocalEngine(self.warehouse)
        self._tables: SparkTables | None = None
        self._validated: DataFrame | None = None

    @property
    def session(self) -> SparkSession:
        return self._started().session

    @property
    def commit_scale(self) -> int:
        return self._cores() * COMMIT_SCALE

    @explained()
    def rows(self, query: Query) -> list[dict[str, Any]]:
        if self._suits_driver(query):
            return self._driver.rows(query)
        return list(self._query(query).toArrow().to_pylist())

    @explained()
    def frame(self, query: Query) -> Any:
        """A Spark frame is cached, since each expectation reads it again."""
        if self._suits_driver(query):
            return self._driver.frame(query)
        if is_local(self.session.conf.get("spark.master") or ""):
            # This also spares planning the query again, but would not survive a lost executor.
            return self._query(query).localCheckpoint()
        if self._validated is not None:
            self._validated.unpersist()
        self._validated = self._query(query).persist()
        return self._validated

    @explained()
    def apply(self, stage: Stage, work: Work, advance: Advance) -> dict[str, int]:
        with ExitStack() as held:
            results = held.enter_context(_cached(self._source(stage, work)))
            count = self._task_count(stage, work) if stage.function else 1
            finished = held.enter_context(
                counting_tasks(self.session.sparkContext, count, work.weight, advance)
            )
            if stage.function is not None:
                takes_device = stage.takes_device and self._settings.encoder.device == "auto"
                task = tasks.MapStage(stage.function, stage.task_weight, takes_device, finished)
                schema = from_arrow_schema(stage.result_schema)
                results = held.enter_context(
                    _cached(balanced(results, count).mapInArrow(task, schema))
                )
            # The long work is done here, so that each commit closely follows a check of the lock.
            written = _counts(results, stage.outputs)
            for table, rows in _outputs(results, stage.outputs).items():
                keys = work.keys_of(table)
                if written[table.name]:
                    self._started().write(table, rows, keys if self._holds(table, keys) else [])
                else:
                    self.delete(table, keys)
        return written

    @explained()
    def map(
        self, function: StageFunction, batches: Sequence[pa.RecordBatch], schema: pa.Schema
    ) -> pa.Table:
        spread = self.session.sparkContext.parallelize(batches, max(len(batches), 1))
        return pa.Table.from_batches(spread.map(function).collect(), schema)

    @explained()
    def delete(self, table: Table, keys: Sequence[str]) -> None:
        if self._holds(table, keys):
            self._started().delete(table, keys)

    @explained()
    def load(self, query: Query, loader: IndexLoader, on_workers: bool) -> None:
        if on_workers:
            spread = self._query(query).repartition(self._cores() * 2, "filing_id")
            spread.mapInArrow(tasks.LoadIndex(loader), "unused int").collect()
        elif self._suits_driver(query):
            self._driver.load(query, loader, on_workers)
        else:
            # The driver holds one partition at a time, and rebalancing bounds their size.
            packed = self._query(query).hint("rebalance").mapInArrow(tasks.pack, "packed binary")
            for row in packed.toLocalIterator(prefetchPartitions=True):
                loader(tasks.unpack(row.packed))

    def close(self) -> None:
        if self._tables:
            self._tables.session.stop()
        self._tables = self._validated = None

    def _started(self) -> SparkTables:
        if self._tables is None:
            with explained():
                session = start_session(
                    self._settings, self.warehouse.files, submitted=self._submitted
                )
            self._tables = SparkTables(session, self.warehouse)
        return self._tables

    def _suits_driver(self, query: Query, share: float = 1) -> bool:
        """Spark takes a second over any query, and a build asks dozens whose rows come here."""
        limit = share * self._settings.spark.driver_query_mb * 2**20
        return self.warehouse.bytes_behind(query) < limit

    def _source(self, stage: Stage, work: Work) -> DataFrame:
        query = Query(stage.source(work))
        if self._suits_driver(query, _SHARE_FOR_SOURCES):
            return self._sized().session.createDataFrame(self._driver.source(stage, work))
        return self._query(query)

    def _cores(self) -> int:
        """As of now: a cluster's executors come and go."""
        return self.session.sparkContext.defaultParallelism

    def _query(self, query: Query) -> DataFrame:
        return self._sized().query(query)

    def _sized(self) -> SparkTables:
        cores = self._cores()
        sized = {
            "spark.sql.shuffle.partitions": cores,
            "spark.databricks.delta.snapshotPartitions": min(-(-cores // 8), _MOST_LOG_PARTITIONS),
        }
        for name, value in sized.items():
            if name not in self._settings.spark.conf:
                self.session.conf.set(name, value)
        return self._started()

    def _task_count(self, stage: Stage, work: Work) -> int:
        """Whole rounds, so that no core is idle in the last one."""
        cores = self._cores()
        share = work.weight / (stage.commit_weight * cores)
        return cores * min(math.ceil(share * _TASKS_PER_CORE), _TASKS_PER_CORE)

    def _holds(self, table: Table, keys: Sequence[str]) -> bool:
        """New filings have no rows to replace, and appending is much cheaper."""
        held = holding(table, keys)
        return held is not None and bool(self.rows(held))


@contextmanager
def _cached(frame: DataFrame) -> Iterator[DataFrame]:
    """A frame is lazy: without this, each table written from it would run the stage again."""
    try:
        yield frame.persist()
    finally:
        frame.unpersist()


def _outputs(results: DataFrame, tables: Sequence[Table]) -> dict[Table, DataFrame]:
    if len(tables) == 1:
        return {tables[0]: results}
    return {table: results.select(sf.inline(table.name)) for table in tables}


def _counts(results: DataFrame, tables: Sequence[Table]) -> dict[str, int]:
    if len(tables) == 1:
        return {tables[0].name: results.count()}
    (sums,) = results.select(*(sf.sum(sf.size(t.name)).alias(t.name) for t in tables)).collect()
    return {name: count or 0 for name, count in sums.asDict().items()}
