"""Formulas as trees. They come from the vocabulary, from questions and from language models."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

Operator = Literal["+", "-", "*", "/", "^"]


@dataclass(frozen=True, slots=True)
class When:
    """A period as a question names it. A company's calendar turns it into fiscal quarters."""

    year: int | None = None
    quarter: int | None = None
    """The quarter with which it ends."""
    length: int | None = None
    """In quarters."""
    to_date: bool = False
    day: date | None = None
    whole_month: bool = False
    back: int | None = None
    """Quarters before the period under discussion."""
    through: bool = False
    """It ends a range that the period before it begins."""


@dataclass(frozen=True, slots=True)
class Number:
    value: float


@dataclass(frozen=True, slots=True)
class Line:
    """A line item of the vocabulary."""

    id: str


@dataclass(frozen=True, slots=True)
class Label:
    """Words to find among the headings of any table."""

    text: str
    required: frozenset[str]
    optional: frozenset[str] = frozenset()
    """The question's other words, which a heading may also use."""
    line: str | None = None
    """A line item that the words narrow down: revenue, in "revenue from Asia"."""
    whole_row: bool = False
    """Only a row that itself has all the words will do."""


@dataclass(frozen=True, slots=True)
class Named:
    name: str
    formula: "Expression"
    unit: str | None = None
    stated: bool = False
    """The question gave the formula."""
    usual: "Expression | None" = None
    """If the name is no amount's, its standard formula. A stated amount is then a part of that."""


@dataclass(frozen=True, slots=True)
class Arithmetic:
    operator: Operator
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True, slots=True)
class Over:
    """A figure at other periods than the one under discussion, or across several."""

    how: Literal["at", "opening", "average", "change", "growth"]
    of: "Expression"
    periods: tuple[When, ...] = ()


Expression = Number | Line | Label | Named | Arithmetic | Over

_OPERATORS: dict[type[ast.operator], Operator] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
}
_LONGEST_FORMULA = 400  # Characters; this also bounds the depth of a tree.


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and everything in it."""
    yield expression
    match expression:
        case Named(formula=inner) | Over(of=inner):
            yield from parts(inner)
        case Arithmetic(left=left, right=right):
            yield from parts(left)
            yield from parts(right)


def read_formula(text: str, names: Callable[[str], Expression] | None = None) -> Expression:
    """Arithmetic in Python's notation, which is parsed and never run. Raises ValueError."""

    def read(node: ast.expr) -> Expression:
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                return Number(float(value))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = read(operand)
                if isinstance(inner, Number):
                    return Number(-inner.value)
                return Arithmetic("*", Number(-1), inner)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return Arithmetic(_OPERATORS[type(op)], read(left), read(right))
            case ast.Name(id=name) if names:
                return names(name)
            case ast.Call(func=ast.Name(id="average"), args=[inner], keywords=[]) if names:
                return Over("average", read(inner))
            case ast.Call(func=ast.Name(id="previous"), args=[inner], keywords=[]) if names:
                return Over("at", read(inner), (When(back=4),))
        raise ValueError("only numbers, parentheses and + - * / ^ are allowed")

    if len(text) > _LONGEST_FORMULA:
        raise ValueError(f"it is longer than {_LONGEST_FORMULA} characters")
    try:
        return read(ast.parse(text.strip().replace("^", "**"), mode="eval").body)
    except (SyntaxError, OverflowError, RecursionError):
        raise ValueError("it is not arithmetic") from None
