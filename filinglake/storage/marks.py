"""Readers' marks on pages: the right or the wrong evidence for a question.

Each mark is a file of its own, replaced atomically. So any number of processes may mark at once,
without the writer lock, and the last word on a question and a page stands.
"""

from contextlib import suppress
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from filinglake.errors import FilinglakeError
from filinglake.storage.files import LakeFiles
from filinglake.storage.hashing import recipe_hash, text_hash

Verdict = Literal["right", "wrong"]

_FOLDER = "marks"


class Mark(BaseModel, frozen=True):
    question: str
    filing_id: str
    sequence: int
    page: int
    verdict: Verdict
    marked: datetime


def question_id(question: str) -> str:
    """The same however the question is spaced or capitalised."""
    return text_hash(" ".join(question.casefold().split()))[:16]


class Marks:
    def __init__(self, files: LakeFiles) -> None:
        self._files = files

    def put(self, mark: Mark) -> None:
        path = _path(mark.question, mark.filing_id, mark.sequence, mark.page)
        self._files.write(path, mark.model_dump_json().encode())

    def remove(self, question: str, filing_id: str, sequence: int, page: int) -> None:
        with suppress(FileNotFoundError):
            self._files.delete(_path(question, filing_id, sequence, page))

    def read(self, question: str | None = None) -> list[Mark]:
        """Those of one question, or all. The oldest comes first."""
        folder = _FOLDER if question is None else f"{_FOLDER}/{question_id(question)}"
        marks = []
        for path in self._files.list(folder):
            if not path.endswith(".json"):
                continue
            try:
                marks.append(Mark.model_validate_json(self._files.read(path)))
            except FileNotFoundError:
                continue  # It was taken back just now.
            except ValidationError as error:
                raise FilinglakeError(
                    f"The mark {self._files.uri_of(path)} is damaged. Delete the file."
                ) from error
        return sorted(marks, key=lambda mark: mark.marked)


def _path(question: str, filing_id: str, sequence: int, page: int) -> str:
    return f"{_FOLDER}/{question_id(question)}/{recipe_hash(filing_id)}-{sequence}-{page}.json"
