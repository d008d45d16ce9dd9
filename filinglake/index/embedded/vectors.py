"""Nearest neighbours among int8 vectors, by USearch's SIMD kernels (NumKong).

There is no graph: what a graph finds depends on the order in which it was built, and an updated
index must answer as a clean build does.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

# Up to this many vectors are all compared exactly, which takes a few milliseconds.
EXACT_UP_TO = 65_536
# Of more, those nearest in their signs are: at least this many, and this many for each result.
_SHORTLIST = 4_096
_SHORTLIST_PER_RESULT = 32

Rows = NDArray[np.intp]


class Vectors(NamedTuple):
    vectors: NDArray[np.int8]
    signs: NDArray[np.uint8]
    present: NDArray[np.bool_]


def signs(vectors: NDArray[np.int8]) -> NDArray[np.uint8]:
    return np.packbits(vectors > 0, axis=-1)


def nearest(
    query: NDArray[np.int8], sources: Sequence[tuple[Vectors, Rows | None]], k: int
) -> list[tuple[int, int, float]]:
    """The source, row and cosine of the best `k` and all that tie with them, in no order.

    Each source comes with its rows to search, in ascending order; None is all of them.
    """
    total = sum(len(source.present if rows is None else rows) for source, rows in sources)
    if total > EXACT_UP_TO:
        size = max(_SHORTLIST, _SHORTLIST_PER_RESULT * k)
        sources = _shortlist(signs(query), sources, size)
    found = []
    for source, rows in sources:
        cosines = 1 - _distances(query, _take(source.vectors, rows), "angular")
        found.append(np.where(_take(source.present, rows), cosines, -np.inf))
    # No cosine is as low as -2, and what has no vector is lower.
    floor = max(-_kth_smallest(-np.concatenate(found), k), -2)
    best = []
    for at, ((_, rows), cosines) in enumerate(zip(sources, found, strict=True)):
        kept = np.flatnonzero(cosines >= floor)
        numbers = kept if rows is None else rows[kept]
        best += [(at, *pair) for pair in zip(numbers.tolist(), cosines[kept].tolist(), strict=True)]
    return best


def _shortlist(
    query: NDArray[np.uint8], sources: Sequence[tuple[Vectors, Rows | None]], size: int
) -> list[tuple[Vectors, Rows]]:
    """Keeps all ties at the limit, so that it does not matter how rows are spread over parts."""
    limit = np.inf
    closest = np.empty(0)
    found = []
    for source, rows in sources:
        distances = _distances(query, _take(source.signs, rows), "hamming", dtype="uint1")
        near = np.flatnonzero((distances <= limit) & _take(source.present, rows))
        found.append((source, near if rows is None else rows[near], distances[near]))
        closest = np.concatenate([closest[closest <= limit], distances[near]])
        limit = _kth_smallest(closest, size)
    return [(source, rows[distances <= limit]) for source, rows, distances in found]


def _distances(
    query: NDArray[Any], rows: NDArray[Any], metric: Any, **options: Any
) -> NDArray[Any]:
    if not len(rows):
        return np.empty(0)
    return np.asarray(numkong.cdist(query[None], rows, metric, **options)).ravel()


def _take(array: NDArray[Any], rows: Rows | None) -> NDArray[Any]:
    return array if rows is None else array.take(rows, axis=0)


def _kth_smallest(values: NDArray[Any], k: int) -> float:
    return np.inf if len(values) < k else float(np.partition(values, k - 1)[k - 1])
