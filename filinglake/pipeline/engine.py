"""Stages, and what an engine must do to run them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import pyarrow as pa

from filinglake.index.interface import IndexLoader
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.schemas import Table, result_schema

StageFunction = Callable[[pa.RecordBatch], pa.RecordBatch]
Advance = Callable[[float], None]
"""Reports that this much more of the work's weight is done."""


@dataclass(frozen=True)
class Work:
    """Pending filings whose rows are committed together."""

    filing_ids: list[str]
    input_hashes: list[str]
    weight: int

    def keys_of(self, table: Table) -> list[str]:
        return self.input_hashes if table.replaced_by == "input_hash" else self.filing_ids


@dataclass(frozen=True)
class Stage:
    """A function from Arrow batches to Arrow batches, and the SQL that feeds it."""

    name: str
    pending: str
    """Selects the `filing_id`, `input_hash` and `weight` of each filing that needs this stage."""
    source: Callable[[Work], str]
    """Selects the function's input. With a function, it includes each row's `weight`."""
    function: StageFunction | None
    """It can be pickled. None if the source's rows are the output as they are."""
    outputs: tuple[Table, ...]
    """Committed in this order. A filing is done when the last one holds it."""
    task_weight: int = 0
    """About how much weight one call of the function should be given."""
    commit_weight: int = 0
    """About how much one core should do between commits: what a crash can cost."""
    runs_in: Literal["threads", "processes"] = "threads"
    """Threads will do if the function spends its time outside the interpreter."""
    takes_device: bool = False
    """Whether an engine that hands out GPUs may pass the function a `device`."""

    @property
    def result_schema(self) -> pa.Schema:
        return result_schema(self.outputs)


def weighed_batches(rows: pa.Table, task_weight: int) -> Iterator[tuple[pa.RecordBatch, int]]:
    """Batches of about this weight, each with its own."""
    start = size = 0
    for end, weight in enumerate(rows["weight"].to_pylist(), 1):
        size += max(weight, 1)
        if size >= task_weight or end == rows.num_rows:
            # Copied, since pickling a slice sends the whole of the buffers behind it.
            yield pa.concat_batches(rows.slice(start, end - start).to_batches()), size
            start, size = end, 0


class Engine(Protocol):
    """Runs queries and stages over one warehouse. Only bounded results reach the caller."""

    warehouse: Warehouse

    @property
    def commit_scale(self) -> int:
        """Multiplies each stage's commit weight."""

    def rows(self, query: Query) -> list[dict[str, Any]]:
        """The result of a query that is known to be small."""

    def frame(self, query: Query) -> Any:
        """The result as a pandas or Spark data frame, for validation."""

    def apply(self, stage: Stage, work: Work, advance: Advance) -> dict[str, int]:
        """Map the stage over these filings and replace their rows in each of its outputs.

        Returns the number of rows written to each.
        """

    def map(
        self, function: StageFunction, batches: Sequence[pa.RecordBatch], schema: pa.Schema
    ) -> pa.Table:
        """The function's results, in any order, for a bounded number of the caller's own rows."""

    def delete(self, table: Table, keys: Sequence[str]) -> None: ...

    def load(self, query: Query, loader: IndexLoader, on_workers: bool) -> None:
        """Feed the result to an index."""

    def close(self) -> None: ...
