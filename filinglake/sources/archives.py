"""Unpacks gzip, zip and tar, nested and as streams. Nothing is written under a member's name."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from filinglake.errors import FilinglakeError, SkippedInputError, UnreadableInputError
from filinglake.settings.parsing import ParsingSettings
from filinglake.sources import beir
from filinglake.sources.files import SourceFile, refused

_MB = 2**20
# Below this, an archive is harmless however well it compresses.
_FREE_UNPACKED_BYTES = 256 * _MB
# tarfile holds a long name or an extended header in memory.
_MAX_TAR_HEADER_BYTES = _MB
_TAR_HEADER_TYPES = (b"L", b"K", b"x", b"g", b"X")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}
_ZIP_OPENINGS = (b"PK\x03\x04", b"PK\x05\x06")
# zipfile raises RuntimeError for a password or an unknown compression method.
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


def unpack(path: Path, file: SourceFile, settings: ParsingSettings) -> Iterator[SourceFile]:
    """The files that `path` holds, or itself. `file` gives the name, location and stamp."""
    try:
        with path.open("rb") as stream:
            size = path.stat().st_size
            allowance = max(_FREE_UNPACKED_BYTES, size * settings.max_unpack_ratio)
            yield from _Unpacker(settings, allowance).files(stream, file, 0, size)
    except OSError as error:
        yield refused(file, _unreadable(error))


def is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in ("__MACOSX", "Thumbs.db")


@dataclass(slots=True)
class _Unpacker:
    settings: ParsingSettings
    allowance: int
    """How many more bytes may be unpacked from this file, over all its layers."""

    def files(
        self, stream: IO[bytes], file: SourceFile, depth: int, size: int | None = None
    ) -> Iterator[SourceFile]:
        try:
            reader: io.BufferedReader[Any] = io.BufferedReader(stream)
            head = reader.peek(tarfile.BLOCKSIZE)
            opener = next((o for key, o in _DECOMPRESSORS.items() if head.startswith(key)), None)
            is_zip, is_tar = head.startswith(_ZIP_OPENINGS), head[257:262] == b"ustar"
            if (opener or is_zip or is_tar) and depth >= self.settings.max_nesting:
                raise UnreadableInputError(
                    f"It is packed more than {depth} layers deep. "
                    "Unpack it, or raise parsing.max_nesting."
                )
            if is_tar:
                yield from self._tar(reader, file, depth + 1)
            elif opener:
                yield from self.files(self._metered(opener(reader)), file, depth + 1)
            elif is_zip:
                yield from self._zip(reader, file, depth + 1)
            elif beir.is_corpus(file.name):
                yield from beir.rows(reader, file, self.settings.max_file_mb * _MB)
            elif beir.is_labels(file.name):
                raise SkippedInputError("It holds a test set's questions or labels.")
            else:
                yield replace(file, read=cache(lambda: self._read(reader, size)))
        except FilinglakeError as error:
            yield refused(file, error)
        except _DAMAGE as error:
            yield refused(file, _unreadable(error))

    def _tar(self, stream: IO[bytes], archive: SourceFile, depth: int) -> Iterator[SourceFile]:
        seen: Counter[str] = Counter()
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictTarInfo) as tar:
            for entry in tar:
                if entry.isfile() and (file := _member(archive, entry.name, seen)):
                    content: Any = tar.extractfile(entry)
                    yield from self.files(_Forward(content), file, depth, entry.size)  # type: ignore[arg-type]
        # A compressed stream's checksum is tested only at its end.
        while stream.read(_MB):
            pass

    def _zip(self, stream: IO[bytes], archive: SourceFile, depth: int) -> Iterator[SourceFile]:
        seen: Counter[str] = Counter()
        with ExitStack() as stack:
            if not stream.seekable():
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                stream = copy
            folder = stack.enter_context(zipfile.ZipFile(stream))
            if "[Content_Types].xml" in folder.namelist():
                # An office document is a zip too, but its parts mean nothing alone.
                stream.seek(0)
                yield replace(archive, read=cache(lambda: self._read(stream, None)))
                return
            for entry in sorted(folder.infolist(), key=lambda entry: entry.filename):
                if not entry.is_dir() and (file := _member(archive, entry.filename, seen)):
                    yield from self._zip_member(folder, entry, file, depth)

    def _zip_member(
        self, folder: zipfile.ZipFile, entry: zipfile.ZipInfo, file: SourceFile, depth: int
    ) -> Iterator[SourceFile]:
        if entry.flag_bits & 1:
            yield refused(file, UnreadableInputError("It needs a password. Unpack it first."))
        elif entry.file_size > self.allowance:
            yield refused(file, self._unpacks_too_far())
        else:
            try:
                with folder.open(entry) as content:
                    yield from self.files(self._metered(content), file, depth, entry.file_size)
            except _DAMAGE as error:
                yield refused(file, _unreadable(error))

    def _read(self, stream: IO[bytes], size: int | None) -> bytes:
        limit = self.settings.max_file_mb * _MB
        content = io.BytesIO()
        try:
            while max(size or 0, content.tell()) <= limit:
                if not content.write(stream.read(_MB)):
                    return content.getvalue()
        except _DAMAGE as error:
            raise _unreadable(error) from error
        raise UnreadableInputError(
            f"It is larger than {self.settings.max_file_mb} MB. Raise parsing.max_file_mb."
        )

    def _metered(self, stream: IO[bytes]) -> Any:
        return _Forward(stream, self._spend)

    def _spend(self, count: int) -> None:
        self.allowance -= count
        if self.allowance < 0:
            raise self._unpacks_too_far()

    def _unpacks_too_far(self) -> UnreadableInputError:
        return UnreadableInputError(
            f"The archive unpacks to more than {self.settings.max_unpack_ratio} times its size. "
            "If you trust it, raise parsing.max_unpack_ratio."
        )


class _Forward(io.RawIOBase):
    """A stream that cannot seek, and that reports how much is read from it."""

    def __init__(self, stream: IO[bytes], report: Callable[[int], None] | None = None) -> None:
        self._stream = stream
        self._report = report

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        if self._report:
            self._report(len(data))
        buffer[: len(data)] = data
        return len(data)


class _StrictTarInfo(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the archive's end, which would lose files."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        try:
            entry = super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError as error:
            if buf == bytes(tarfile.BLOCKSIZE):
                raise
            raise tarfile.ReadError(str(error)) from error
        if entry.type in _TAR_HEADER_TYPES and entry.size > _MAX_TAR_HEADER_BYTES:
            raise tarfile.ReadError("oversized header")
        return entry


def _member(archive: SourceFile, name: str, seen: Counter[str]) -> SourceFile | None:
    path = PurePosixPath(name.replace("\\", "/"))
    if any(is_hidden(part) for part in path.parts):
        return None
    return archive.part(str(path), path.name, seen)


def _unreadable(error: Exception) -> UnreadableInputError:
    if isinstance(error, OSError) and error.strerror:
        return UnreadableInputError(f"It cannot be read: {error.strerror}. Check the file.")
    return UnreadableInputError(f"The archive is damaged or cut off ({error}). Download it again.")
