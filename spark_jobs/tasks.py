"""What runs on executors. A Python worker outlives its task, and keeps the model that it loaded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version

import pyarrow as pa
from pyspark import TaskContext

from filinglake.errors import UsageError
from filinglake.index.interface import IndexLoader
from filinglake.index.rows import INDEX_ROWS
from filinglake.pipeline.engine import StageFunction, weighed_batches

Batches = Iterable[pa.RecordBatch]


@cache
def _installed() -> str:
    return version("filinglake")


@dataclass(frozen=True)
class _Task:
    driver_version: str = field(default_factory=_installed, kw_only=True)

    def check_version(self) -> None:
        """Other code would write other rows under the driver's recipe."""
        if _installed() != self.driver_version:
            raise UsageError(
                f"A Spark worker has filinglake {_installed()} and the driver has "
                f"{self.driver_version}. Install the same wheel on both."
            )


@dataclass(frozen=True)
class MapStage(_Task):
    function: StageFunction
    task_weight: int
    takes_device: bool

    def __call__(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        self.check_version()
        options = {"device": assigned_device()} if self.takes_device else {}
        for batch in batches:
            for part, _ in weighed_batches(pa.Table.from_batches([batch]), self.task_weight):
                yield self.function(part, **options)


@dataclass(frozen=True)
class LoadIndex(_Task):
    loader: IndexLoader

    def __call__(self, batches: Batches) -> Batches:
        self.check_version()
        for batch in batches:
            self.loader(batch.cast(INDEX_ROWS))
        return iter(())


def assigned_device() -> str:
    """Never a GPU that Spark has not assigned: every task on its machine would load onto it."""
    context = TaskContext.get()
    gpu = context and context.resources().get("gpu")
    return f"cuda:{gpu.addresses[0]}" if gpu else "cpu"


def pack(batches: Batches) -> Iterator[pa.RecordBatch]:
    """Index rows as one value a batch, since Spark streams only Python objects to the driver."""
    for batch in batches:
        yield pa.record_batch({"packed": [batch.cast(INDEX_ROWS).serialize().to_pybytes()]})


def unpack(packed: bytes) -> pa.RecordBatch:
    return pa.ipc.read_record_batch(pa.py_buffer(packed), INDEX_ROWS)
