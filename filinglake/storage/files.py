"""The files of a lake, in a folder or under an `s3://` prefix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store
from platformdirs import user_data_path

from filinglake.errors import FilinglakeError, UsageError
from filinglake.storage.hashing import text_hash

if TYPE_CHECKING:
    from obstore.store import ObjectStore

_PROBLEMS = (
    ("NoSuchBucket", "has no such bucket. Create it, or correct the lake's address."),
    (
        "403 Forbidden|401 Unauthorized|/latest/api/token",
        "was given no credentials that it accepts. Set storage.access_key_id and "
        "storage.secret_access_key, or the AWS_* variables.",
    ),
    ("redirect", "is in another region. Set storage.region."),
)
_OTHER = "failed. Check that it is running, and that storage.endpoint is right."


@dataclass(frozen=True)
class LakeFiles:
    """Reads and writes by paths relative to the lake. It can be sent to a worker."""

    uri: str
    """An absolute path, or `s3://bucket/prefix`."""
    options: dict[str, Any] = field(default_factory=dict, repr=False)
    """Object store options, spelt as both obstore and delta-rs take them."""

    @classmethod
    def at(cls, location: str | Path, options: dict[str, str] | None = None) -> "LakeFiles":
        text = str(location)
        if address := re.fullmatch(r"s3a?://([^/].*?)/*", text, re.IGNORECASE):
            return cls(f"s3://{address[1]}", options or {})
        if "://" in text:
            raise UsageError(f"A lake is a folder or an s3:// address, which {text} is not.")
        return cls(str(Path(text).expanduser().resolve()))

    @property
    def folder(self) -> Path | None:
        """The lake's folder, unless it is in object storage."""
        return None if "://" in self.uri else Path(self.uri)

    @property
    def local_folder(self) -> Path:
        """Where what needs a real disk is kept, such as MLflow's and Dagster's databases."""
        return self.folder or user_data_path("filinglake") / "lakes" / text_hash(self.uri)

    @cached_property
    def store(self) -> "ObjectStore":
        if self.folder:
            return LocalStore(self.folder, mkdir=True)
        config = dict(self.options)
        client = {"allow_http": True} if config.pop("aws_allow_http", None) == "true" else None
        return S3Store.from_url(
            self.uri, config=cast(Any, config), client_options=cast(Any, client)
        )

    def uri_of(self, path: str) -> str:
        return f"{self.uri}/{path}"

    def read(self, path: str) -> bytes:
        """Raises FileNotFoundError if there is no such file."""
        if self.folder:
            return (self.folder / path).read_bytes()
        with self.explained():
            return bytes(self.store.get(path).bytes())

    def exists(self, path: str) -> bool:
        if self.folder:
            return (self.folder / path).exists()
        try:
            with self.explained():
                self.store.head(path)
        except FileNotFoundError:
            return False
        return True

    def write(self, path: str, data: bytes | Path) -> None:
        """Readers see the old content or the new, never a part."""
        with self.explained():
            self.store.put(path, data)

    def list(self, prefix: str) -> list[str]:
        if self.folder and not (self.folder / prefix).exists():
            return []
        with self.explained():
            return sorted(entry["path"] for page in self.store.list(prefix) for entry in page)

    def delete(self, path: str) -> None:
        with self.explained():
            self.store.delete(path)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns a failure of object storage into an error for users."""
        try:
            yield
        except BaseError as error:
            if self.folder:
                raise
            cause = str(error).partition("\n\nDebug source")[0]
            problem = next((text for sign, text in _PROBLEMS if re.search(sign, cause)), _OTHER)
            raise FilinglakeError(f"The store behind {self.uri} {problem}\n{cause}") from error
