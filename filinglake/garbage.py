"""Fewer runs of Python's cycle collector, for the processes that filinglake starts."""

import gc

# More than an annual report holds at once, so that most files are parsed without a run.
_OBJECTS_PER_COLLECTION = 500_000


def collect_rarely() -> None:
    """Imports and filings make many objects and few cycles. The search costs a tenth of both."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
