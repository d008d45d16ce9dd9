"""What runs on executors. A Python worker outlives its task, and keeps the model that it loaded."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from zipimport import zipimporter

import pyarrow as pa
from pyspark import Accumulator, TaskContext

from filinglake.errors import UsageError
from filinglake.garbage import collect_rarely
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

    def begin(self) -> None:
        collect_rarely()
        _forget_archives()
        # Other code would write other rows under the driver's recipe.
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
    finished: "Accumulator[int]"
    """Counts the tasks that have ended."""

    def __call__(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        self.begin()
        options = {"device": assigned_device()} if self.takes_device else {}
        for batch in batches:
            for part, _ in weighed_batches(pa.Table.from_batches([batch]), self.task_weight):
                yield self.function(part, **options)
        self.finished.add(1)


@dataclass(frozen=True)
class LoadIndex(_Task):
    loader: IndexLoader

    def __call__(self, batches: Batches) -> Batches:
        self.begin()
        for batch in batches:
            self.loader(batch.cast(INDEX_ROWS))
        return iter(())


def _forget_archives() -> None:
    """Before each task, Spark has every one of these read its archive's index again: 0.1 s."""
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]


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
