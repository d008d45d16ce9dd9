"""The writer lock: one build, rollback or removal at a time. Readers never take it."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from filinglake.errors import FilinglakeError
from filinglake.storage.files import LakeFiles

LOCK_FILE = "writer.lock"


class LakeBusyError(FilinglakeError):
    """Another writer holds the lake."""


@contextmanager
def writer_lock(files: LakeFiles) -> Iterator[None]:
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
