"""A user's own questions, from CSV or JSONL."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from filinglake.errors import UsageError
from filinglake.evaluation.questions import Evidence, Question, QuestionSet
from filinglake.sources.records import read_records

_HEADINGS = {
    "id": "id qid questionid queryid",
    "question": "question questions query questiontext",
    "document": "document documents doc docname documentname file filename filing filingid",
    "page": "page pages pagenumber pagenumbers pageno pagenum",
    "sequence": "sequence",
    "anchor": "anchor quote",
    "evidence": "evidence",
    "type": "type questiontype category",
}
_FIELD_OF_HEADING = {word: name for name, words in _HEADINGS.items() for word in words.split()}
_EMPTY = ("", "n/a", "#n/a", "na", "nan", "null", "none", "-")

# Spreadsheets and pandas write whole numbers as 12.0 once a column has a gap.
_WHOLE = re.compile(r"(\d{1,9})(?:[.,]00?)?")
_GROUPED = re.compile(r"\d{1,3}[,. ]\d{3}")
_RANGE = re.compile(r"(?:pages? ?|pp?\.? ?)?(\d{1,9})(?:\.0)?(?: ?(?:[-–—]|to) ?(\d{1,9}))?")
_LONGEST_RANGE = 100
"""Every page of a range has to be found, so a longer one is a slip or a date."""


def load_questions(path: Path) -> QuestionSet:
    """Rows with one id, or with one question and no id, are one question that needs them all."""
    questions: dict[str, Question] = {}
    ids: dict[str, str] = {}
    spellings: dict[tuple[str, str], str] = {}
    for line, record in read_records(path, _is_heading):
        try:
            if not (row := _fields(record)):
                continue
            question = _question(row, spellings)
            name = question.id or ids.setdefault(question.text, f"#{len(ids) + 1}")
            known = questions.setdefault(name, replace(question, id=name, evidence=[]))
            if known.text != question.text:
                raise ValueError(f"gives the id {name} to a second question. Change one id.")
            questions[name] = replace(known, evidence=[*known.evidence, *question.evidence])
        except ValueError as error:
            raise UsageError(f"{path}: line {line} {error}") from error
    if not questions:
        raise UsageError(
            f"{path} holds no question. It needs a heading row with `question` and `document`,"
            " and `page` or `anchor` to score pages."
        )
    return QuestionSet(path.stem, list(questions.values()))


def _field(heading: str) -> str:
    return _FIELD_OF_HEADING.get(re.sub(r"[\W_]", "", heading.casefold()), heading.strip().lower())


def _is_heading(cells: list[str]) -> bool:
    return {"question", "document"} <= set(map(_field, cells))


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    """The values that say something: lists as they are, and all else as tidy text."""
    row: dict[str, Any] = {}
    for heading, value in record.items():
        name = _field(heading)
        if not isinstance(value, list | dict):
            value = " ".join(str(value).split())
        if not name or not value or str(value).casefold() in _EMPTY:
            continue
        if row.setdefault(name, value) != value:
            raise ValueError(f"has two values for {name}. Rename or remove one column.")
    return row


def _question(row: dict[str, Any], spellings: dict[tuple[str, str], str]) -> Question:
    """A group is spelt as it first was, so that "Tax" and "tax." are not reported apart."""
    text = row.get("question")
    if not isinstance(text, str) or not any(map(str.isalnum, text)):
        raise ValueError("has no question. Write it on every row, or remove the row.")
    evidence = [item for part in _parts(row) for item in _evidence(part)]
    groups = {
        name: spellings.setdefault((name, _folded(value)), value)
        for name, value in row.items()
        if isinstance(value, str) and (name == "type" or name not in _HEADINGS)
    }
    return Question(str(row.get("id", "")), text, evidence, groups)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _parts(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """`evidence` lists objects or anchors, which take what they leave out from their row."""
    listed = row.get("evidence", {})
    for part in listed if isinstance(listed, list) else [listed]:
        yield row | _fields(part) if isinstance(part, dict) else {"anchor": str(part)} | row


def _evidence(row: dict[str, Any]) -> Iterator[Evidence]:
    document, anchor = row.get("document"), row.get("anchor")
    if not isinstance(document, str):
        raise ValueError("needs one file's name under `document`. Give each file its own row.")
    if anchor is not None and not (isinstance(anchor, str) and any(map(str.isalnum, anchor))):
        raise ValueError("needs some words of the page as its anchor. List several as `evidence`.")
    sequence = _WHOLE.fullmatch(str(row.get("sequence", "")))
    if "sequence" in row and not sequence:
        raise ValueError(f'has the sequence "{row["sequence"]}". Give a whole number, from 1.')
    evidence = Evidence(document, sequence=int(sequence[1]) if sequence else None, anchor=anchor)
    if "page" not in row:
        yield evidence
        return
    for value in row["page"] if isinstance(row["page"], list) else [row["page"]]:
        yield from (replace(evidence, page=page) for page in _pages(str(value)))


def _pages(text: str) -> Iterator[int]:
    if _GROUPED.fullmatch(text):
        raise ValueError(
            f'has the page "{text}", which may be one page or two. Write one page in digits'
            " alone, and separate several with a semicolon."
        )
    whole = _WHOLE.fullmatch(text)
    for part in [whole[1]] if whole else re.split(r"[,;&]|\band\b", text.casefold().strip("[]")):
        match = _RANGE.fullmatch(part.strip())
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 0 < first <= last < first + _LONGEST_RANGE:
            raise ValueError(
                f'has the page "{text}". Count pages from 1 as a PDF viewer does, and write'
                " 12, 12-14 or 12; 30."
            )
        yield from range(first, last + 1)
