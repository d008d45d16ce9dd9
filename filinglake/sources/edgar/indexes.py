"""The daily and quarterly master indexes, and the listing that says which days have one."""

import logging
import re
from datetime import date, datetime

from pydantic import BaseModel

from filinglake.sources.edgar.client import EdgarClient
from filinglake.sources.edgar.dates import Quarter
from filinglake.sources.edgar.errors import EdgarMissingError
from filinglake.sources.edgar.selection import ACCESSION, Row

logger = logging.getLogger(__name__)

_HEADINGS = re.compile(r"^CIK\|Company Name\|.*\n-{10,}\s*", re.M)
# A company's name may hold a bar of its own.
_ROW = re.compile(rf"(\d{{1,10}})\|.*\|([^|]*)\|(\d{{4}}-?\d\d-?\d\d)\|\S*?({ACCESSION})\.txt\s*")
_DAILY_NAME = re.compile(r"master\.(\d{6}|\d{8})\.idx(?:\.gz)?")


class _Item(BaseModel):
    name: str


class _Directory(BaseModel):
    item: list[_Item]


class _Listing(BaseModel):
    directory: _Directory


def read_master(body: bytes) -> list[Row]:
    """Raises ValueError for anything but a whole index."""
    text = body.decode("latin-1")
    headings = _HEADINGS.search(text)
    if not headings:
        raise ValueError("it is not an index")
    lines = [line for line in text[headings.end() :].split("\n") if line.strip()]
    if lines and not _row(lines[-1]):
        raise ValueError("its last row is cut off")
    rows = [row for row in map(_row, lines) if row]
    if len(rows) < len(lines):
        logger.warning("Passed over %d malformed rows of an index.", len(lines) - len(rows))
    return rows


def quarterly_index(client: EdgarClient, quarter: Quarter) -> list[Row]:
    """By filing date. Unlike a daily index, it is rebuilt each week without what was withdrawn."""
    url = f"{client.settings.archives_url}/Archives/edgar/full-index/{quarter}/master.gz"
    return client.get(url, read_master)


def daily_indexes(client: EdgarClient, quarter: Quarter) -> dict[date, str]:
    """The address of each day's index. No calendar knows all the days on which EDGAR closed."""
    folder = f"{client.settings.archives_url}/Archives/edgar/daily-index/{quarter}"
    try:
        listing = client.get(f"{folder}/index.json", _Listing.model_validate_json)
    except EdgarMissingError:
        return {}
    names = (_DAILY_NAME.fullmatch(item.name) for item in listing.directory.item)
    return {_day(name[1], quarter): f"{folder}/{name[0]}" for name in names if name}


def _day(digits: str, quarter: Quarter) -> date:
    if len(digits) == 8:
        return date.fromisoformat(digits)
    return datetime.strptime(digits, "%m%d%y" if quarter.year < 1995 else "%y%m%d").date()


def _row(line: str) -> Row | None:
    if not (match := _ROW.fullmatch(line)):
        return None
    try:
        return Row(int(match[1]), match[2].strip(), date.fromisoformat(match[3]), match[4])
    except ValueError:
        return None
