"""The question sets behind a suite's name or a path."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filinglake.errors import UsageError
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.evaluation.suites.financerag import load_financerag
from filinglake.evaluation.suites.own import load_questions


def load_suite(
    suite: str, path: Path, only: Sequence[str] = (), filings: Path | None = None
) -> list[QuestionSet]:
    if suite == "financerag":
        if filings:
            raise UsageError("Each FinanceRAG set has its own corpus. Leave --filings out.")
        return load_financerag(path, only)
    if only:
        raise UsageError("--only picks among FinanceRAG's sets. Leave it out for this suite.")
    questions = load_financebench(path) if suite == "financebench" else load_questions(path)
    return [replace(questions, filings=filings or questions.filings)]


def load_path(path: Path) -> QuestionSet:
    """A folder in FinanceBench's layout, or a file of a user's own questions."""
    return load_financebench(path) if path.is_dir() else load_questions(path)
