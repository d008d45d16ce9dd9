"""The answers that a suite's authors gave."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filinglake.answering.expressions import read_formula
from filinglake.answering.generation.checking import evaluate
from filinglake.answering.results import NoAnswerError
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.suites.financebench import QUESTIONS_FILE
from filinglake.sources.records import read_records

_ONE_NUMBER = re.compile(
    r"(?P<minus>[-−(])? ?\$? ?(?P<after>-)?(?P<digits>\d[\d,]*(?:\.\d+)?|\.\d+)\)? ?"
    r"(?:%|x|million|billion|thousand|percent)?\.?"
)
# As a spreadsheet saves a number in much of Europe. Three digits after a comma are thousands.
_DECIMAL_COMMA = re.compile(r"(\D*)(0(?=,\d{3})|\d{1,3}(?:[. ]\d{3})+|\d+(?!,\d{3}\b)),(\d+\D*)")


@dataclass(frozen=True, slots=True)
class GoldAnswer:
    text: str
    value: float | None = None
    """Only if the answer is nothing but a number."""
    places: int = 0
    """The decimals that it is written with."""

    @classmethod
    def of(cls, text: str) -> "GoldAnswer":
        match = _ONE_NUMBER.fullmatch(text := text.strip())
        if not match:
            return cls(text)
        sign = -1 if match["minus"] or match["after"] else 1
        digits = match["digits"].replace(",", "")
        return cls(text, sign * float(digits), len(digits.partition(".")[2]))


def load_answers(suite: str, data: Path, questions: QuestionSet) -> dict[str, GoldAnswer]:
    """By question id, for those that have one. A user's own questions have an `answer` column."""
    if suite == "financebench":
        rows = _rows(data / QUESTIONS_FILE)
        texts = {str(row["financebench_id"]): _text(row) for row in rows}
    elif suite == "financerag" and questions.filings:
        rows = _rows(questions.filings.with_name("answers.jsonl"))
        texts = {str(row.get("_id")): _text(row) for row in rows}
    else:
        texts = {
            each.id: _with_point(each.groups.get("answer", "")) for each in questions.questions
        }
    return {id: GoldAnswer.of(text) for id, text in texts.items() if text.strip()}


def _with_point(text: str) -> str:
    match = _DECIMAL_COMMA.fullmatch(text)
    return f"{match[1]}{re.sub('[. ]', '', match[2])}.{match[3]}" if match else text


def _rows(path: Path) -> list[dict[str, Any]]:
    return [row for _, row in read_records(path, lambda headings: False)] if path.is_file() else []


def _text(row: dict[str, Any]) -> str:
    """ConvFinQA gives a program, TAT-QA a list of spans, and FinQA at times only a result."""
    if program := row.get("program"):
        try:
            return f"{evaluate(read_formula(program.removeprefix('ans ='))).value:.6g}"
        except (ValueError, NoAnswerError):
            return ""
    answer = row.get("answer")
    if answer in (None, ""):
        answer = row.get("executed", "")
    return "; ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
