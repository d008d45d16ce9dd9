"""The entry point of answering."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from time import perf_counter
from typing import TYPE_CHECKING, Any

from filinglake.answering.audit import Audit, Record, Trail
from filinglake.answering.evidence.extraction import extract
from filinglake.answering.evidence.passages import Passage, find_passages
from filinglake.answering.evidence.rules import RuleJudges
from filinglake.answering.evidence.subject import Subject
from filinglake.answering.figures.calculation import calculate
from filinglake.answering.figures.ledger import Ledger
from filinglake.answering.questions.follow_ups import following
from filinglake.answering.questions.reading import read_request
from filinglake.answering.questions.request import Request
from filinglake.answering.results import Answer, Evidence, Inquiry, NoAnswerError, abstention
from filinglake.answering.scope import Scope
from filinglake.answering.shelf import Shelf
from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.terms import terms
from filinglake.retrieval.searcher import Searcher, check_question
from filinglake.settings.root import Settings
from filinglake.storage.delta import Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Release

if TYPE_CHECKING:
    from filinglake.answering.conversation import Conversation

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
        requests = (
            read_request(text, tools.directory, lambda word: any(map(tools.frequency, terms(word))))
            for text in (*inquiry.earlier, inquiry.question)
        )
        try:
            request = reduce(following, requests)
            work = _Work(self, inquiry, request, Scope(request, inquiry, tools), trail)
            answer = work.with_model(conversation) if conversation else work.by_rules()
        except NoAnswerError as reason:
            answer = abstention(str(reason))
        answer.release, answer.ms = self._release, round((perf_counter() - started) * 1000, 2)
        return answer, trail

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


class _Work:
    """One question, on its way to an answer."""

    def __init__(
        self, answerer: Answerer, inquiry: Inquiry, request: Request, scope: Scope, trail: Trail
    ) -> None:
        self._searcher, self._shelf = answerer._searcher, answerer._shelf
        self._settings = answerer._settings.answering
        self._inquiry, self._request, self._scope, self._trail = inquiry, request, scope, trail

    def by_rules(self) -> Answer:
        request = self._request
        calculated = self._calculated()
        if not calculated.abstained:
            return calculated
        subject = Subject(request, self._searcher.tools)
        judges = RuleJudges(
            request, subject, self._inquiry.statement, self._searcher.tools, self._settings.across_languages
        )  # fmt: skip
        useful = self._useful(judges)
        count = self._settings.extracts
        needs_cell = request.wants == "number" and request.names_figure and not request.other_words
        if useful and not needs_cell:
            evidence = self._extracts(useful, subject, count)
            notes = [f"No figure is given. {calculated.reason}"] * (request.wants == "number")
            return Answer(
                "\n\n".join(f"{each.text} [{at}]" for at, each in enumerate(evidence, 1)),
                citations=list(dict.fromkeys(each.citation for each in evidence)),
                method="extracts",
                evidence=evidence,
                notes=notes,
            )
        if request.wants != "number":
            calculated = abstention("No passage is of enough use for it.", method="extracts")
        calculated.evidence = self._extracts(useful or self._trail.passages, subject, count)
        return calculated

    def with_model(self, conversation: "Conversation") -> Answer:
        from filinglake.answering.evidence.model import ModelJudges
        from filinglake.answering.generation.writing import with_calculation, write_answer

        inquiry = self._inquiry
        task = {"question": inquiry.question}
        task |= {"earlier_questions": "\n".join(inquiry.earlier)} if inquiry.earlier else {}
        task |= {"statement": inquiry.statement} if inquiry.statement else {}
        calculated = self._calculated()
        subject = Subject(self._request, self._searcher.tools)
        useful = self._useful(ModelJudges(conversation, task))
        evidence = _distinct([*calculated.evidence, *self._extracts(useful, subject, len(useful))])
        if not evidence:
            nearest = self._extracts(self._trail.passages, subject, self._settings.extracts)
            reason = "The language model judged no passage to be of enough use for it."
            return abstention(reason, method="language model", evidence=nearest)
        written = write_answer(conversation, task, evidence, self._request.presentation)
        return written if calculated.abstained else with_calculation(written, calculated)

    def _calculated(self) -> Answer:
        request, filings = self._request, self._scope.filings
        if not request.readings:
            return abstention(request.problem or "It names no figure of the statements.")
        ledgers = [Ledger(company.name, own, self._shelf) for company, own in filings.items()]
        try:
            return calculate(request, ledgers or [self._excerpt()])
        except NoAnswerError as reason:
            return abstention(str(reason))

    def _excerpt(self) -> Ledger:
        """With no company named, only a filing that itself names none can be meant."""
        best = self._searcher.search(self._request.text, 1, within=self._scope.where).hits
        if not best or best[0].company:
            raise NoAnswerError("It names no company of the lake. Name one, or give --company.")
        where = replace(self._scope.where, filing_ids=[best[0].filing_id])
        return Ledger(None, self._searcher.tools.index.filings(where), self._shelf)

    def _useful(self, judges: Any) -> list[Passage]:
        inquiry, settings = self._inquiry, self._settings
        passages = self._trail.passages = find_passages(
            self._searcher,
            self._request.text,
            inquiry.statement,
            self._scope.where,
            inquiry.strategy,
            settings.candidates,
        )
        judges.control(passages)
        judges.judge([each for each in passages if each.relevant and each.supporting])
        kept = [p for p in passages if p.utility is not None and p.utility >= settings.threshold]
        return sorted(kept, key=lambda passage: -(passage.utility or 0))

    def _extracts(self, passages: list[Passage], subject: Subject, count: int) -> list[Evidence]:
        evidence: list[Evidence] = []
        for passage in passages:
            if len(evidence) == count:
                break
            report = self._shelf.report(passage.page.filing)
            evidence = _distinct([*evidence, extract(passage, report, subject.coverage)])
        return evidence


def _distinct(evidence: list[Evidence]) -> list[Evidence]:
    """Two passages of one table give the same extract, and so may two reports."""
    return list({each.text: each for each in reversed(evidence)}.values())[::-1]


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
