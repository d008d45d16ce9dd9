"""Draws originals in child processes, and keeps the latest.

PyMuPDF is not thread-safe, and a hostile filing may hang or crash whatever reads it. In a child
process that costs one request.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Condition
from typing import Any

from cachetools import LRUCache, TTLCache, cached

from filinglake.errors import UnreadableInputError
from filinglake.pipeline.sandbox import close_sandboxes, keep_sandbox, run_sandboxed
from filinglake.settings.parsing import ParsingSettings
from filinglake.settings.serving import ServingSettings
from filinglake.storage.files import LakeFiles
from filinglake.storage.raw import get_raw
from filinglake_app.web.originals.members import Source, document_bytes, picture_bytes
from filinglake_app.web.originals.pictures import Picture, draw
from filinglake_app.web.originals.sanitising import picture_names, with_pictures
from filinglake_app.web.originals.sheets import cut_sheets, highlighted
from filinglake_app.web.originals.words import Range

_PROCESSES = 2
# A reader pauses between pages, and starting a process takes longer than drawing one.
_IDLE_SECONDS = 300
_KEPT_BYTES = 64 * 2**20  # Of each: files, pictures and sheets.
# A page that failed is refused at once for a while, so that reloading it ties up no process.
_FAILURES_KEPT, _FAILURE_SECONDS = 1000, 60


class Studio:
    """Threads may share it. `pages` is always the lake's text of each page of the document."""

    def __init__(self, files: LakeFiles, settings: ServingSettings) -> None:
        self._files = files
        self._limits = ParsingSettings(
            timeout_seconds=settings.page_seconds, memory_mb=settings.page_memory_mb
        )
        self._threads = ThreadPoolExecutor(_PROCESSES, "studio")
        self._failures: TTLCache[Hashable, str] = TTLCache(_FAILURES_KEPT, _FAILURE_SECONDS)
        self._failing = Condition()
        self._file = _kept(self._read, len)
        self._picture = _kept(self._draw, lambda picture: len(picture.png))
        self._sheets = _kept(self._cut, lambda sheets: sum(map(len, sheets)))

    def picture(self, source: Source, page: int) -> Picture:
        picture: Picture = self._picture(source, page)
        return picture

    def sheet(
        self, source: Source, pages: tuple[str, ...], page: int, ranges: Mapping[str, list[Range]]
    ) -> str:
        """Empty for a page that can't be found in the file."""
        sheet = self._sheets(source, pages)[page - 1]
        lit = self._apart((source, page), highlighted, sheet, pages[page - 1], ranges)
        names = picture_names(lit)
        return with_pictures(
            lit, picture_bytes(self._file(source.content_hash), names) if names else {}
        )

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        close_sandboxes()

    def _read(self, content_hash: str) -> bytes:
        try:
            return get_raw(self._files, content_hash)
        except OSError as error:
            raise UnreadableInputError(
                "The file is missing from the lake's raw store, or is damaged there."
            ) from error

    def _draw(self, source: Source, page: int) -> Any:
        data = document_bytes(self._file(source.content_hash), source, ())
        return self._apart((source, page), draw, data, page)

    def _cut(self, source: Source, pages: Sequence[str]) -> Any:
        data = document_bytes(self._file(source.content_hash), source, pages)
        return self._apart(source, cut_sheets, data, source.format, pages)

    def _apart(self, key: Hashable, function: Callable[..., Any], *args: Any) -> Any:
        def run() -> Any:
            keep_sandbox(_IDLE_SECONDS)
            return run_sandboxed(self._limits, function, *args)

        with self._failing:
            reason = self._failures.get(key)
        if reason is None:
            try:
                return self._threads.submit(run).result()
            except UnreadableInputError as error:
                reason = str(error).replace("parsing.timeout_seconds", "serving.page_seconds")
                reason = reason.replace("parsing.memory_mb", "serving.page_memory_mb")
                with self._failing:
                    self._failures[key] = reason
        raise UnreadableInputError(reason)


def _kept(make: Callable[..., Any], size: Callable[[Any], int]) -> Callable[..., Any]:
    """Callers who want the same thing at once wait for the first of them."""
    cache: LRUCache[Hashable, Any] = LRUCache(_KEPT_BYTES, getsizeof=size)
    return cached(cache, condition=Condition())(make)
