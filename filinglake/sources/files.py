"""What a source hands to the raw store."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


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
