"""Progress within one commit's work, task by task."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark import Accumulator, SparkContext

from filinglake.pipeline.engine import Advance

_POLL_SECONDS = 1


@contextmanager
def counting_tasks(
    context: SparkContext, tasks: int, weight: int, advance: Advance
) -> Iterator["Accumulator[int]"]:
    """A counter for each task to add 1 to. Each advances by its share of the weight."""
    finished, done = context.accumulator(0), threading.Event()
    shown = 0

    def show(count: int) -> None:
        nonlocal shown
        if count > shown:
            advance(weight * (count - shown) / tasks)
            shown = count

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            # The last share waits for the commit. A task that is redone counts again.
            show(min(finished.value, tasks - 1))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield finished
    finally:
        done.set()
        watcher.join()
    show(tasks)
