"""One rate limit and one pause for all of a user's processes on this machine."""

import logging
import math
import threading
import time
from contextlib import suppress
from datetime import datetime

from filelock import FileLock
from platformdirs import user_state_path
from pyrate_limiter import Limiter, Rate, SQLiteBucket

from filinglake.sources.edgar.errors import EdgarUnavailableError
from filinglake.storage.files import LakeFiles
from filinglake.storage.hashing import text_hash

logger = logging.getLogger(__name__)

# A longer pause is better spent without the lake's writer lock.
_LONGEST_WAIT_SECONDS = 3600
_PAUSE_FILE = "paused_until"


class PausedError(EdgarUnavailableError):
    """No request may be made now, and waiting here is not an option."""


class Pace:
    def __init__(self, server: str, requests_per_second: float) -> None:
        # The SEC counts by user, so this cannot live in a lake.
        folder = user_state_path("filinglake") / "edgar" / text_hash(server)
        folder.mkdir(parents=True, exist_ok=True)
        self._files = LakeFiles.at(folder)
        self._pause_lock = FileLock(folder / "pause.lock")
        # Evenly spaced, because a burst at each end of a second would reach the server as one.
        spacing = Rate(1, math.ceil(1000 / requests_per_second))
        bucket = SQLiteBucket.init_from_file(
            [spacing], db_path=str(folder / "requests.sqlite"), use_file_lock=True
        )
        self._limiter = Limiter(bucket, buffer_ms=1)
        self._stopped = threading.Event()
        self._announced = 0.0

    def wait_for_turn(self) -> None:
        while True:
            self._sit_out_pause()
            self._limiter.try_acquire()
            if self._paused_until() <= time.time():
                return

    def pause(self, seconds: float) -> None:
        with self._pause_lock:
            until = max(self._paused_until(), time.time() + seconds)
            self._files.write(_PAUSE_FILE, repr(until).encode())

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(max(seconds, 0)):
            raise PausedError("The fetch was stopped.")

    def stop(self) -> None:
        """Ends every thread's wait, so that an interrupted fetch need not sit out a block."""
        self._stopped.set()

    def close(self) -> None:
        self._limiter.close()

    def _sit_out_pause(self) -> None:
        until = self._paused_until()
        seconds = until - time.time()
        if seconds > _LONGEST_WAIT_SECONDS:
            end = datetime.fromtimestamp(until).astimezone()
            raise PausedError(
                f"EDGAR asked for no requests until {end:%Y-%m-%d %H:%M %Z}. Run again after that."
            )
        if seconds > 0 and self._announced < time.time():
            self._announced = until
            logger.warning("EDGAR is throttling requests. Waiting %d s.", math.ceil(seconds))
        self.sleep(seconds)

    def _paused_until(self) -> float:
        # A crash of the machine can leave the file empty.
        with suppress(FileNotFoundError, ValueError):
            return float(self._files.read(_PAUSE_FILE))
        return 0.0
