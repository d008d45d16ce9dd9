"""Answers a request from table cells, or says why it cannot."""

from collections.abc import Sequence
from dataclasses import replace

from filinglake.answering.expressions import (
    Arithmetic,
    Expression,
    Label,
    Line,
    Named,
    Number,
    Over,
)
from filinglake.answering.figures.calculator import Calculator, MissingError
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
from filinglake.answering.figures.reporting import Result, add_difference, as_answer
from filinglake.answering.figures.showing import in_asked_unit, plain, spoken, working
from filinglake.answering.figures.spans import periods_for
from filinglake.answering.questions.presentation import Presentation
from filinglake.answering.questions.request import CHANGES, Operation, Reading, Request
from filinglake.answering.results import Answer, Figure, NoAnswerError

_MOST_FIGURES = 60
_COMPARING = frozenset({"than", "exceed", "difference"})
_NAMES = {
    "change": "change in {}",
    "growth": "growth of {}",
    "cagr": "CAGR of {}",
    "average": "average {}",
    "sum": "total {}",
}


def calculate(request: Request, ledgers: Sequence[Ledger]) -> Answer:
    """By the first reading that the filings have cells for. Raises NoAnswerError."""
    reason = request.problem or "It names no figure."
    failures = []
    # "How much higher was A's revenue than B's?" is no change over time.
    is_between = len(ledgers) == 2 and len(request.periods) < 2 and request.keywords & _COMPARING
    for reading in request.readings:
        if is_between and reading.operation == "change":
            reading = replace(reading, operation=None)
        try:
            results = [each for ledger in ledgers for each in _results(request, reading, ledger)]
            answer = as_answer(request, results)
            if is_between and len(results) == 2 and request.wants == "number":
                add_difference(answer, request, *results)
            return answer
        except (MissingError, UnlikeKindsError) as failure:
            is_guess = any(isinstance(part, Label) and part.whole_row for part in reading.figures)
            failures.append((is_guess, isinstance(failure, UnlikeKindsError), str(failure)))
    raise NoAnswerError(
        reason if request.problem or not failures else min(failures, key=lambda f: f[:2])[2]
    )


def _results(request: Request, reading: Reading, ledger: Ledger) -> list[Result]:
    notes: list[str] = []
    periods, anchor = periods_for(request, reading, ledger, notes)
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


def _result(
    request: Request,
    expression: Expression,
    operation: Operation | None,
    periods: list[Period],
    calculator: Calculator,
    ledger: Ledger,
) -> Result:
    asked = request.presentation
    is_change = operation in CHANGES
    measured = 0 if request.compared_with and "than" in request.keywords else request.measured
    is_reversed = (
        is_change
        and measured is not None
        and len(periods) == 2
        and periods[measured] < max(periods)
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
    name = _NAMES.get(operation or "", "{}").format(_name(expression))
    if operation in ("change", "growth") and _asks_for_fall(request):
        # "By how much did it fall?" wants the size of the fall.
        quantity = combine("*", Quantity.constant(-1), quantity)
        name = f"fall in {_name(expression)}"
    if operation == "growth" and values[0].value < 0:
        calculator.notes.append("The earlier figure is negative, so the rate is of its size.")
    value, unit = in_asked_unit(quantity, facts, asked, operation == "change")

    is_held = all(fact.is_balance for fact in facts) and not isinstance(expression, Over)
    shown = [period.as_date() if is_held else str(period) for period in periods]
    span = (" to " if is_change else ", ").join(shown)
    figure = Figure(
        name, ledger.company, span, value, unit, quantity.formula, working(quantity, facts)
    )
    sentence = (
        f"{', '.join(filter(None, [ledger.company, name, span]))}: {spoken(value, unit, asked)}"
    )
    if is_change:
        level = Presentation(asked.scale, asked.currency)
        ends = [spoken(*in_asked_unit(each, facts, level, False), level) for each in values]
        rise = values[1].value - values[0].value
        moved = "rose" if rise > 0 else "fell" if rise < 0 else "stayed"
        sentence += f". It {moved} from {ends[0]} to {ends[1]}"
    return Result(figure, f"{sentence}.", quantity, calculator)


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


def _name(expression: Expression) -> str:
    match expression:
        case Number(value=value):
            return plain(value)
        case Line(id=id):
            return name_of(id)
        case Label(text=text):
            return text
        case Named(name=name, formula=formula):
            return name or _name(formula)
        case Over(how=how, of=inner):
            return _name(inner) if how == "at" else f"{how} {_name(inner)}"
        case Arithmetic(operator=operator, left=left, right=right):
            return f" {operator} ".join(
                f"({_name(side)})" if isinstance(side, Arithmetic) else _name(side)
                for side in (left, right)
            )
