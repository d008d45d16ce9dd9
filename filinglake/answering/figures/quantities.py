"""Numbers that carry their kind and their working through arithmetic."""

import math
import operator
from dataclasses import dataclass, replace

from filinglake.answering.expressions import Operator
from filinglake.answering.results import NoAnswerError

_ATOM = 4
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
# Powers of money and of shares.
_DIMENSIONS = {"money": (1, 0), "shares": (0, 1), "per_share": (1, -1)}
_KINDS = {dimensions: kind for kind, dimensions in _DIMENSIONS.items()}
DAYS_IN_YEAR = (360, 365, 366)


class UnlikeKindsError(NoAnswerError):
    """The formula adds money to a ratio, or the like."""


@dataclass(frozen=True, slots=True)
class Quantity:
    value: float
    """Without any scale: 0.125 for 12.5%."""
    kind: str
    """`money`, `shares`, `per_share`, `percent`, `times`, `days`, `years` or `constant`."""
    formula: str
    working: str
    """The formula with a field for each input, by its position."""
    precedence: int = _ATOM

    @classmethod
    def constant(cls, value: float) -> "Quantity":
        text = f"{value:.12g}"
        return cls(value, "constant", text, text, _ATOM if value >= 0 else 0)

    def of_kind(self, kind: str) -> "Quantity":
        return replace(self, kind=kind)


def combine(symbol: Operator, left: Quantity, right: Quantity) -> Quantity:
    try:
        value = _FUNCTIONS[symbol](left.value, right.value)
    except ZeroDivisionError:
        raise NoAnswerError(f"It divides by {right.formula}, which is zero.") from None
    except (ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        raise NoAnswerError(f"{left.formula} {symbol} {right.formula} has no meaningful value.")
    level = _PRECEDENCE[symbol]
    wrap_left = left.precedence < level + (symbol == "^")
    wrap_right = right.precedence < level + (symbol != "+")

    def join(one: str, other: str) -> str:
        return (
            f"{f'({one})' if wrap_left else one} {symbol} {f'({other})' if wrap_right else other}"
        )

    kind = _kind(symbol, left, right)
    return Quantity(
        value, kind, join(left.formula, right.formula), join(left.working, right.working), level
    )


def total(quantities: list[Quantity]) -> Quantity:
    result = quantities[0]
    for quantity in quantities[1:]:
        result = combine("+", result, quantity)
    return result


def mean(quantities: list[Quantity]) -> Quantity:
    return combine("/", total(quantities), Quantity.constant(len(quantities)))


def growth(first: Quantity, last: Quantity) -> Quantity:
    """Against the size of the first, so that a smaller loss is a rise."""
    base = first
    if first.value < 0:
        base = Quantity(-first.value, first.kind, f"|{first.formula}|", f"|{first.working}|")
    return combine("/", combine("-", last, first), base).of_kind("percent")


def compound_growth(first: Quantity, last: Quantity, years: float) -> Quantity:
    if first.value <= 0 or last.value <= 0:
        raise NoAnswerError("A compound growth rate needs a positive figure at both ends.")
    one = Quantity.constant(1)
    root = combine("/", one, Quantity.constant(years))
    return combine("-", combine("^", combine("/", last, first), root), one).of_kind("percent")


def _kind(symbol: Operator, left: Quantity, right: Quantity) -> str:
    one, other = (_DIMENSIONS.get(each.kind, (0, 0)) for each in (left, right))
    sign = -1 if symbol == "/" else 1
    product = one[0] + sign * other[0], one[1] + sign * other[1]
    fits = {"+": one == other, "-": one == other, "^": one == other == (0, 0)}
    if not fits.get(symbol, product in _KINDS or product == (0, 0)):
        raise UnlikeKindsError(
            f"{left.formula} and {right.formula} are unlike kinds of number for “{symbol}”."
            " Put parentheses in the formula."
        )
    if symbol in "*/" and product != (0, 0):
        return _KINDS[product]
    if left.kind == "constant":
        return right.kind if symbol != "/" or right.kind == "constant" else "times"
    if right.kind == "constant" or symbol in "+-":
        return left.kind
    return "times"
