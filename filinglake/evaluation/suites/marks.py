"""The questions that readers have marked pages for."""

from collections import defaultdict

from filinglake.errors import UsageError
from filinglake.evaluation.questions import Evidence, Question, QuestionSet
from filinglake.index.interface import PageKey
from filinglake.storage.files import LakeFiles
from filinglake.storage.marks import Mark, Marks, question_id


def load_marks(files: LakeFiles) -> QuestionSet:
    if not (questions := marked_questions(files)):
        raise UsageError(
            f"No page of {files.uri} is marked as the right evidence."
            " Run `filinglake serve`, search, and mark some."
        )
    return QuestionSet("marks", questions)


def marked_questions(files: LakeFiles) -> list[Question]:
    """Each question with a right page. One with wrong pages alone has nothing to be found."""
    by_question: dict[str, list[Mark]] = defaultdict(list)
    for mark in Marks(files).read():
        by_question[question_id(mark.question)].append(mark)
    questions = []
    for name, marks in by_question.items():
        right = [Evidence(m.filing_id, m.page, m.sequence) for m in marks if m.verdict == "right"]
        wrong = [PageKey(m.filing_id, m.sequence, m.page) for m in marks if m.verdict == "wrong"]
        if right:
            questions.append(Question(name, marks[0].question, right, wrong=wrong))
    return questions
