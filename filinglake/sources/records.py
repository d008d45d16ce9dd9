"""Rows of a CSV or JSONL file, as people and spreadsheets save them."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from filinglake.errors import FilinglakeError, UsageError
from filinglake.parsing.formats import decode, plain

_DELIMITERS = ",;\t|"

Record = tuple[int, dict[str, Any]]
"""A line number, and that line's values by heading."""


def read_records(path: Path, is_heading: Callable[[list[str]], bool]) -> list[Record]:
    """The rows under the first line that `is_heading` accepts; none if there is no such line."""
    try:
        text = plain(decode(path.read_bytes()))
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except FilinglakeError as error:
        raise UsageError(f"{path} is not text. Save it as CSV or JSONL.") from error
    try:
        is_json = text.lstrip().startswith(("{", "["))
        return list(_json_rows(text) if is_json else _csv_rows(text, is_heading))
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path}: {error}") from error


def _csv_rows(text: str, is_heading: Callable[[list[str]], bool]) -> Iterator[Record]:
    for delimiter in _DELIMITERS:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        headings = next(filter(is_heading, reader), None)
        if headings is None:
            continue
        for cells in reader:
            if any(cell.strip() for cell in cells[len(headings) :]):
                raise ValueError(
                    f"line {reader.line_num} has more values than there are headings. "
                    f'Put quotes around a value that holds "{delimiter}".'
                )
            if cells != headings:
                yield reader.line_num, dict(zip(headings, cells, strict=False))
        return


def _json_rows(text: str) -> Iterator[Record]:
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
            yield number, record
