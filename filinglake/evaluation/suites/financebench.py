"""FinanceBench, in the layout of github.com/patronus-ai/financebench."""

from pathlib import Path
from typing import Any

from filinglake.errors import UsageError
from filinglake.evaluation.questions import Evidence, Question, QuestionSet
from filinglake.sources.records import read_records

QUESTIONS_FILE = "data/financebench_open_source.jsonl"


def load_financebench(folder: Path) -> QuestionSet:
    """The document information file is never read: a lake knows only what its filings say."""
    path = folder / QUESTIONS_FILE
    if not path.is_file():
        raise UsageError(
            f"{folder} has no {QUESTIONS_FILE}. Give a folder in FinanceBench's layout."
        )
    questions: dict[str, Question] = {}
    for line, row in read_records(path, lambda headings: False):
        try:
            question = _question(row)
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(
                f"{path}: line {line} is not a FinanceBench question. Each needs financebench_id,"
                " question, doc_name and evidence with a whole number as evidence_page_num."
            ) from error
        if questions.setdefault(question.id, question) is not question:
            raise UsageError(f"{path}: line {line} repeats the id {question.id}. Keep one.")
    if not questions:
        raise UsageError(f"{path} holds no question. Write one JSON object a line.")
    return QuestionSet("financebench", list(questions.values()), folder / "pdfs")


def _question(row: dict[str, Any]) -> Question:
    evidence = [
        Evidence(
            document=item.get("doc_name") or row["doc_name"],
            page=int(item["evidence_page_num"]) + 1,  # FinanceBench counts pages from 0.
            text=item.get("evidence_text"),
        )
        for item in map(dict, row["evidence"])
    ]
    groups = {"type": row.get("question_type"), "reasoning": row.get("question_reasoning")}
    return Question(
        str(row["financebench_id"]),
        str(row["question"]),
        evidence,
        {name: str(value) for name, value in groups.items() if value},
    )
