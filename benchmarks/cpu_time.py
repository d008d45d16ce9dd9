"""The CPU time of one call, which other work on the machine hardly changes."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from filinglake.garbage import collect_rarely

Result = TypeVar("Result")


def cpu_timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """The collector is set as in filinglake's own processes, for a peer too."""
    collect_rarely()
    start = time.process_time()
    return work(*arguments), time.process_time() - start
