"""The entry point of answering."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

from filinglake.answering.audit import Audit, Record, Trail
from filinglake.answering.questions.follow_ups import read_chain
from filinglake.answering.questions.reading import read_request
from filinglake.answering.results import Answer, Inquiry, NoAnswerError, abstention
from filinglake.answering.shelf import Shelf
from filinglake.answering.work import Work
from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.terms import terms
from filinglake.retrieval.searcher import Searcher, check_question
from filinglake.settings.root import Settings
from filinglake.storage.delta import Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Release

_LONGEST_CHAIN = 50
# What a replay must give again.
_REPRODUCED = ("answer", "abstained", "value", "unit", "formula", "citations", "inputs")
_RECORDED_SETTINGS: dict[str, Any] = {
    "answering": True,
    "retrieval": True,
    "language": {"model", "light_model", "context_tokens", "reply_tokens"},
}


class Answerer:
    """Answers from one release. Threads may share it."""

    def __init__(self, files: LakeFiles, release: Release, settings: Settings, searcher: Searcher):
        self._release = release.number
        self._settings = settings
        self._searcher = searcher
        self._shelf = Shelf(Warehouse(files), release)
        self._audit = Audit(files)

    def ask(self, inquiry: Inquiry, after: str | None = None) -> Answer:
        """`after` is the id of the answer that the question follows up."""
        if after is not None:
            inquiry = _after(self._audit.get(after).inquiry, inquiry)
        inquiry = _as_text(inquiry)
        answer, trail = self.work_out(inquiry)
        if self._settings.answering.audit:
            settings = self._settings.model_dump(mode="json", include=_RECORDED_SETTINGS)
            self._audit.add(inquiry, settings, answer, trail)
        return answer

    def replay(self, record: Record) -> Answer:
        """With the recorded replies in place of a language model."""
        try:
            answer, _ = self.work_out(record.inquiry, record.calls)
        except FilinglakeError as error:
            return record.as_answer(str(error))
        again = json.loads(json.dumps(answer.to_dict()))
        differing = [name for name in _REPRODUCED if again[name] != record.answer[name]]
        answer.id, answer.reproduced = record.answer["id"], not differing
        if differing:
            answer.conflicts.append(
                f"The replay differs in its {', '.join(differing)}."
                f" The recorded answer was: {record.answer['answer']}"
            )
        return answer

    def work_out(
        self, inquiry: Inquiry, recorded: Sequence[dict[str, Any]] | None = None
    ) -> tuple[Answer, Trail]:
        """The answer and how it came about, without recording either."""
        self._check(inquiry)
        started, tools, trail = perf_counter(), self._searcher.tools, Trail()
        conversation = None
        if recorded or (recorded is None and self._settings.language.url):
            # Imported here, as an HTTP client is slow to load.
            from filinglake.answering.conversation import Conversation

            conversation = Conversation(self._settings.language, recorded)
            trail.calls = conversation.calls
        read = partial(read_request, directory=tools.directory, is_in_lake=self._is_in_lake)
        try:
            request = read_chain([*inquiry.earlier, inquiry.question], read)
            work = Work(
                inquiry, request, self._searcher, self._shelf, self._settings.answering, trail
            )
            answer = work.with_model(conversation) if conversation else work.by_rules()
        except NoAnswerError as reason:
            answer = abstention(str(reason))
        answer.release, answer.ms = self._release, round((perf_counter() - started) * 1000, 2)
        return answer, trail

    def _is_in_lake(self, word: str) -> bool:
        return any(map(self._searcher.tools.frequency, terms(word)))

    def _check(self, inquiry: Inquiry) -> None:
        check_question(inquiry.question, 1, self._settings.retrieval)
        limit = self._settings.answering.max_statement_chars
        if len(inquiry.statement or "") > limit:
            raise UsageError(
                f"The statement has over {limit:,} characters. Give only the part under review,"
                " or raise answering.max_statement_chars."
            )


def _as_text(inquiry: Inquiry) -> Inquiry:
    """Bytes that were not text reach Python as lone surrogates, which can't be stored."""
    return replace(inquiry, question=inquiry.question.encode(errors="replace").decode())


def _after(earlier: Inquiry, new: Inquiry) -> Inquiry:
    if len(earlier.earlier) >= _LONGEST_CHAIN:
        raise UsageError(f"That answer already ends {_LONGEST_CHAIN} follow-ups. Ask afresh.")
    return replace(
        new,
        earlier=[*earlier.earlier, earlier.question],
        statement=new.statement or earlier.statement,
        strategy=new.strategy or earlier.strategy,
        form=new.form or earlier.form,
        implied_company=earlier.company or earlier.implied_company,
        implied_year=earlier.year or earlier.implied_year,
    )
