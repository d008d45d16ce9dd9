"""`--queries FILE`: one line of JSON for each question."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from filinglake.errors import UsageError
from filinglake.sources.queries import read_queries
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
