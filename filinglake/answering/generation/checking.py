"""What a model's draft may keep: only numbers and citations that its evidence bears out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from filinglake.answering.expressions import Arithmetic, Expression, Number, parts, read_formula
from filinglake.answering.figures.quantities import DAYS_IN_YEAR, Quantity, combine
from filinglake.answering.questions.presentation import SCALES
from filinglake.answering.results import Evidence, NoAnswerError
from filinglake.models.language import Reply
from filinglake.parsing.tables.scales import find_scale_note

WITHHELD = "[withheld]"

_NUMBER = re.compile(r"(?<![\d.])\d+(?:,\d{3})*(?:\.\d+)?")
_STATED = re.compile(
    rf"(?P<mark>\[\d+\])|(?P<name>\b(?:Q[1-4]|H[12]|\d\d?-[KQF])\b)|(?P<number>{_NUMBER.pattern})"
    rf"(?P<scale> ?(?:{'|'.join(SCALES)}|bn|mn)\b)?",
    re.IGNORECASE,
)
_SCALE_WORDS = SCALES | {"bn": 1e9, "mn": 1e6}
# Counts of periods and days, and the 100 of a percentage.
_CONSTANTS = frozenset({*range(1, 13), 100, *DAYS_IN_YEAR})
_SMALL = 12


class Draft(Reply):
    found: bool
    citations: list[int] = Field(max_length=12)
    expression: str | None = Field(max_length=200)
    unit: Literal["percent", "ratio", "ones", "thousands", "millions", "billions"] | None
    answer: str = Field(max_length=800)
    confidence: Literal[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]


@dataclass
class Checked:
    text: str
    confidence: int
    evidence: list[Evidence]
    """What it cites. Empty if it holds no answer."""
    result: Quantity | None = None
    scale: float = 1
    operands: list[float] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    has_gaps: bool = False
    """The number that it set out to give was withheld."""


def check(draft: Draft, part: Sequence[Evidence], question: str) -> Checked:
    """Citations count from 1 within the part."""
    checked = Checked(draft.answer.strip(), draft.confidence, [])
    if not draft.found:
        return checked
    for number in dict.fromkeys(draft.citations):
        if 1 <= number <= len(part):
            checked.evidence.append(part[number - 1])
        else:
            checked.withheld.append(f"the citation of source {number}, which it was not given")
    if not checked.evidence:
        checked.withheld.append("an answer that cites none of its evidence")
        return checked
    if draft.expression and draft.expression.strip():
        try:
            _calculate(draft, checked)
        except (ValueError, NoAnswerError) as fault:
            checked.withheld.append(f"the calculation {draft.expression!r}: {fault}")
            checked.has_gaps = True
    checked.text = _without_unsupported(checked, question)
    return checked


def _numbers(text: str) -> set[float]:
    return {float(number.replace(",", "")) for number in _NUMBER.findall(text)}


def _scales_of(number: float, evidence: Sequence[Evidence]) -> set[float]:
    """What the evidence says that a printed number is counted in."""
    scales: set[float] = set()
    for each in evidence:
        note = find_scale_note(each.text.partition("|")[0]) if each.kind != "text" else None
        for match in _STATED.finditer(each.text):
            if match["number"] and _numbers(match["number"]) == {number}:
                own = _SCALE_WORDS.get((match["scale"] or "").strip().lower())
                noted = filter(None, [note.amounts, note.shares]) if note else [1.0]
                scales.update([own] if own else noted)
    return scales


def _calculate(draft: Draft, checked: Checked) -> None:
    expression = read_formula(re.sub(r"(?<=\d),(?=\d{3})|[$%]", "", draft.expression or ""))
    printed = set().union(*(_numbers(each.text) for each in checked.evidence))
    numbers = [abs(part.value) for part in parts(expression) if isinstance(part, Number)]
    if strange := [number for number in numbers if number not in printed | _CONSTANTS]:
        raise ValueError(f"{strange[0]:g} is not in the cited evidence")
    operands = [n for n in numbers if n in printed and (n not in _CONSTANTS or len(numbers) == 1)]
    if not operands:
        raise ValueError("it uses no figure of the cited evidence")
    result = evaluate(expression)
    scale = SCALES.get((draft.unit or "").removesuffix("s"), 1.0)
    stated = [_scales_of(number, checked.evidence) for number in operands]
    if not set.intersection(*stated) and all(scales - {1.0} for scales in stated):
        raise ValueError("its figures are printed in different scales")
    if scale > 1 and not all(scale in scales for scales in stated):
        raise ValueError(f"the evidence does not print its figures in {draft.unit}")
    kind = {"percent": "percent", "ratio": "times"}.get(draft.unit or "", "money")
    value = result.value / 100 if kind == "percent" else result.value * scale
    checked.result = Quantity(value, kind, result.formula, result.formula)
    checked.scale, checked.operands = scale, operands


def evaluate(expression: Expression) -> Quantity:
    """Of a formula of numbers alone."""
    if isinstance(expression, Arithmetic):
        return combine(expression.operator, evaluate(expression.left), evaluate(expression.right))
    assert isinstance(expression, Number)
    return Quantity.constant(expression.value)


def _without_unsupported(checked: Checked, question: str) -> str:
    cited = (f"{each.text} {each.section} {each.citation.fiscal_year}" for each in checked.evidence)
    printed = _numbers(" ".join(cited))
    # A figure in the question proves nothing, but its years and counts may be repeated.
    asked = {n for n in _numbers(question) if n.is_integer() and (n <= _SMALL or 1900 < n < 2100)}
    result = checked.result
    worked_out = [abs(result.value), abs(result.value) / checked.scale] if result else []
    worked_out += [abs(result.value) * 100] if result and result.kind != "money" else []
    amounts = {
        number * scale for number in printed for scale in _scales_of(number, checked.evidence)
    } if re.search("|".join(_SCALE_WORDS), checked.text, re.IGNORECASE) else set()  # fmt: skip

    def keep(match: re.Match[str]) -> str:
        if not match["number"]:
            return match["name"] or ""
        (number,) = _numbers(match["number"])
        scale = _SCALE_WORDS.get((match["scale"] or "").strip().lower())
        slack = 0.5 * 10 ** -len(match["number"].partition(".")[2]) * (1 + 1e-9)
        known = [each / scale for each in (*amounts, *worked_out[:1])] if scale else worked_out
        if any(abs(number - each) <= slack for each in known):
            return match[0]
        if not scale and number in printed | asked:
            return match[0]
        checked.withheld.append(f"the number {match[0]}, which is not in the cited evidence")
        return WITHHELD

    return " ".join(_STATED.sub(keep, checked.text).split())
