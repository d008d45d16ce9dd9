"""A cache that is filled a batch at a time."""

from collections.abc import Callable, Iterable, Sequence
from threading import Lock
from typing import Generic, TypeVar

from cachetools import LRUCache

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Keeps the values that were used last. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._values: LRUCache[K, V] = LRUCache(size)
        self._lock = Lock()

    def get(self, keys: Sequence[K], make: Callable[[list[K]], Iterable[V]]) -> list[V]:
        """`make` gives a value for each key that is not kept, in order."""
        with self._lock:
            found = {key: self._values[key] for key in keys if key in self._values}
        if new := [key for key in dict.fromkeys(keys) if key not in found]:
            made = dict(zip(new, make(new), strict=True))
            with self._lock:
                self._values.update(made)
            found |= made
        return [found[key] for key in keys]
