"""How far a lake has got with EDGAR. Losing this file costs requests, never filings."""

from contextlib import suppress
from datetime import date
from typing import Self

from pydantic import BaseModel, ValidationError

from filinglake.sources.edgar.selection import Entry
from filinglake.storage.files import LakeFiles

_FILE = "edgar.json"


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
