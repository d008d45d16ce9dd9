"""How one answer is scored. A measure that doesn't apply to it is NaN."""

import re
from collections.abc import Sequence
from math import isclose, nan

from filinglake.answering.evidence.passages import Passage
from filinglake.answering.figures.showing import rounded
from filinglake.answering.questions.presentation import Presentation
from filinglake.answering.results import Answer
from filinglake.evaluation.gold import Gold
from filinglake.evaluation.gold_answers import GoldAnswer
from filinglake.evaluation.metrics import rouge_l
from filinglake.index.interface import PageKey
from filinglake.models.language import LanguageModel, Reply

THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.9)

_STRICT = 0.01
_LENIENT = 0.03
_NUMBER = re.compile(r"(?:(?<![\w.])-)?\d+(?:,\d{3})*(?:\.\d+)?")
_JUDGE = """You grade an answer to a question about company filings against the `reference` answer.
`correct` is true if it says the same in substance. Numbers may differ by rounding, or be in another
unit. An answer that declines, or that contradicts the reference, is not correct."""
# Extracts can run to pages, and the verdict rests on their beginning.
_JUDGED_CHARACTERS = 4000


class Verdict(Reply):
    correct: bool


def strict_match(value: float | None, gold: GoldAnswer) -> float:
    """Within 1% of the gold number, or equal to it at its rounding."""
    if gold.value is None:
        return nan
    if value is None:
        return 0.0
    at_its_rounding = rounded(value, Presentation(places=gold.places), 1)
    return float(
        abs(value - gold.value) <= _STRICT * abs(gold.value) or at_its_rounding == gold.value
    )


def lenient_match(text: str, gold: GoldAnswer) -> float:
    """Any number in the text within 3%, or 0.03, of any in the gold answer. A year will do."""
    ours, theirs = (
        [float(number.replace(",", "")) for number in _NUMBER.findall(each.replace("-$", "-"))]
        for each in (text, gold.text)
    )
    pairs = ((one, other) for one in ours for other in theirs)
    near = (isclose(*pair, rel_tol=_LENIENT, abs_tol=_LENIENT) for pair in pairs)
    return float(any(near)) if theirs else nan


def score_answer(answer: Answer, expected: GoldAnswer, gold: Gold) -> dict[str, float]:
    text = "" if answer.abstained else answer.answer
    strict = strict_match(answer.value, expected)
    cited = [PageKey(each.filing_id, each.sequence, each.page) for each in answer.citations]
    on_gold = [key in gold.pages for key in cited] if gold.pages else []
    return {
        "numeric_strict": strict,
        "right_when_valued": nan if answer.value is None else strict,
        "numeric_lenient": lenient_match(text, expected),
        "rouge_l": rouge_l(text, expected.text),
        "abstention_rate": float(answer.abstained),
        "citation_accuracy": sum(on_gold) / len(on_gold) if on_gold else nan,
        "cites_gold_page": float(any(on_gold)) if gold.pages else nan,
    }


def score_evidence(passages: Sequence[Passage], gold: Gold) -> dict[str, float]:
    """At each threshold: the share of kept passages on a gold page, and whether any is."""
    scores = {}
    for threshold in THRESHOLDS:
        kept = [p.page.key for p in passages if p.utility is not None and p.utility >= threshold]
        right = [key in gold.pages for key in kept] if gold.pages else []
        was_judged = bool(passages and gold.pages)
        scores[f"evidence_precision/{threshold}"] = sum(right) / len(right) if right else nan
        scores[f"evidence_recall/{threshold}"] = float(any(right)) if was_judged else nan
    return scores


def judged(model: LanguageModel, question: str, answer: Answer, expected: GoldAnswer) -> float:
    if answer.abstained:
        return 0.0
    text = answer.answer[:_JUDGED_CHARACTERS]
    data = {"question": question, "reference": expected.text, "answer": text}
    return float(model.ask(_JUDGE, data, Verdict).reply.correct)
