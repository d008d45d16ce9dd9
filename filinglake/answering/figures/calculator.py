"""Evaluates a formula over one company's cells."""

from dataclasses import replace

from filinglake.answering.expressions import (
    Arithmetic,
    Expression,
    Label,
    Line,
    Named,
    Number,
    Over,
    When,
    parts,
    read_formula,
)
from filinglake.answering.figures.labels import find_label
from filinglake.answering.figures.ledger import Finder, Ledger
from filinglake.answering.figures.lines import is_balance_item, line_items, name_of, rule_for
from filinglake.answering.figures.periods import YEAR, Period
from filinglake.answering.figures.quantities import (
    DAYS_IN_YEAR,
    Quantity,
    combine,
    growth,
    mean,
    total,
)
from filinglake.answering.figures.rows import Fact, find_line, kind_of
from filinglake.answering.questions.request import Request
from filinglake.answering.results import NoAnswerError

_MOST_STEPS = 2000
_PURE = ("times", "percent", "days")


class MissingError(NoAnswerError):
    """No cell holds an input."""


class Calculator:
    """For one reading of one question. It collects the cells that it uses."""

    def __init__(self, ledger: Ledger, request: Request, home: Period, anchor: Period) -> None:
        """`home` is the period of the report to prefer; formulas were written for `anchor`."""
        self._ledger = ledger
        self._request = request
        self._home = home
        self._anchor = anchor
        self._steps = 0
        self._deriving: set[str] = set()
        self.used: list[tuple[str, Fact]] = []
        self.versions: list[tuple[str, list[Fact], list[Fact]]] = []
        """An input's name, its cells, and those of another report that differ."""
        self.notes: list[str] = []

    def value(self, expression: Expression, period: Period, standard: bool = False) -> Quantity:
        """`standard` is set within a formula of the vocabulary."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise NoAnswerError("Its formula has too many steps. Split it.")
        match expression:
            case Number(value=value):
                if standard and value in DAYS_IN_YEAR:
                    value = value * (period.length or 1) / YEAR
                return Quantity.constant(value)
            case Line() if (
                standard and self._request.balances == "average" and _is_held(expression)
            ):
                return self._over(Over("average", expression), period, standard)
            case Line() | Label():
                return self._cells(expression, period)
            case Named():
                return self._named(expression, period)
            case Over():
                return self._over(expression, period, standard)
            case Arithmetic():
                return self._arithmetic(expression, period, standard)

    def _named(self, named: Named, period: Period) -> Quantity:
        result = self.value(named.formula, period, standard=not named.stated)
        if (named.usual or named.unit in _PURE) and result.kind == "money":
            result = self.value(_with_part(named), period, standard=True)
        lines = [part for part in parts(named.formula) if isinstance(part, Line)]
        mixes = len({_is_held(line) for line in lines}) > 1
        if mixes and period.length != YEAR and named.unit != "days":
            self.notes.append(f"The {named.name} for {period} is not annualised.")
        is_pure = result.kind in _PURE
        return result.of_kind(named.unit) if is_pure and named.unit in _PURE else result

    def _arithmetic(self, sum_: Arithmetic, period: Period, standard: bool) -> Quantity:
        sides = []
        for side in (sum_.left, sum_.right):
            try:
                sides.append(self.value(side, period, standard))
            except MissingError:
                can_lack = standard and (sum_.operator == "+" or side is sum_.right)
                if not (can_lack and sum_.operator in "+-" and _is_optional(side)):
                    raise
                assert isinstance(side, Line)
                self.notes.append(f"No line shows {name_of(side.id)}, so it counts as nothing.")
        if not sides:
            raise MissingError(f"The statements of {self._ledger.company} show none of its parts.")
        return combine(sum_.operator, *sides) if len(sides) == 2 else sides[0]

    def _over(self, over: Over, period: Period, standard: bool) -> Quantity:
        if over.how == "average" and standard and self._request.balances == "closing":
            return self.value(over.of, period)
        named = self._bound(over.periods, period)
        periods, last = sorted(named), max(named, default=period)
        if over.how == "at":
            return self.value(over.of, last, standard)
        if over.how == "opening":
            return self.value(over.of, self._opening(over.of, last))
        if len(periods) < 2:
            before = self._opening(over.of, last) if over.how == "average" else last.earlier(YEAR)
            periods = [last.opening() if _is_held(over.of) else before, last]
        if over.how == "average":
            return mean([self.value(over.of, each) for each in periods])
        final, first = self.value(over.of, periods[-1]), self.value(over.of, periods[0])
        return combine("-", final, first) if over.how == "change" else growth(first, final)

    def _opening(self, expression: Expression, period: Period) -> Period:
        if not _is_held(expression) and not isinstance(expression, Label):
            raise NoAnswerError(
                "Only a balance has an opening or an average value within one period."
                " Name the periods."
            )
        return period.opening()

    def _bound(self, whens: tuple[When, ...], period: Period) -> list[Period]:
        """A formula's own periods move along when it is used for another year."""
        if not any(when.year or when.day for when in whens):
            return self._ledger.resolve_all(whens, period)
        if period != self._anchor and period.length != self._anchor.length:
            raise NoAnswerError(f"The formula is for {self._anchor}. State it for {period}.")
        periods = self._ledger.resolve_all(whens, self._anchor)
        return [each.earlier(self._anchor.end - period.end) for each in periods]

    def _cells(self, item: Line | Label, period: Period) -> Quantity:
        name = name_of(item.id) if isinstance(item, Line) else item.text
        if (printed := self._printed(item, name, period)) is not None:
            return printed
        if isinstance(item, Line):
            for attempt in (self._derived, self._from_years_to_date):
                before = len(self.used), len(self.versions), len(self.notes)
                try:
                    return attempt(item, period)
                except MissingError:
                    del self.used[before[0] :], self.versions[before[1] :], self.notes[before[2] :]
        company = self._ledger.company or "the filing"
        if not self._ledger.reports_on(period):
            raise MissingError(f"No filing of {company} covers {period}. {self._ledger.coverage()}")
        when = period.as_date() if _is_held(item) else period
        shown = name if isinstance(item, Line) else f"“{name}”"
        raise MissingError(f"No table of {company} shows {shown} for {when}.")

    def _printed(self, item: Line | Label, name: str, period: Period) -> Quantity | None:
        request = self._request
        finder = self._finder(item, period)
        facts = self._ledger.find(finder, period, self._home, request.basis, bool(request.source))
        if not facts:
            return None
        when = period.as_date() if facts[0].is_balance else str(period)
        if period.length is None and not facts[0].is_balance:
            raise NoAnswerError(
                f"The date doesn't say over how long {name} is meant. Name the quarter or the year."
            )
        if isinstance(item, Line):
            others = self._ledger.other_versions(finder, period, facts)
            self.versions += [(f"{name} ({when})", facts, other) for other in others]
        called = [name if len(facts) == 1 else fact.row.path[-1].lower() for fact in facts]
        return total([self._use(f"{n} ({when})", f) for n, f in zip(called, facts, strict=True)])

    def _finder(self, item: Line | Label, period: Period) -> Finder:
        named, original = self._request.statements, self._request.basis == "original"
        if isinstance(item, Line):
            return lambda report: find_line(report, item.id, period, named, original)
        return lambda report: find_label(report, item, period, named, original)

    def _use(self, name: str, fact: Fact) -> Quantity:
        if (name, fact) not in self.used:
            self.used.append((name, fact))
        kind = kind_of(fact.cell.unit)
        value = fact.amount / 100 if kind == "percent" else fact.amount
        return Quantity(value, kind, name, f"{{{self.used.index((name, fact))}}}")

    def _derived(self, line: Line, period: Period) -> Quantity:
        formula = rule_for(line.id).otherwise
        if not formula or line.id in self._deriving:
            raise MissingError
        self._deriving.add(line.id)
        request, self._request = self._request, replace(self._request, balances=None)
        try:
            return self.value(read_formula(formula, Line), period, standard=True)
        finally:
            self._request = request
            self._deriving.remove(line.id)

    def _from_years_to_date(self, line: Line, period: Period) -> Quantity:
        """A fourth quarter, a quarter's cash flow and twelve trailing months are not printed."""
        is_additive = line_items()[line.id].unit == "money" and not _is_held(line)
        if not is_additive or period.length in (None, period.quarter):
            raise MissingError

        def to_date(end: Period) -> Quantity:
            return self._cells(line, replace(end, length=end.quarter))

        start, result = period.opening(), to_date(period)
        if start.year < period.year:
            result = combine("+", result, to_date(Period.of(start.year)))
        return combine("-", result, to_date(start))


def _with_part(named: Named) -> Expression:
    """In "EBITDA margin (operating income + D&A)", the formula is only that of the numerator."""

    def lines(expression: Expression) -> set[Expression]:
        return {part for part in parts(expression) if isinstance(part, Line)}

    usual, part = named.usual, Named("", named.formula, stated=True)
    # With a factor such as 365 in the formula, it isn't clear what the part stands for.
    if isinstance(usual, Arithmetic) and usual.operator == "/" and not _has_factor(usual):
        above, below = (bool(lines(side) & lines(part)) for side in (usual.left, usual.right))
        if usual.right == Line("revenue") or (above and not below):
            return replace(usual, left=part)
        if below and not above:
            return replace(usual, right=part)
    raise NoAnswerError("The formula gives an amount, where a ratio is asked for. State all of it.")


def _has_factor(expression: Expression) -> bool:
    return any(isinstance(part, Number) for part in parts(expression))


def _is_held(expression: Expression) -> bool:
    """Whether it is made of balances alone."""
    leaves = [part for part in parts(expression) if isinstance(part, Line | Label)]
    return bool(leaves) and all(
        isinstance(leaf, Line) and is_balance_item(leaf.id) for leaf in leaves
    )


def _is_optional(expression: Expression) -> bool:
    return isinstance(expression, Line) and rule_for(expression.id).optional
