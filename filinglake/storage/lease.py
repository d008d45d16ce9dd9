"""A lock in object storage, made of conditional writes. It compares no two machines' clocks.

The holder keeps rewriting one object. Whoever sees it unchanged for a whole term takes it over.
"""

import json
import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from obstore.exceptions import AlreadyExistsError, PreconditionError

from filinglake.errors import FilinglakeError, LakeBusyError
from filinglake.storage.files import LakeFiles

# Long enough for a holder to sit out a network fault, and what the next build waits after a crash.
TERM_SECONDS = 60.0
# Also how long a second writer needs to learn that the first is alive.
RENEWAL_SECONDS = 3.0

logger = logging.getLogger(__name__)


class Lease:
    def __init__(self, files: LakeFiles, path: str) -> None:
        self.token = uuid.uuid4().hex
        self._files = files
        self._path = path
        self._renewing = threading.Lock()

    @contextmanager
    def held(self) -> Iterator["Lease"]:
        with self._files.explained():
            self._acquire()
        done = threading.Event()
        heartbeat = threading.Thread(target=self._keep_renewing, args=(done,), daemon=True)
        heartbeat.start()
        try:
            yield self
        finally:
            done.set()
            heartbeat.join()
            # If this fails, the lease runs out by itself. A deletion could not be conditional.
            with suppress(FilinglakeError):
                self.renew(released=True)

    def renew(self, *, released: bool = False) -> None:
        """Raises LakeBusyError if the lease has been taken over."""
        with self._renewing, self._files.explained():
            while True:
                record, tag = self._read()
                if record.get("token") != self.token:
                    raise LakeBusyError(
                        f"This build was out of touch for too long, and another has taken over "
                        f"the lake at {self._files.uri}. Run it again when that one has finished."
                    )
                if self._put(self._path, self._record(released=released), tag):
                    return

    def write(self, path: str, change: Callable[[], bytes]) -> None:
        """Write only while holding the lease, however long this process stalls in between.

        The file's version is noted before the lease is confirmed. So if a later holder has written
        the file by the time that the write arrives, the store refuses it.
        """
        while True:
            try:
                tag = self._files.store.head(path)["e_tag"]
            except FileNotFoundError:
                tag = None
            self.renew()
            if self._put(path, change(), tag):
                return

    def _acquire(self) -> None:
        record, tag = self._read()
        if record and not record["released"]:
            tag = self._outwait(record, tag)
        # The answer to a write that succeeded may be lost, and its repeat then refused.
        if not self._put(self._path, self._record(), tag):
            record, _ = self._read()
            if record.get("token") != self.token:
                raise self._busy(record)
        if self._put(self._path, self._record(), None) or self._put(
            self._path, self._record(), '"stale"'
        ):
            self._files.delete(self._path)
            raise FilinglakeError(
                f"The store behind {self._files.uri} ignores conditional writes, so nothing could "
                "keep two builds apart. Use one that honours If-Match and If-None-Match."
            )

    def _outwait(self, record: dict[str, Any], tag: str | None) -> str | None:
        """Returns the version to replace, once the holder has let go or is taken for dead."""
        logger.warning(
            "%s holds the lake. If it shows no sign of life for %g s, this build takes over.",
            record["holder"],
            TERM_SECONDS,
        )
        deadline = time.monotonic() + TERM_SECONDS
        while time.monotonic() < deadline:
            time.sleep(RENEWAL_SECONDS / 3)
            latest, latest_tag = self._read()
            if not latest or latest["released"]:
                return latest_tag
            if latest_tag != tag:
                raise self._busy(latest)
        return tag

    def _keep_renewing(self, done: threading.Event) -> None:
        while not done.wait(RENEWAL_SECONDS):
            # The store may be back in time. If not, the writer learns of it at its next commit.
            with suppress(FilinglakeError):
                self.renew()

    def _read(self) -> tuple[dict[str, Any], str | None]:
        try:
            found = self._files.store.get(self._path)
        except FileNotFoundError:
            return {}, None
        tag = found.meta["e_tag"]
        # A lake that was copied from a folder brings that one's lock, which is an empty file.
        return json.loads(bytes(found.bytes()) or b"{}"), tag

    def _put(self, path: str, data: bytes, tag: str | None) -> bool:
        """False if the file is not at this version. No version stands for no file."""
        try:
            self._files.store.put(path, data, mode={"e_tag": tag} if tag else "create")
        except (AlreadyExistsError, PreconditionError):
            return False
        return True

    def _record(self, *, released: bool = False) -> bytes:
        holder = f"Process {os.getpid()} on {socket.gethostname()}"
        # A version is a hash of the content, so each renewal must differ.
        record = {"token": self.token, "renewal": uuid.uuid4().hex}
        return json.dumps(record | {"holder": holder, "released": released}).encode()

    def _busy(self, record: dict[str, Any]) -> LakeBusyError:
        return LakeBusyError(
            f"Another build is writing to the lake at {self._files.uri} "
            f"({record.get('holder', 'unknown')}). Try again when it has finished."
        )
