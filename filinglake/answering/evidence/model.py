"""The controller and the judge, as a light and a large language model."""

from collections.abc import Sequence
from typing import Any, Literal

from filinglake.answering.conversation import Conversation
from filinglake.answering.evidence.passages import Passage
from filinglake.models.language import Reply

_CONTROL = """You screen passages of company filings for a financial analyst.
`relevant`: the passage is about the company, the period and the subject of the question.
`supporting`: it states a fact or a figure that helps to answer the question.
`source` says where in which filing the passage stands. `statement`, if given, is under review."""
_JUDGE = """You rate a passage of a company's filing for an analyst who must defend an answer.
`utility` is 10 for specific facts or figures that settle the question, 5 for useful context, and 0
for text that merely resembles the question or that any company might print."""
_TOP_SCORE = 10


class Screening(Reply):
    relevant: bool
    supporting: bool


class Rating(Reply):
    utility: Literal[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]


class ModelJudges:
    def __init__(self, conversation: Conversation, task: dict[str, str]) -> None:
        """`task` holds the question and any statement under review."""
        self._conversation = conversation
        self._task = task

    def control(self, passages: Sequence[Passage]) -> None:
        def screen(passage: Passage) -> None:
            reply = self._conversation.ask(_CONTROL, self._data(passage), Screening, light=True)
            passage.relevant, passage.supporting = reply.relevant, reply.supporting

        self._conversation.each(screen, passages)

    def judge(self, passages: Sequence[Passage]) -> None:
        def rate(passage: Passage) -> None:
            reply = self._conversation.ask(_JUDGE, self._data(passage), Rating)
            passage.utility = reply.utility / _TOP_SCORE

        self._conversation.each(rate, passages)

    def _data(self, passage: Passage) -> dict[str, Any]:
        return self._task | {"source": passage.structure(), "passage": passage.chunk.text}
