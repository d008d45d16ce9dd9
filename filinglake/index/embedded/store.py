"""Where parts are kept: in the lake, with a copy on disk if the lake is in object storage."""

import os
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from platformdirs import user_cache_path

from filinglake.errors import FilinglakeError
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles
from filinglake.storage.hashing import text_hash

_PREFIX = "index"


class PartStore:
    """A part is a folder that is written once, under a name that is never used again."""

    def __init__(self, files: LakeFiles, settings: IndexSettings) -> None:
        self._files = files
        if files.folder:
            self._root = files.folder / _PREFIX
        else:
            cache = settings.cache_dir or user_cache_path("filinglake") / _PREFIX
            self._root = cache.expanduser().resolve() / text_hash(files.uri)
        self._cache_is_tidy = False

    @contextmanager
    def create(self) -> Iterator[Path]:
        """An empty folder to fill. On leaving, it is safely in the lake or it is gone."""
        folder = self._root / uuid.uuid4().hex
        # Readers tidy the cache, but not a folder whose name marks it as still being written.
        draft = folder.with_suffix(".draft")
        try:
            draft.mkdir(parents=True)
            yield draft
            for path in draft.iterdir():
                _sync(path)
                if not self._files.folder:
                    self._files.write(f"{_PREFIX}/{folder.name}/{path.name}", path)
            _sync(draft)
            draft.rename(folder)
            _sync(self._root)
        except (OSError, ValueError) as error:  # Tantivy reports a failed write as a ValueError.
            raise FilinglakeError(
                f"The search index could not be written ({error}). Nothing was published. "
                f"Check that {self._root} is writable and has free space, and run the build again."
            ) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def fetch(self, part: str, name: str) -> Path:
        """A file of a part, on disk. In object storage, a missing one is a FileNotFoundError."""
        path = self._root / part / name
        if not self._files.folder and not path.exists():
            self._tidy_cache()
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(uuid.uuid4().hex)
            try:
                with self._files.explained(), partial.open("wb") as file:
                    file.writelines(self._files.store.get(f"{_PREFIX}/{part}/{name}").stream())
                _sync(partial)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        return path

    def sizes(self) -> dict[str, int]:
        """The bytes that the lake holds of each part, finished or not."""
        sizes: Counter[str] = Counter()
        with self._files.explained():
            for entry in chain.from_iterable(self._files.store.list(_PREFIX)):
                sizes[entry["path"].split("/")[1]] += entry["size"]
        return sizes

    def keep_only(self, parts: set[str]) -> None:
        if not self._files.folder:
            for path in self._files.list(_PREFIX):
                if path.split("/")[1] not in parts:
                    self._files.delete(path)
        for folder in self._root.glob("*/"):
            if folder.name not in parts:
                shutil.rmtree(folder)

    def _tidy_cache(self) -> None:
        """Before the cache grows, it loses the parts that the lake has dropped."""
        if not self._cache_is_tidy:
            self._cache_is_tidy = True
            cached = {folder.name for folder in self._root.glob("*/") if not folder.suffix}
            for part in cached - self.sizes().keys():
                shutil.rmtree(self._root / part, ignore_errors=True)


def _sync(path: Path) -> None:
    """A release must not reach the disk before the files that it names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
