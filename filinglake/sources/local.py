"""Finds filings in files, folders and archives."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from filinglake.errors import UnreadableInputError, UsageError
from filinglake.settings.parsing import ParsingSettings
from filinglake.sources.archives import is_hidden, unpack
from filinglake.sources.files import SourceFile, refused, storable
from filinglake.sources.sidecar import Sidecar, read_sidecar

_LAKE_MARKER = "filinglake.json"
_SIDECAR_NAMES = ("metadata.csv", "metadata.jsonl")


def find_files(
    paths: Sequence[Path], settings: ParsingSettings, metadata: Path | None = None
) -> Iterator[SourceFile]:
    """Every file under `paths`, unpacked, in the order given and then by name.

    A missing path or a faulty sidecar raises UsageError here, before any file is read.
    """
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist. Give a file, a folder or an archive.")
    roots = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  (keeps links' names)
    given = [read_sidecar(metadata)] if metadata else []
    beside = {root: [read_sidecar(path) for path in _sidecars_in(root)] for root in roots}
    return _files(beside, given, settings)


def _sidecars_in(root: Path) -> list[Path]:
    if not (root.is_dir() and os.access(root, os.R_OK)):
        return []
    return sorted(path for path in root.iterdir() if path.name.lower() in _SIDECAR_NAMES)


def _files(
    beside: dict[Path, list[Sidecar]], given: list[Sidecar], settings: ParsingSettings
) -> Iterator[SourceFile]:
    sidecars = given + [sidecar for found in beside.values() for sidecar in found]
    seen = {os.path.realpath(sidecar.path) for sidecar in sidecars}
    for root, found in beside.items():
        for file in _walk(root, seen, settings):
            overrides = {}
            for sidecar in found + given:
                overrides.update(sidecar.overrides_for(file))
            yield replace(file, overrides=overrides)
    for sidecar in sidecars:
        sidecar.warn_of_unused_rows()


def _walk(path: Path, seen: set[str], settings: ParsingSettings) -> Iterator[SourceFile]:
    # Links and overlapping arguments can lead to one place twice, or in a circle.
    real = os.path.realpath(path)
    if real in seen:
        return
    seen.add(real)
    file = SourceFile(storable(str(path)), storable(path.name), read=bytes)
    try:
        status = path.stat()
        children = sorted(path.iterdir()) if path.is_dir() else []
    except OSError as error:
        reason = f"It cannot be read: {error.strerror}. Check the path and its permissions."
        yield refused(file, UnreadableInputError(reason))
        return
    if path.is_file():
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        yield from unpack(path, replace(file, stamp=stamp), settings)
    elif not path.is_dir():
        yield refused(file, UnreadableInputError("It is a pipe or a device. Save it as a file."))
    elif path / _LAKE_MARKER not in children:
        for child in children:
            if not is_hidden(child.name):
                yield from _walk(child, seen, settings)
