"""A sidecar: a CSV or JSONL file that gives filing data for files by their names."""

import csv
import io
import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filinglake.errors import FilinglakeError, UsageError
from filinglake.parsing.formats import decode
from filinglake.sources.files import SourceFile
from filinglake.sources.sidecar_values import FIELD_OF_HEADING, day_comes_first, read_value

_LOG = logging.getLogger(__name__)
_FILE = "file"
_DELIMITERS = ",;\t|"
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
        parts = re.split(r"[/\\!]", file.location.casefold())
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
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except FilinglakeError as error:
        raise UsageError(f"{path} is not text. Save it as CSV or JSONL.") from error
    try:
        is_json = text.lstrip().startswith(("{", "["))
        return Sidecar(path, _overrides(list(_json_rows(text) if is_json else _csv_rows(text))))
    except (ValueError, csv.Error) as error:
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
            key = str(file).casefold().replace("\\", "/").removeprefix("./")
            if by_file[key].setdefault(name, value) != value:
                raise ValueError(f"line {line} gives {file} a second {name}. Keep one row.")
    return dict(by_file)


def _field(heading: str) -> str | None:
    return FIELD_OF_HEADING.get(re.sub(r"[\W_]", "", heading.casefold()))


def _row(line: int, pairs: Iterator[tuple[str, str]]) -> _Row:
    values: dict[str, str] = {}
    for heading, text in pairs:
        text = text.strip()
        if (name := _field(heading)) and text.casefold() not in ("", "n/a", "#n/a", "null", "-"):
            values.setdefault(name, text)
    return line, values


def _csv_rows(text: str) -> Iterator[_Row]:
    """The heading row is the first that names the file column and a field, whatever is above."""
    for delimiter in _DELIMITERS:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for headings in reader:
            fields = set(map(_field, headings)) - {None}
            if _FILE in fields and len(fields) > 1:
                for cells in reader:
                    if any(cell.strip() for cell in cells[len(headings) :]):
                        raise ValueError(
                            f"line {reader.line_num} has more values than there are headings. "
                            f'Put quotes around a value that holds "{delimiter}".'
                        )
                    if cells != headings:
                        yield _row(reader.line_num, zip(headings, cells, strict=False))
                return
    known = ", ".join(dict.fromkeys(FIELD_OF_HEADING.values()))
    raise ValueError(f"no heading row names the file and a field. The columns are: {known}.")


def _json_rows(text: str) -> Iterator[_Row]:
    """One object on each line, or one array of objects."""
    is_array = text.lstrip().startswith("[")
    for number, line in enumerate([text] if is_array else io.StringIO(text, newline=None), 1):
        try:
            parsed = json.loads(line) if line.strip() else []
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"line {number} is not JSON. Write one object a line.") from error
        for record in parsed if isinstance(parsed, list) else [parsed]:
            if not isinstance(record, dict):
                raise ValueError(f"line {number} is not a JSON object. Write one object a line.")
            yield _row(number, ((key, _as_text(value)) for key, value in record.items()))


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ";".join(map(str, value))
    return "" if value is None else str(value)
