"""The local engine: a pool of workers, DataFusion and delta-rs. It needs no Java."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial
from typing import Any

import loky
import pyarrow as pa
import pyarrow.compute as pc

from filinglake.index.interface import IndexLoader
from filinglake.index.rows import INDEX_ROWS
from filinglake.pipeline.engine import Advance, Stage, StageFunction, Work, weighed_batches
from filinglake.pipeline.sandbox import close_sandboxes, run_apart
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.schemas import Table

# Getting the worker processes ready takes longer than doing this many tasks without them.
_TASKS_WORTH_PROCESSES = 8

_Tasks = dict[Future[pa.RecordBatch], int]
"""Each with its weight."""


class LocalEngine:
    def __init__(self, warehouse: Warehouse, workers: int | None = None) -> None:
        self.warehouse = warehouse
        self.commit_scale = self._workers = workers or loky.cpu_count()
        self._threads = ThreadPoolExecutor(self._workers)
        self._begun: dict[str, _Tasks] = {}

    def rows(self, query: Query) -> list[dict[str, Any]]:
        return list(self.warehouse.stream(query).read_all().to_pylist())

    def frame(self, query: Query) -> Any:
        return self.warehouse.stream(query).read_all().to_pandas()

    def begin(self, stage: Stage, work: Work) -> None:
        """Sets the workers going, and writes nothing. `apply` takes their results over."""
        self._begun = {self._identity(stage, work): self._submit(stage, work)}

    def apply(self, stage: Stage, work: Work, advance: Advance) -> dict[str, int]:
        if stage.function is None:
            rows = self.source(stage, work)
            advance(work.weight)
        else:
            begun = self._begun.pop(self._identity(stage, work), None)
            results = _results(begun or self._submit(stage, work), work.weight, advance)
            rows = pa.Table.from_batches(results, stage.result_schema)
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

    def source(self, stage: Stage, work: Work) -> pa.Table:
        rows = self.warehouse.stream(Query(stage.source(work))).read_all()
        # Views share their buffers, and would carry every row's text along with each task.
        return rows.cast(pa.schema(field.with_type(_plain(field.type)) for field in rows.schema))

    def _identity(self, stage: Stage, work: Work) -> str:
        """Equal only for the same query over the same versions of its tables."""
        query = Query(stage.source(work))
        return f"{query.sql} {sorted(self.warehouse.sources(query).items())}"

    def _submit(self, stage: Stage, work: Work) -> _Tasks:
        function, rows = stage.function, self.source(stage, work)
        assert function
        # The heaviest go first, so that no worker is left with a long one at the end.
        tasks = sorted(weighed_batches(rows, stage.task_weight), key=lambda task: -task[1])
        many = self._workers > 1 and len(tasks) >= _TASKS_WORTH_PROCESSES
        if stage.runs_in == "processes" and many:
            function = partial(run_apart, function)
        return {self._threads.submit(function, batch): size for batch, size in tasks}


def _results(tasks: _Tasks, weight: int, advance: Advance) -> list[pa.RecordBatch]:
    total = sum(tasks.values())
    try:
        for task in as_completed(tasks):
            task.result()
            advance(weight * tasks[task] / total)
    finally:
        for task in tasks:
            task.cancel()
    if not tasks:
        advance(weight)
    return [task.result() for task in tasks]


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
