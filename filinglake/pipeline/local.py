"""The local engine: a pool of workers, DataFusion and delta-rs. It needs no Java."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from typing import Any

import loky
import pyarrow as pa
import pyarrow.compute as pc

from filinglake.index.interface import IndexLoader
from filinglake.index.rows import INDEX_ROWS
from filinglake.pipeline.engine import Advance, Stage, StageFunction, Work, weighed_batches
from filinglake.pipeline.sandbox import close_sandboxes, worker_processes
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.schemas import Table

# Starting worker processes takes longer than doing this many tasks without them.
_TASKS_WORTH_PROCESSES = 8


class LocalEngine:
    def __init__(self, warehouse: Warehouse, workers: int | None = None) -> None:
        self.warehouse = warehouse
        self.commit_scale = self._workers = workers or loky.cpu_count()
        self._threads = ThreadPoolExecutor(self._workers)
        self._processes: loky.ProcessPoolExecutor | None = None

    def rows(self, query: Query) -> list[dict[str, Any]]:
        return list(self.warehouse.stream(query).read_all().to_pylist())

    def frame(self, query: Query) -> Any:
        return self.warehouse.stream(query).read_all().to_pandas()

    def norm_sql(self, column: str) -> str:
        return f"array_distance({column}, array_repeat(0.0, CAST(cardinality({column}) AS INT)))"

    def apply(self, stage: Stage, work: Work, advance: Advance) -> dict[str, int]:
        rows = self.warehouse.stream(Query(stage.source(work))).read_all()
        if stage.function is None:
            advance(work.weight)
        else:
            rows = self._map(stage, stage.function, rows, work.weight, advance)
        written = {}
        for table in stage.outputs:
            output = rows if len(stage.outputs) == 1 else _unnested(rows, table)
            self.warehouse.replace(table, work.keys_of(table), output)
            written[table.name] = output.num_rows
        return written

    def map(
        self, function: StageFunction, batches: Sequence[pa.RecordBatch], schema: pa.Schema
    ) -> pa.Table:
        return pa.Table.from_batches(list(self._threads.map(function, batches)), schema)

    def delete(self, table: Table, keys: Sequence[str]) -> None:
        self.warehouse.delete(table, keys)

    def load(self, query: Query, loader: IndexLoader, on_workers: bool) -> None:
        for batch in self.warehouse.stream(query):
            loader(batch.cast(INDEX_ROWS))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        close_sandboxes()
        if self._processes:
            self._processes.shutdown(kill_workers=True)

    def _map(
        self, stage: Stage, function: StageFunction, rows: pa.Table, weight: int, advance: Advance
    ) -> pa.Table:
        # Views share their buffers, and would carry every row's text along with each task.
        rows = rows.cast(pa.schema(field.with_type(_plain(field.type)) for field in rows.schema))
        tasks = list(weighed_batches(rows, stage.task_weight))
        total = sum(size for _, size in tasks)
        pool = self._pool(stage, len(tasks))
        # The heaviest go first, so that no worker is left with a long one at the end.
        futures = {
            pool.submit(function, batch): size
            for batch, size in sorted(tasks, key=lambda task: -task[1])
        }
        try:
            for future in as_completed(futures):
                future.result()
                advance(weight * futures[future] / total)
        finally:
            for future in futures:
                future.cancel()
        if not tasks:
            advance(weight)
        return pa.Table.from_batches([future.result() for future in futures], stage.result_schema)

    def _pool(self, stage: Stage, tasks: int) -> Executor:
        if stage.runs_in == "threads" or self._workers == 1 or tasks < _TASKS_WORTH_PROCESSES:
            return self._threads
        if self._processes is None:
            self._processes = worker_processes(self._workers)
        pool: Executor = self._processes
        return pool


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_list(kind):
        return pa.list_(_plain(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(_plain(field.type)) for field in kind)
    return pa.string() if pa.types.is_string_view(kind) else kind


def _unnested(results: pa.Table, table: Table) -> pa.Table:
    structs = pc.list_flatten(results[table.name])
    return pa.Table.from_batches(
        map(pa.RecordBatch.from_struct_array, structs.chunks), table.schema
    )
