"""The writer lock: one build, rollback or removal at a time. Readers never take it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from filinglake.errors import LakeBusyError
from filinglake.storage.files import LakeFiles
from filinglake.storage.lease import Lease

LOCK_FILE = "writer.lock"

_leases: dict[str, Lease] = {}
"""Those that this process holds, by lake."""


@contextmanager
def writer_lock(files: LakeFiles) -> Iterator[None]:
    with _file_lock(files) if files.folder else _leased(files):
        yield


def holder_token(files: LakeFiles) -> str | None:
    """Differs for each holding of a lease. A folder needs none: its lock can't be taken over."""
    lease = _leases.get(files.uri)
    return lease.token if lease else None


def check_lock(files: LakeFiles) -> None:
    """Raises LakeBusyError if this process has lost the lake to another writer."""
    if lease := _leases.get(files.uri):
        lease.renew()


def write_fenced(files: LakeFiles, path: str, change: Callable[[], bytes]) -> None:
    """Write what `change` returns, unless another writer has taken the lake over."""
    if lease := _leases.get(files.uri):
        with files.explained():
            lease.write(path, change)
    else:
        files.write(path, change())


@contextmanager
def _file_lock(files: LakeFiles) -> Iterator[None]:
    # The operating system frees this lock when its process dies, however it dies.
    lock = FileLock(files.local_folder / LOCK_FILE, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise LakeBusyError(
            f"Another build is writing to the lake at {files.uri}. Try again when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _leased(files: LakeFiles) -> Iterator[None]:
    with Lease(files, LOCK_FILE).held() as lease:
        _leases[files.uri] = lease
        try:
            yield
        finally:
            del _leases[files.uri]
