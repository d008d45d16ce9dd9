"""Calculated figures as an answer, with their inputs and what other reports say."""

from dataclasses import dataclass

from filinglake.answering.evidence.extraction import cited_rows
from filinglake.answering.figures.calculator import Calculator
from filinglake.answering.figures.quantities import (
    Quantity,
    combine,
    growth,
)
from filinglake.answering.figures.rows import Fact
from filinglake.answering.figures.showing import as_input, in_asked_unit, spoken
from filinglake.answering.questions.request import Request
from filinglake.answering.results import Answer, Figure


@dataclass
class Result:
    figure: Figure
    sentence: str
    quantity: Quantity
    calculator: Calculator


def as_answer(request: Request, results: list[Result]) -> Answer:
    used = list(dict.fromkeys((name, fact) for r in results for name, fact in r.calculator.used))
    inputs = [as_input(name, fact) for name, fact in used]
    answer = Answer(
        " ".join(result.sentence for result in results),
        citations=list(dict.fromkeys(each.citation for each in inputs)),
        figures=[result.figure for result in results],
        inputs=inputs,
        evidence=cited_rows([fact for _, fact in used]),
        notes=list(dict.fromkeys(note for r in results for note in r.calculator.notes)),
        conflicts=list(
            dict.fromkeys(_conflict(*v) for r in results for v in r.calculator.versions)
        ),
    )
    if request.loose_words:
        answer.notes.append(f"Taken to make no difference: {', '.join(request.loose_words)}.")
    # "Net sales or revenue" is one figure, if both are the same cell.
    if len({(r.figure.company, r.figure.period, r.figure.working) for r in results}) == 1:
        figure = results[0].figure
        answer.formula = figure.formula
        if request.wants != "verdict":
            answer.value, answer.unit = figure.value, figure.unit
    elif len({result.quantity.kind for result in results}) == 1 and request.keywords & {
        "which",
        "versus",
    }:
        lowest = "fall" in request.keywords
        top = (min if lowest else max)(results, key=lambda result: result.quantity.value).figure
        which = ", ".join(filter(None, [top.company, top.name, top.period]))
        answer.answer += f" The {'lowest' if lowest else 'highest'} is {which}."
    return answer


def add_difference(answer: Answer, request: Request, one: Result, other: Result) -> None:
    """Between two companies."""
    if "fall" in request.keywords:
        one, other = other, one
    facts = [fact for result in (one, other) for _, fact in result.calculator.used]
    difference = combine("-", one.quantity, other.quantity)
    if request.presentation.form == "percent" and difference.kind != "percent":
        difference = growth(other.quantity, one.quantity)
    is_points = one.quantity.kind == "percent"
    answer.value, answer.unit = in_asked_unit(difference, facts, request.presentation, is_points)
    answer.formula = " - ".join(f"{r.figure.name} of {r.figure.company}" for r in (one, other))
    answer.answer += (
        f" The difference is {spoken(answer.value, answer.unit, request.presentation)}."
    )


def _conflict(name: str, used: list[Fact], other: list[Fact]) -> str:
    def told(facts: list[Fact]) -> str:
        where = facts[0].row.sheet.citation
        printed = " + ".join(fact.cell.text for fact in facts)
        return f"{printed} in {where.document}, page {where.page}"

    reports = [facts[0].row.sheet.report.period for facts in (used, other)]
    is_later = reports[0] and reports[1] and reports[1] > reports[0]
    how = "A later report restates it as" if is_later else "It was earlier reported as"
    return f"{name} is taken as {told(used)}. {how} {told(other)}."
