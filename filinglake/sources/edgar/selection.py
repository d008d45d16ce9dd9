"""Which filings are wanted, and one entry for each however many parties list it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import NamedTuple

from filinglake.parsing.identity.forms import known_form

ACCESSION = r"\d{10}-\d\d-\d{6}"
_EVERY_FORM = "ALL"
# Transition reports, and the names that these forms had for some filers before 2009.
_VARIANTS = {
    "10-K": ("10-K405", "10-KT", "10-KT405", "10-KSB", "10-KSB40"),
    "10-Q": ("10-QT", "10-QSB"),
}


class Row(NamedTuple):
    """One party's listing of a filing."""

    cik: int
    form: str
    filed: date
    accession: str
    size: int | None = None


class Entry(NamedTuple):
    """A filing to fetch. It lies in the folder of each of these parties."""

    accession: str
    ciks: tuple[int, ...]
    size: int | None = None
    corrected: bool = False
    """The SEC has changed it, so it is fetched even if the lake has it."""


@dataclass(frozen=True)
class Selection:
    ciks: frozenset[int] | None
    """None for every filer."""
    forms: frozenset[str]
    """From `form_keys`."""
    since: date = date.min
    until: date = date.max

    def takes(self, cik: int | None, form: str, filed: date) -> bool:
        return (
            (self.ciks is None or cik in self.ciks)
            and self.since <= filed <= self.until
            and (_EVERY_FORM in self.forms or form_key(form) in self.forms)
        )

    def entries(self, rows: Iterable[Row]) -> list[Entry]:
        chosen: dict[str, list[Row]] = {}
        for row in rows:
            if self.takes(row.cik, row.form, row.filed):
                chosen.setdefault(row.accession, []).append(row)
        return [
            Entry(accession, tuple(sorted({row.cik for row in same})), same[0].size)
            for accession, same in sorted(chosen.items())
        ]

    def name_for(self, cik: int | None = None) -> str:
        """What progress is recorded under, so that wider forms or dates start from scratch."""
        return f"{cik or 'every filer'}; {','.join(sorted(self.forms))}; since {self.since}"


def form_keys(forms: Iterable[str]) -> frozenset[str]:
    """The forms with their variants and amendments, however they were typed."""
    named = [known_form(form) or form.strip().upper() for form in forms]
    family = [each for form in named for each in (form, *_VARIANTS.get(form, ()))]
    return frozenset(
        form_key(form.removesuffix(ending) + ending) for form in family for ending in ("", "/A")
    )


@cache
def form_key(form: str) -> str:
    # EDGAR itself writes both 10KSB and 10-KSB, and in 2024 it renamed SC 13G to SCHEDULE 13G.
    return re.sub(r"[\s-]", "", form.upper().replace("SCHEDULE", "SC"))
