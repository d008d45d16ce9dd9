"""How long work reports on itself."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from filinglake.pipeline.engine import Advance

Progress = Callable[[str, float | None], AbstractContextManager[Advance]]
"""Opens a task, given its name and its total weight in bytes, if that is known."""


@contextmanager
def silent(name: str, total: float | None) -> Iterator[Advance]:
    yield lambda weight: None
