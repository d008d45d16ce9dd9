"""Answers a request from table cells, or says why it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from filinglake.answering.evidence.extraction import cited_rows
from filinglake.answering.expressions import Expression, Label, Line, Named, Over, parts
from filinglake.answering.figures.calculator import Calculator, MissingError, resolve_all
from filinglake.answering.figures.ledger import Ledger
from filinglake.answering.figures.lines import name_of
from filinglake.answering.figures.periods import YEAR, Period
from filinglake.answering.figures.quantities import (
    Quantity,
    UnlikeKindsError,
    combine,
    compound_growth,
    growth,
    mean,
    total,
)
from filinglake.answering.figures.rows import Fact
from filinglake.answering.figures.showing import as_input, in_asked_unit, plain, spoken, working
from filinglake.answering.questions.presentation import Presentation
from filinglake.answering.questions.request import Operation, Reading, Request
from filinglake.answering.results import Answer, Figure, NoAnswerError

_MOST_FIGURES = 60
_NAMES = {
    "change": "change in {}",
    "growth": "growth of {}",
    "cagr": "CAGR of {}",
    "average": "average {}",
    "sum": "total {}",
}


@dataclass
class _Result:
    figure: Figure
    sentence: str
    quantity: Quantity
    calculator: Calculator


def calculate(request: Request, ledgers: Sequence[Ledger]) -> Answer:
    """By the first reading that the filings have cells for. Raises NoAnswerError."""
    reason = request.problem or "It names no figure."
    failures = []
    for reading in request.readings:
        try:
            results = [each for ledger in ledgers for each in _results(request, reading, ledger)]
            return _answer(request, results)
        except (MissingError, UnlikeKindsError) as failure:
            is_guess = any(isinstance(part, Label) and part.whole_row for part in reading.figures)
            failures.append((is_guess, isinstance(failure, UnlikeKindsError), str(failure)))
    raise NoAnswerError(
        reason if request.problem or not failures else min(failures, key=lambda f: f[:2])[2]
    )


def _results(request: Request, reading: Reading, ledger: Ledger) -> list[_Result]:
    notes: list[str] = []
    periods, anchor = _periods(request, reading, ledger, notes)
    home = ledger.resolve(request.source) if request.source else max(periods)
    groups = [periods] if reading.operation else [[period] for period in periods]
    if len(groups) * len(reading.figures) > _MOST_FIGURES:
        raise NoAnswerError(f"It asks for more than {_MOST_FIGURES} figures. Split it.")
    results = []
    for expression in reading.figures:
        for group in groups:
            calculator = Calculator(ledger, request, home, anchor)
            calculator.notes += notes
            results.append(
                _result(request, expression, reading.operation, group, calculator, ledger)
            )
    return results


def _periods(
    request: Request, reading: Reading, ledger: Ledger, notes: list[str]
) -> tuple[list[Period], Period]:
    """Those to calculate for, and the one that the formulas were written for."""
    overs = [part for each in reading.figures for part in parts(each) if isinstance(part, Over)]
    bound = [when for over in overs for when in over.periods if when.year or when.day]
    periods = resolve_all(ledger, request.periods or bound)
    if not periods:
        periods = [ledger.latest(YEAR) if ledger.has_year() else ledger.latest(1)]
    if not (bound or request.moves or any(w.year or w.day for w in request.periods)):
        notes.append(f"It names no year, so the lake's latest is taken: {max(periods)}.")
    anchor = max(
        [*resolve_all(ledger, request.anchor), *resolve_all(ledger, bound)],
        default=max(periods),
        key=_lateness,
    )
    if bound and not reading.operation:
        periods = [max(periods, key=_lateness)]
    for move in request.moves:
        target = ledger.resolve(move, max(periods))
        shift = max(periods).end - target.end
        periods = (
            [target]
            if len(periods) == 1
            else [replace(p, length=target.length).earlier(shift) for p in periods]
        )
    if request.compared_with:
        periods = list(dict.fromkeys([*periods, ledger.resolve(request.compared_with, periods[0])]))
    if "calendar" in request.keywords and not ledger.ends_with_calendar(max(periods)):
        raise NoAnswerError(f"The fiscal year of {ledger.company} is not the calendar year.")
    return _spanning(request, reading.operation, periods), anchor


def _lateness(period: Period) -> tuple[int, int]:
    return period.end, period.length or 0


def _spanning(request: Request, operation: Operation | None, periods: list[Period]) -> list[Period]:
    """With the periods that "growth" or "three-year" implies."""
    last, years = periods[0], request.years
    if operation in ("average", "sum", None):
        if (
            years
            and len(periods) == 2
            and abs(periods[0].end - periods[1].end) == (years - 1) * YEAR
        ):
            last, periods = max(periods), periods[:1]
        if years and len(periods) == 1:
            return [last.earlier(YEAR * back) for back in reversed(range(years))]
        if years and years != len(periods):
            raise NoAnswerError(f"It speaks of {years} years, and names {len(periods)}.")
    elif len(periods) == 1:
        if operation == "cagr" and not years:
            raise NoAnswerError("A compound growth rate needs a first and a last year.")
        step = (
            1 if "sequential" in request.keywords and last.length != YEAR else YEAR * (years or 1)
        )
        return [last.earlier(step), last]
    return periods


def _result(
    request: Request,
    expression: Expression,
    operation: Operation | None,
    periods: list[Period],
    calculator: Calculator,
    ledger: Ledger,
) -> _Result:
    asked = request.presentation
    is_change = operation in ("change", "growth", "cagr")
    is_reversed = (
        is_change and periods[0] < periods[-1] and bool(request.keywords & {"than", "exceed"})
    )
    periods = [min(periods), max(periods)] if is_change else sorted(periods)
    values = [calculator.value(expression, period) for period in periods]
    facts = [fact for _, fact in calculator.used]
    if operation and len({p.length for p in periods}) > 1 and not all(f.is_balance for f in facts):
        raise NoAnswerError(f"{periods[0]} and {periods[-1]} are not of the same length.")
    if (
        "count" in request.keywords
        and values[0].kind == "money"
        and not asked.scale
        and isinstance(expression, Line)
    ):
        raise NoAnswerError(f"It asks for a count, and {name_of(expression.id)} is an amount.")

    operation = _kind_of_change(operation, values[0], asked)
    quantity = _across(operation, values[::-1] if is_reversed else values, periods)
    name = _NAMES.get(operation or "", "{}").format(_name(expression, quantity))
    if operation in ("change", "growth") and _asks_for_fall(request):
        # "By how much did it fall?" wants the size of the fall.
        quantity = combine("*", Quantity.constant(-1), quantity)
        name = f"fall in {_name(expression, quantity)}"
    if operation == "growth" and values[0].value < 0:
        calculator.notes.append("The earlier figure is negative, so the rate is of its size.")
    value, unit = in_asked_unit(quantity, facts, asked, operation == "change")

    is_held = all(fact.is_balance for fact in facts) and not isinstance(expression, Over)
    shown = [period.as_date() if is_held else str(period) for period in periods]
    span = (
        shown[0]
        if len(shown) == 1
        else (" to " if is_change else ", ").join([shown[0], *shown[1:]])
    )
    figure = Figure(
        name, ledger.company, span, value, unit, quantity.formula, working(quantity, facts)
    )
    sentence = (
        f"{', '.join(filter(None, [ledger.company, name, span]))}: {spoken(value, unit, asked)}"
    )
    if is_change:
        level = Presentation(asked.scale, asked.currency)
        ends = [spoken(*in_asked_unit(each, facts, level, False), level) for each in values]
        moved = {1: "rose", 0: "stayed", -1: "fell"}[
            (values[1].value > values[0].value) - (values[1].value < values[0].value)
        ]
        sentence += f". It {moved} from {ends[0]} to {ends[1]}"
    return _Result(figure, f"{sentence}.", quantity, calculator)


def _kind_of_change(
    operation: Operation | None, first: Quantity, asked: Presentation
) -> Operation | None:
    """The unit that is asked for decides between a difference and a rate."""
    if operation == "change" and asked.form == "percent":
        return "growth" if first.kind != "percent" else "change"
    is_absolute = asked.scale or asked.form in ("points", "basis points", "cents", "days")
    return (
        "change" if operation == "growth" and is_absolute and asked.form != "percent" else operation
    )


def _across(operation: Operation | None, values: list[Quantity], periods: list[Period]) -> Quantity:
    match operation:
        case "change":
            return combine("-", values[1], values[0])
        case "growth":
            return growth(*values)
        case "cagr":
            return compound_growth(values[0], values[1], (periods[1].end - periods[0].end) / YEAR)
        case "average":
            return mean(values)
    return total(values)


def _asks_for_fall(request: Request) -> bool:
    either_way = request.keywords & {"rise", "change", "growth"}
    return "fall" in request.keywords and not either_way and request.wants == "number"


def _name(expression: Expression, quantity: Quantity) -> str:
    match expression:
        case Line(id=id):
            return name_of(id)
        case Label(text=name) | Named(name=name) if name:
            return name
        case Named(formula=inner):
            return _name(inner, quantity)
        case Over(how=how, of=inner):
            return f"{'' if how == 'at' else how} {_name(inner, quantity)}".strip()
    if hasattr(expression, "operator"):
        return f"{_name(expression.left, quantity)} {expression.operator} {_name(expression.right, quantity)}"
    return plain(expression.value)


def _answer(request: Request, results: list[_Result]) -> Answer:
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
    if len(results) == 1:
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


def _conflict(name: str, used: list[Fact], other: list[Fact]) -> str:
    def told(facts: list[Fact]) -> str:
        where = facts[0].row.sheet.citation
        printed = " + ".join(fact.cell.text for fact in facts)
        return f"{printed} in {where.document}, page {where.page}"

    reports = [facts[0].row.sheet.report.period for facts in (used, other)]
    is_later = reports[0] and reports[1] and reports[1] > reports[0]
    how = "A later report restates it as" if is_later else "Another report has"
    return f"{name} is taken as {told(used)}. {how} {told(other)}."
