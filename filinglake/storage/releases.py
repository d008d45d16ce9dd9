"""Release records, and the one file that says which of them is live."""

import os
import re
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from filinglake.errors import FilinglakeError, UsageError
from filinglake.storage.files import LakeFiles
from filinglake.storage.lock import holder_token, write_fenced

FORMAT_VERSION = 1
HEAD_FILE = "filinglake.json"
_RECORD = re.compile(r"releases/(\d+)\.json")
MODELS_FOLDER = "models"
# Records name a model in the lake without the lake's own path, so that the lake can move.
_OWN_MODEL = f': "$LAKE/{MODELS_FOLDER}/'.encode()


class TableVersion(BaseModel, frozen=True):
    path: str
    """Relative to the lake."""
    version: int


class Release(BaseModel, frozen=True):
    """One consistent state of the lake. It never changes once it is written."""

    number: int
    created: datetime
    tables: dict[str, TableVersion]
    settings: dict[str, Any]
    encoder: dict[str, Any] | None
    """The encoder's EncoderSpec; None in a keyword-only lake."""
    chunk_recipe: str
    index: dict[str, Any]
    counts: dict[str, int]


class Head(BaseModel):
    """Everything about releases that changes. Replacing this file is the atomic step."""

    format_version: int = FORMAT_VERSION
    published: list[int] = []
    """Oldest first. The last is live, and a rollback returns to the one before."""
    candidates: dict[str, int] = {}
    pinned: list[int] = []
    last_number: int = 0
    first_settings: dict[str, Any] = {}
    """Lets a first build that was interrupted go on as it began."""
    rolled_back: dict[str, Any] = {}
    """The settings that rollbacks undid, which a settings file must not bring back."""
    rates: dict[str, float] = {}
    """Each stage's latest speed, for estimates."""
    writer: str | None = None
    """In object storage, makes each writer's version of this file differ from any other's."""

    @property
    def live(self) -> int | None:
        return self.published[-1] if self.published else None


class Releases:
    """Reads releases. Only the holder of the writer lock may call `save` and `add`."""

    def __init__(self, files: LakeFiles) -> None:
        self.files = files
        self._own_model = b": " + to_json(f"{files.local_folder / MODELS_FOLDER}{os.sep}")[:-1]

    def exist(self) -> bool:
        return self.files.exists(HEAD_FILE)

    def head(self) -> Head:
        try:
            stored = self._read(HEAD_FILE)
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(
                f"There is no lake at {self.files.uri}. "
                "Make one with `filinglake build PATH`, or name another with --lake."
            ) from None
        try:
            version = _Format.model_validate_json(stored).format_version
            if version > FORMAT_VERSION:
                raise FilinglakeError(
                    f"The lake at {self.files.uri} has format version {version}, and this "
                    f"filinglake reads up to {FORMAT_VERSION}. Upgrade filinglake."
                )
            return Head.model_validate_json(stored)
        except ValidationError as error:
            raise FilinglakeError(
                f"{self.files.uri_of(HEAD_FILE)} is damaged. Restore it from a backup."
            ) from error

    def save(self, head: Head) -> None:
        write_fenced(self.files, HEAD_FILE, lambda: self._signed(head))

    def claim(self) -> None:
        """The first thing a writer does, so that the store refuses a late write of the last one."""
        if self.head().writer != holder_token(self.files):
            write_fenced(self.files, HEAD_FILE, lambda: self._signed(self.head()))

    def add(self, release: Release) -> None:
        write_fenced(self.files, _path(release.number), lambda: self._stored(release))

    def forget(self, number: int) -> None:
        self.files.delete(_path(number))

    def numbers(self) -> list[int]:
        last = self.head().last_number
        records = filter(None, map(_RECORD.fullmatch, self.files.list("releases")))
        stored = (int(record[1]) for record in records)
        # A higher number is the record of a build that died before it published.
        return sorted(number for number in stored if number <= last)

    def number_of(self, name: int | str | None = None) -> int:
        """Resolves a release's number or a candidate's name; by default, the live release."""
        head = self.head()
        if name is None:
            if head.live is None:
                raise FilinglakeError(
                    f"The lake at {self.files.uri} has no release yet. Run `filinglake build`."
                )
            return head.live
        if name in head.candidates:
            return head.candidates[str(name)]
        if str(name).isdecimal() and int(name) in self.numbers():
            return int(name)
        raise UsageError(f"There is no release or candidate {name!r}. See `filinglake status`.")

    def get(self, number: int) -> Release:
        return Release.model_validate_json(self._read(_path(number)))

    def live(self) -> Release | None:
        number = self.head().live
        return None if number is None else self.get(number)

    def remembered_settings(self) -> dict[str, Any]:
        if not self.exist():
            return {}
        live = self.live()
        return live.settings if live else self.head().first_settings

    def _signed(self, head: Head) -> bytes:
        signed = head.model_copy(update={"writer": holder_token(self.files)})
        return self._stored(signed)

    def _stored(self, record: BaseModel) -> bytes:
        return record.model_dump_json(indent=1).encode().replace(self._own_model, _OWN_MODEL)

    def _read(self, path: str) -> bytes:
        return self.files.read(path).replace(_OWN_MODEL, self._own_model)


class _Format(BaseModel):
    format_version: int


def _path(number: int) -> str:
    return f"releases/{number:06d}.json"
