"""A sidecar: a CSV or JSONL file that gives filing data for files by their names."""

import logging
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filinglake.errors import UsageError
from filinglake.sources.files import SourceFile
from filinglake.sources.records import read_records
from filinglake.sources.sidecar_values import FIELD_OF_HEADING, day_comes_first, read_value

_LOG = logging.getLogger(__name__)
_FILE = "file"
_BLANKS = ("", "n/a", "#n/a", "null", "nan", "-")
_EXTENSIONS = re.compile(r"(?:\.(?:pdf|html?|xhtml|txt|nc|md))?(?:\.gz)?$")

_Row = tuple[int, dict[str, str]]
"""A line number, and that line's non-empty values by field."""


@dataclass(slots=True)
class Sidecar:
    path: Path
    rows: dict[str, dict[str, Any]]
    """Overrides by file name or relative path, in lower case."""
    _used: set[str] = field(default_factory=set)

    def overrides_for(self, file: SourceFile) -> dict[str, Any]:
        """The row that names the file most exactly. A row may leave out folders and extensions."""
        parts = re.split("[/!]", _comparable(file.location))
        for start in range(len(parts)):
            path = "/".join(parts[start:])
            for key in (path, path.removesuffix(".gz"), _EXTENSIONS.sub("", path, count=1)):
                if key in self.rows:
                    self._used.add(key)
                    return self.rows[key]
        return {}

    def warn_of_unused_rows(self) -> None:
        if unused := sorted(self.rows.keys() - self._used):
            _LOG.warning(
                "%s: %d of %d rows name no file that was found, such as %s.",
                *(self.path, len(unused), len(self.rows), unused[0]),
            )


def read_sidecar(path: Path) -> Sidecar:
    rows = [_row(line, record) for line, record in read_records(path, _is_heading)]
    if not any(values for _, values in rows):
        known = ", ".join(dict.fromkeys(FIELD_OF_HEADING.values()))
        raise UsageError(f"{path}: no row names a file and a field. The columns are: {known}.")
    try:
        return Sidecar(path, _overrides(rows))
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error


def _overrides(rows: list[_Row]) -> dict[str, dict[str, Any]]:
    day_first = day_comes_first(
        text for _, row in rows for name, text in row.items() if name != _FILE
    )
    by_file: dict[str, dict[str, Any]] = defaultdict(dict)
    for line, row in rows:
        file = row.pop(_FILE, None)
        if file is None and row:
            raise ValueError(f'line {line} names no file. Give its name under "file".')
        for name, text in row.items():
            try:
                value = read_value(name, text, day_first)
            except ValueError as error:
                raise ValueError(f'line {line}: {name} "{text}" {error}') from error
            key = _comparable(str(file)).removeprefix("./")
            if by_file[key].setdefault(name, value) != value:
                raise ValueError(f"line {line} gives {file} a second {name}. Keep one row.")
    return dict(by_file)


def _comparable(path: str) -> str:
    """Windows ignores case, and macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFKC", path).casefold().replace("\\", "/")


def _field(heading: str) -> str | None:
    return FIELD_OF_HEADING.get(re.sub(r"[\W_]", "", heading.casefold()))


def _is_heading(cells: list[str]) -> bool:
    fields = set(map(_field, cells)) - {None}
    return _FILE in fields and len(fields) > 1


def _row(line: int, record: dict[str, Any]) -> _Row:
    values: dict[str, str] = {}
    for heading, value in record.items():
        text = unicodedata.normalize("NFKC", _as_text(value)).replace("\0", "").strip()
        if (name := _field(heading)) and text.casefold() not in _BLANKS:
            values.setdefault(name, text)
    return line, values


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ";".join(map(str, value))
    return "" if value is None else str(value)
