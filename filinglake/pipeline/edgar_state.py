"""How far a lake has got with EDGAR. Losing these files costs requests, never filings."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Self

from pydantic import BaseModel, TypeAdapter, ValidationError

from filinglake.sources.edgar.selection import Entry
from filinglake.storage.files import LakeFiles

_FILE = "edgar/progress.json"
_SIZES = TypeAdapter(dict[str, int | None])


class Coverage(BaseModel):
    through: date | None = None
    """The lists up to this day need not be read again."""
    days: set[date] = set()
    """The later days whose indexes were read."""


class Owed(BaseModel):
    entry: Entry
    since: date
    reason: str


class FetchState(BaseModel):
    ciks: dict[str, int] = {}
    """By ticker. The SEC lists current tickers only, and one that changes must not stop a lake."""
    covered: dict[str, Coverage] = {}
    """By `Selection.name_for`."""
    owed: dict[str, Owed] = {}
    """Filings that were listed but could not be had, by accession number."""
    relisted: dict[str, str] = {}
    """How a quarterly index listed each filing that was fetched again for differing from it."""
    last_index_day: date | None = None
    """The nightly schedule goes on from here."""

    @classmethod
    def load(cls, files: LakeFiles) -> Self:
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json(files.read(_FILE))
        return cls()

    def save(self, files: LakeFiles) -> None:
        """Only the holder of the writer lock may, and only for filings that are committed."""
        files.write(_FILE, self.model_dump_json(indent=1).encode())

    def coverage(self, name: str) -> Coverage:
        return self.covered.setdefault(name, Coverage())


class ListedSizes:
    """The size that a company's list last gave for each filing. A correction changes it.

    The listed size need not be that of the download, so it is compared only with itself.
    """

    def __init__(self, files: LakeFiles, cik: int) -> None:
        self._files, self._path = files, f"edgar/sizes/{cik}.json"
        self._sizes: dict[str, int | None] = {}
        with suppress(FileNotFoundError, ValidationError):
            self._sizes = _SIZES.validate_json(files.read(self._path))

    def marked(self, entry: Entry) -> Entry:
        before = self._sizes.get(entry.accession)
        return entry._replace(corrected=bool(before and entry.size and before != entry.size))

    def save(self, entries: Iterable[Entry]) -> None:
        sizes = self._sizes | {entry.accession: entry.size for entry in entries}
        if sizes != self._sizes:
            self._files.write(self._path, _SIZES.dump_json(sizes))
