"""`--queries FILE`: one line of JSON for each question."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from filinglake.errors import UsageError
from filinglake.sources.records import read_records
from filinglake_app.output import DONE, WRONG_CALL, show_json, tell


def answer_queries(path: Path, respond: Callable[[str], dict[str, Any]]) -> int:
    """A question that is refused gets a line with its `error`, and the others are answered."""
    status = DONE
    for line, query_id, text in read_queries(path):
        try:
            show_json({"_id": query_id} | respond(text))
        except UsageError as error:
            tell(f"error: {path}, line {line}: {error}")
            show_json({"_id": query_id, "error": str(error)})
            status = WRONG_CALL
    return status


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
