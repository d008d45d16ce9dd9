"""The controller and the judge, without a language model."""

import math
import re
from collections.abc import Sequence

from filinglake.answering.evidence.boilerplate import recurrence
from filinglake.answering.evidence.passages import Passage
from filinglake.answering.evidence.subject import Subject
from filinglake.answering.questions.request import Request
from filinglake.chunking.chunks import sentences
from filinglake.index.terms import terms
from filinglake.retrieval.tools import Tools
from filinglake.retrieval.understanding.periods import BARE_YEAR
from filinglake.retrieval.vocabulary.catalog import vocabulary

FIGURE = re.compile(r"[$€£¥] ?\d|\d ?%|\d[,.]\d|(?<![\d,.])(?!19|20)\d{2,}|\d+ (?:million|billion)")
_ASKS_FOR_A_THING = re.compile(r"\bwhat(?:.s| (?:is|are|was|were))\b|^[^?]*$", re.IGNORECASE)
_ASKS_WHAT_WAS = re.compile(r"\bwhat (?:is|was) (?!the \w+ of)", re.IGNORECASE)
_NOTE = re.compile(r"\([^()]*\)")
_OTHER_SCRIPT = re.compile(r"[^\W\d\x00-\u024f]")
_WORD = re.compile(r"\b[^\W\d_A-Z]{2,}\b")

_LEAST_COVERAGE = 0.45
# Search knows synonyms and sections, so its first few go to the judge even in other words.
_TRUSTED_RANK = 3
# For paraphrase-multilingual-MiniLM: what unrelated passages reach, and what translations do.
_COSINES = (0.25, 0.65)
# Scoring costs a search and a pass of the reranker for each passage.
_MOST_SCORED = 12
# The rank at which a search's word for a passage counts half.
_HALF_RANK = 5
# The cross-encoder's log-odds are low for filings: useful passages score from about -4.
_RERANKER_CENTRE, _RERANKER_SPREAD = -4.0, 3.0
_FIGURES_ENOUGH = 4
# Of its words in lower case. Jargon and abbreviations make up the rest.
_ENGLISH_SHARE = 0.7
_WEIGHTS = {"figures": 0.1, "statement": 0.15, "boilerplate": -0.3, "unexplained": -0.25}


class RuleJudges:
    def __init__(
        self, request: Request, subject: Subject, statement: str | None, tools: Tools, across: bool
    ) -> None:
        """`across` says that the encoder's cosines hold across languages."""
        self._request = request
        self._subject = subject
        self._statement = _figures(statement or ""), frozenset(terms(statement or ""))
        self._tools = tools
        self._across = across
        self._years = request.fiscal_years

    def control(self, passages: Sequence[Passage]) -> None:
        for passage in passages:
            coverage = self._subject.coverage(f"{passage.section} {passage.chunk.text}")
            if self._is_foreign(passage):
                low, high = _COSINES
                coverage = max(coverage, min(((passage.cosine or low) - low) / (high - low), 1))
            passage.signals["coverage"] = coverage
            is_trusted = self._rank(passage) <= _TRUSTED_RANK and not self._is_foreign(passage)
            is_on_subject = coverage >= _LEAST_COVERAGE or is_trusted
            passage.relevant = is_on_subject and self._is_in_place(passage)
            passage.supporting = self._supports(passage)

    def judge(self, passages: Sequence[Passage]) -> None:
        scored = sorted(passages, key=self._rank)[:_MOST_SCORED]
        tools = self._tools
        native = [passage for passage in scored if not self._is_foreign(passage)]
        if tools.encoder and tools.settings.heavy_model and native:
            texts = [passage.chunk.text for passage in native]
            odds = tools.reranker(tools.settings.heavy_model).score(self._subject.text, texts)
            for passage, each in zip(native, odds, strict=True):
                spread = (float(each) - _RERANKER_CENTRE) / _RERANKER_SPREAD
                passage.signals["reranker"] = 1 / (1 + math.exp(-spread))
        for passage in scored:
            signals = passage.signals
            signals["rank"] = _HALF_RANK / (_HALF_RANK + self._rank(passage) - 1)
            likeness = [
                signals[name] for name in ("coverage", "rank", "reranker") if name in signals
            ]
            signals["figures"] = min(len(FIGURE.findall(passage.chunk.text)) / _FIGURES_ENOUGH, 1)
            # A table has figures by nature, and gives no reasons.
            signals["unexplained"] = float(
                passage.chunk.kind == "table" and "narrative" in self._request.keywords
            )
            signals["boilerplate"] = recurrence(passage, tools)
            signals["statement"] = self._bears_on_statement(passage)
            extra = sum(weight * signals[name] for name, weight in _WEIGHTS.items())
            # The extras can lift a perfect likeness to 1, and no further.
            scaled = sum(likeness) / len(likeness) * (1 - _WEIGHTS["figures"])
            passage.utility = min(max(scaled + extra, 0.0), 1.0)

    def _rank(self, passage: Passage) -> int:
        """Within one language, meaning alone is the weaker guide. Across two it must agree."""
        ranks = dict(passage.ranks)
        dense = ranks.pop("dense", None)
        if self._is_foreign(passage):
            return min(passage.ranks.values()) + (0 if dense else 2 * _HALF_RANK)
        return min(ranks.values(), default=(dense or 0) + 2 * _HALF_RANK)

    def _is_foreign(self, passage: Passage) -> bool:
        """Whether it and the question are not both in English."""
        texts = self._request.subject, passage.chunk.text
        return self._across and not all(map(is_english, texts))

    def _is_in_place(self, passage: Passage) -> bool:
        held = terms(f"{passage.page.filing.company} {passage.chunk.text}")
        has_names = self._subject.names.issubset(held) or self._is_foreign(passage)
        return has_names and passage.page.kind != "contents" and self._is_timely(passage)

    def _is_timely(self, passage: Passage) -> bool:
        """It is from a report for a year that is asked about, or it names such a year."""
        filing = passage.page.filing
        own = {filing.fiscal_year, *(day.year for day in (filing.period_end, filing.filed) if day)}
        named = set(map(int, BARE_YEAR.findall(passage.chunk.text)))
        return not self._years or not filing.fiscal_year or bool((own | named) & set(self._years))

    def _supports(self, passage: Passage) -> bool:
        """It states something; and for a number, one statement has the subject and a figure."""
        lines = [
            line
            for line in passage.chunk.text.split("\n")
            if line and line[0] != "#" and not _NOTE.fullmatch(line)
        ]
        wants_number = self._request.wants == "number"
        is_loose = not (self._subject.is_a_name and _ASKS_FOR_A_THING.search(self._request.text))
        if (is_loose and not wants_number) or self._is_foreign(passage):
            return bool(lines)
        if passage.chunk.kind == "table":
            rows = next((at for at, line in enumerate(lines) if line[0] == "|"), 0) + 1
            context, statements = " ".join(lines[:rows]), lines[rows:]
        else:
            context, statements = "", [each for line in lines for each in sentences(line)]
        context += f" {(passage.section or '').rpartition(' > ')[2]}"
        # "What was its load factor in 2023?" asks for a number without saying so.
        needs_figure = wants_number or bool(
            self._years and _ASKS_WHAT_WAS.search(self._request.text)
        )
        return any(
            (FIGURE.search(each) or not needs_figure)
            and self._subject.stated(each, context) >= 1 - self._subject.leeway
            for each in statements
        )

    def _bears_on_statement(self, passage: Passage) -> float:
        figures, words = self._statement
        if figures & _figures(passage.chunk.text):
            return 1.0
        own = frozenset(terms(passage.chunk.text))
        return len(own & words) / len(own) if own else 0.0


def is_english(text: str) -> bool:
    words = _WORD.findall(text)
    known = sum(map(vocabulary().is_common, words))
    return not _OTHER_SCRIPT.search(text) and known >= _ENGLISH_SHARE * len(words)


def _figures(text: str) -> set[str]:
    """Numbers that are long enough not to be the same by chance."""
    numbers = {term for term in terms(text) if term[0].isdigit() and len(term) > 3}
    return numbers - set(BARE_YEAR.findall(text))
