"""A child process for each working thread, so that a hang or a crash costs one file."""

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import loky
from loky.process_executor import TerminatedWorkerError

from filinglake.errors import UnreadableInputError
from filinglake.garbage import collect_rarely
from filinglake.settings.parsing import ParsingSettings

# Workers leave by themselves after this long without work, also if their parent was killed.
_IDLE_SECONDS = 10
_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

Result = TypeVar("Result")

_sandboxes: dict[int, loky.ProcessPoolExecutor] = {}


def run_sandboxed(settings: ParsingSettings, function: Callable[..., Result], *args: Any) -> Result:
    """Raises UnreadableInputError if the call runs out of time or memory, or kills its process."""
    try:
        return _attempt(settings, function, args)
    except TerminatedWorkerError:
        # The process may have been killed from outside, through no fault of this file.
        try:
            return _attempt(settings, function, args)
        except TerminatedWorkerError:
            raise UnreadableInputError(
                "The reader crashed on it, or ran out of memory (parsing.memory_mb)."
            ) from None


def run_apart(function: Callable[..., Result], *args: Any) -> Result:
    """In the same process, but without limits: for work that needs a core of its own."""
    result: Result = keep_sandbox().submit(function, *args).result()
    return result


def keep_sandbox(idle_seconds: float = _IDLE_SECONDS) -> loky.ProcessPoolExecutor:
    """This thread's process. The first call decides how long it waits for work."""
    if (thread := threading.get_ident()) not in _sandboxes:
        _sandboxes[thread] = loky.ProcessPoolExecutor(
            1, timeout=idle_seconds, initializer=collect_rarely, env=_ONE_CORE
        )
    return _sandboxes[thread]


def close_sandboxes() -> None:
    for thread in list(_sandboxes):
        _discard(thread)


def _attempt(
    settings: ParsingSettings, function: Callable[..., Result], args: tuple[Any, ...]
) -> Result:
    thread = threading.get_ident()
    try:
        future = keep_sandbox().submit(_limited, settings.memory_mb, function, args)
        result: Result = future.result(settings.timeout_seconds)
    except TerminatedWorkerError:
        _discard(thread)
        raise
    except TimeoutError:
        _discard(thread)
        raise UnreadableInputError(
            f"Reading it took over {settings.timeout_seconds:g} s (parsing.timeout_seconds)."
        ) from None
    except MemoryError:
        _discard(thread)
        raise UnreadableInputError(
            f"Reading it took over {settings.memory_mb} MB of memory (parsing.memory_mb)."
        ) from None
    return result


def _discard(thread: int) -> None:
    if sandbox := _sandboxes.pop(thread, None):
        sandbox.shutdown(kill_workers=True)


def _limited(memory_mb: int, function: Callable[..., Result], args: tuple[Any, ...]) -> Result:
    if sys.platform != "linux":
        return function(*args)
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    # The limit is on what the file adds: libraries reserve much that they never touch.
    with open("/proc/self/statm") as usage:  # noqa: PTH123
        held = int(usage.read().split()[5]) * resource.getpagesize()
    limit = held + memory_mb * 2**20
    if before[1] == resource.RLIM_INFINITY or limit < before[1]:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, before[1]))
    try:
        return function(*args)
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
