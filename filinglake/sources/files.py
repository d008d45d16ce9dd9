"""What a source hands to the raw store."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from filinglake.errors import FilinglakeError


@dataclass(frozen=True, slots=True)
class SourceFile:
    location: str
    """Where it came from, unique among files: an absolute path, `archive!member`, or a URL."""
    name: str
    """What people call it: the file's name without its folder, or a corpus row's `_id`."""
    read: Callable[[], bytes]
    """Returns the unpacked bytes, or raises UnreadableInputError or SkippedInputError.

    It is valid only until the next file is taken, since archives are read as streams.
    """
    stamp: str | None = None
    """Changes whenever the bytes may have, so that a known file need not be read again."""
    overrides: dict[str, Any] = field(default_factory=dict)
    """Fields of FilingData, as JSON values, that win over what the content says."""
    accession: str | None = None
    """The filing's number, if the source knows it. Some old submissions don't state theirs."""

    def part(self, path: str, name: str, seen: Counter[str]) -> "SourceFile":
        """A member or row of this file. `seen` numbers the parts that share a path."""
        seen[path] += 1
        repeat = f"#{seen[path]}" if seen[path] > 1 else ""
        location = f"{self.location}!{storable(path)}{repeat}"
        return replace(self, location=location, name=storable(name))


def refused(file: SourceFile, error: FilinglakeError) -> SourceFile:
    """The same file, with a `read` that raises."""

    def read() -> bytes:
        raise error

    return replace(file, read=read)


def storable(name: str) -> str:
    """A file's name can hold bytes that are not UTF-8, and a table cannot."""
    return name.encode(errors="backslashreplace").decode()
