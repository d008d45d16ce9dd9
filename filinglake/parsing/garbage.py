"""Fewer runs of Python's cycle collector while a file is parsed."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_PER_COLLECTION = 500_000
"""More than an annual report holds at once, so that most files are parsed without a run."""


@contextmanager
def rare_collections() -> Iterator[None]:
    """Parsing makes many objects and few cycles. Searching for them costs a tenth of its time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
