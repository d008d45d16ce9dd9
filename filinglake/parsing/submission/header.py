"""The header of a full submission, in the `KEY: value` dialect and in the Feed's tag dialect."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:-----BEGIN PRIVACY-ENHANCED MESSAGE-----"
    rb"|<(?:(?:SEC|IMS)-(?:DOCUMENT|HEADER)|SUBMISSION|DOCUMENT(?=>\s*<TYPE>))>)"
)
_ACCESSION = re.compile(
    rb"(?:ACCESSION[ -]NUMBER[:>]|<(?:SEC|IMS)-(?:DOCUMENT|HEADER)>)[ \t]*(\d{10}-\d\d-\d{6})"
)
_NOTICE = re.compile(rb"<(?:CORRECTION|DELETION)>")
# The accession number is among a header's first lines, after at most a wrapper's signature.
_ACCESSION_WINDOW = 4096

_LINE = re.compile(r"\s*(?:<([A-Z0-9-]+)>|([A-Z][A-Z0-9 -]*):)(.*)")
_TAG_OF_KEY = {
    "CONFORMED-SUBMISSION-TYPE": "TYPE",
    "CONFORMED-PERIOD-OF-REPORT": "PERIOD",
    "FILED-AS-OF-DATE": "FILING-DATE",
    "COMPANY-CONFORMED-NAME": "CONFORMED-NAME",
    "CENTRAL-INDEX-KEY": "CIK",
}
# The company that a filing is about comes first: a tender offer's target, not its bidder.
_ROLES = ("SUBJECT-COMPANY", "ISSUER", "FILER", "FILED-FOR", "FILED-BY", "REPORTING-OWNER")


@dataclass(slots=True)
class Party:
    role: str
    name: str | None = None
    cik: int | None = None
    fiscal_year_end: str | None = None
    """Month and day, as `MMDD`."""
    former_names: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Header:
    form: str | None = None
    period: date | None = None
    filed: date | None = None
    parties: list[Party] = field(default_factory=list)

    @property
    def subject(self) -> Party | None:
        return min(self.parties, key=lambda party: _ROLES.index(party.role), default=None)


def is_submission(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def is_notice(data: bytes) -> bool:
    """Whether this is the Feed's notice that an earlier filing was corrected or deleted."""
    return _NOTICE.search(_first_lines(data)) is not None


def accession_of(data: bytes) -> str | None:
    """The accession number of a full submission. It reads only the first lines."""
    if not is_submission(data) or is_notice(data):
        return None
    match = _ACCESSION.search(_first_lines(data))
    return match[1].decode() if match else None


def read_header(text: str) -> Header:
    """Reads what stands before a submission's first document."""
    header = Header()
    party: Party | None = None
    for tag, value in _fields(text):
        if tag in _ROLES:
            party = Party(tag)
            header.parties.append(party)
        elif not value:
            continue
        elif tag == "TYPE":
            header.form = header.form or value
        elif tag == "PERIOD":
            header.period = _date(value)
        elif tag == "FILING-DATE":
            header.filed = _date(value)
        elif party is None:
            continue
        elif tag == "CONFORMED-NAME":
            party.name = party.name or value
        elif tag == "CIK" and re.fullmatch(r"[0-9]{1,10}", value):
            party.cik = party.cik or int(value)
        elif tag == "FISCAL-YEAR-END":
            party.fiscal_year_end = value
        elif tag == "FORMER-CONFORMED-NAME":
            party.former_names.append(value)
    return header


def _first_lines(data: bytes) -> bytes:
    return data[:_ACCESSION_WINDOW].partition(b"<DOCUMENT>")[0]


def _fields(text: str) -> Iterator[tuple[str, str]]:
    for line in text.splitlines():
        if match := _LINE.match(line):
            tag = match[1] or match[2].replace(" ", "-")
            yield _TAG_OF_KEY.get(tag, tag), match[3].strip()


def _date(value: str) -> date | None:
    try:
        return date.fromisoformat(value) if value.startswith(("19", "20")) else None
    except ValueError:
        return None
