"""The way from one request to its answer: cells first, then evidence."""

from typing import TYPE_CHECKING

from filinglake.answering.audit import Trail
from filinglake.answering.evidence.extraction import extract
from filinglake.answering.evidence.passages import Passage, find_passages
from filinglake.answering.evidence.rules import RuleJudges
from filinglake.answering.evidence.subject import Subject
from filinglake.answering.figures.calculation import calculate
from filinglake.answering.figures.ledger import Ledger
from filinglake.answering.questions.request import Request
from filinglake.answering.results import Answer, Evidence, Inquiry, NoAnswerError, abstention
from filinglake.answering.scope import Scope
from filinglake.answering.shelf import Shelf
from filinglake.index.interface import Filter
from filinglake.retrieval.searcher import Searcher
from filinglake.settings.answering import AnsweringSettings

if TYPE_CHECKING:
    from filinglake.answering.conversation import Conversation
    from filinglake.answering.evidence.model import ModelJudges

# So many pages are looked at for a second filing that could be meant.
_RIVALS = 10


class Work:
    """One question, on its way to an answer."""

    def __init__(
        self,
        inquiry: Inquiry,
        request: Request,
        searcher: Searcher,
        shelf: Shelf,
        settings: AnsweringSettings,
        trail: Trail,
    ) -> None:
        """Raises NoAnswerError if the lake lacks the company or the year."""
        self._inquiry, self._request, self._trail = inquiry, request, trail
        self._searcher, self._shelf, self._settings = searcher, shelf, settings
        self._scope = Scope(request, inquiry, searcher.tools)

    def by_rules(self) -> Answer:
        request = self._request
        calculated = self._calculated()
        if not calculated.abstained:
            return calculated
        subject = Subject(request, self._searcher.tools)
        judges = RuleJudges(
            request,
            subject,
            self._inquiry.statement,
            self._searcher.tools,
            self._settings.across_languages,
        )
        useful = self._useful(judges)
        count = self._settings.extracts
        # A passage can answer for "revenue in Japan", but not for a figure of the statements.
        is_exact = request.states_formula or not request.other_words
        needs_cell = request.wants == "number" and request.names_figure and is_exact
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
            return calculate(request, ledgers) if ledgers else self._from_excerpts()
        except NoAnswerError as reason:
            return abstention(str(reason))

    def _from_excerpts(self) -> Answer:
        """With no company named, only a filing that names none can be meant, and only one."""
        hits = self._searcher.search(self._request.text, _RIVALS, within=self._scope.where).hits
        if not hits or hits[0].company:
            raise NoAnswerError("It names no company of the lake. Name one, or give --company.")

        def from_filing(id: str) -> Answer:
            filings = self._searcher.tools.index.filings(Filter(filing_ids=[id]))
            return calculate(self._request, [Ledger(None, filings, self._shelf)])

        best, *others = dict.fromkeys(hit.filing_id for hit in hits)
        answer = from_filing(best)
        for id in others:
            try:
                rival = from_filing(id)
            except NoAnswerError:
                continue
            if rival.value != answer.value:
                names = " and ".join(each.citations[0].document for each in (answer, rival))
                raise NoAnswerError(f"It names no company, and {names} give different figures.")
        return answer

    def _useful(self, judges: "RuleJudges | ModelJudges") -> list[Passage]:
        inquiry, settings = self._inquiry, self._settings
        passages = self._trail.passages = find_passages(
            self._searcher,
            self._request,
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
