"""A file of questions, each with its `_id`."""

from pathlib import Path
from typing import Any

from filinglake.errors import UsageError
from filinglake.sources.records import read_records


def read_queries(path: Path) -> list[tuple[int, Any, str]]:
    """Each query's line, `_id` and text."""
    queries = []
    for line, record in read_records(path, lambda names: "text" in map(_plain, names)):
        fields = {_plain(name): value for name, value in record.items()}
        if fields.get("id") is None or not isinstance(fields.get("text"), str):
            raise UsageError(f"{path}, line {line}: each query needs an `_id` and a `text`.")
        queries.append((line, fields["id"], fields["text"]))
    if not queries:
        raise UsageError(f"{path} holds no query. Give one a line, with an `_id` and a `text`.")
    return queries


def _plain(heading: str) -> str:
    return heading.strip().lstrip("_").lower()
