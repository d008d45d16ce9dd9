"""The ways in which a request's words can be calculated, the likeliest first."""

from dataclasses import replace
from itertools import product

from filinglake.answering.expressions import (
    Arithmetic,
    Expression,
    Label,
    Line,
    Named,
    parts,
)
from filinglake.answering.figures.lines import line_items, rule_for
from filinglake.answering.questions.clauses import Clauses
from filinglake.answering.questions.grammar import (
    Grammar,
    Tokens,
    has_operand,
    kinds_in,
    split,
    text_of,
)
from filinglake.answering.questions.request import Operation, Reading, Request
from filinglake.answering.questions.tokens import OPERANDS, Token, whens_in
from filinglake.answering.questions.words import content_words
from filinglake.answering.results import NoAnswerError
from filinglake.retrieval.vocabulary.catalog import vocabulary

_MOVING = frozenset({"change", "rise", "fall", "difference", "exceed", "sequential"})
_OPERATIONS = _MOVING | {"growth", "cagr", "annualized", "average", "sum"}
_CALCULATING = _OPERATIONS | {"margin", "opening", "share", "minus", "plus"}
# Kinds of token that can be words of a row's label.
_IN_LABELS = (
    *OPERANDS, "loose", "minus", "plus", "share", "margin", "ratio", "average", "change", "rise",
    "fall", "growth", "opening", "sum", "difference", "number",
)  # fmt: skip


def add_readings(request: Request, clauses: Clauses) -> None:
    """Sets the request's readings, operation and periods; or else its problem."""
    main = clauses.main
    said = content_words(" ".join(token.text for token in main if token.kind != "when"))
    # A word that is taken for an operation is not also a word of the row's label.
    unused_words = said - content_words(" ".join(t.text for t in main if t.kind in _CALCULATING))
    readings = []
    for narrows_lines, sums_first in product((False, True), repeat=2):
        grammar = Grammar(unused_words, clauses.definitions, narrows_lines, sums_first)
        try:
            readings.append(_read(grammar, clauses, request))
        except NoAnswerError as problem:
            request.problem = None if readings else str(problem)
            break
    request.readings = list(dict.fromkeys(_with_literal(readings, clauses, request, said)))


def operation_in(tokens: Tokens, periods: int) -> Operation | None:
    kinds = kinds_in(tokens)
    if "cagr" in kinds or {"annualized", "growth"} <= kinds:
        return "cagr"
    if "growth" in kinds:
        if "average" in kinds:
            raise NoAnswerError(
                "An average growth rate can be simple or compound. Ask for the CAGR."
            )
        return "growth"
    if "annualized" in kinds:
        raise NoAnswerError("Figures are not annualised. Ask for the period's own.")
    if kinds & _MOVING or (periods == 2 and "versus" in kinds):
        return "change"
    if periods > 1 or "years" in kinds:
        return "average" if "average" in kinds else "sum" if "sum" in kinds else None
    return None


def _read(grammar: Grammar, clauses: Clauses, request: Request) -> Reading:
    tokens = _share_first(_said_once(grammar.prepared(clauses.main, in_formula=False)))
    operands = split(tokens)
    if _binds_periods(tokens, operands):
        request.periods = []
        reading = Reading((grammar.expression(tokens),))
    else:
        whens = whens_in(tokens)
        tokens, outer = _without_operation(tokens, len(whens))
        operation = operation_in(outer, len(whens) + request.has_only_a_base)
        if operation == "change" and "which" in kinds_in(tokens):
            operation = None
        figures = [grammar.expression(part) for part in _listed(tokens)]
        reading = Reading(tuple(dict.fromkeys(figures)), operation)
    if unused := [
        name for key, (name, _) in grammar.definitions.items() if key not in grammar.used
    ]:
        called = " ".join(token.text for token in unused[0])
        raise NoAnswerError(f"It defines “{called}”, and asks for something else.")
    _check(reading, tokens)
    _follow_hints(reading, grammar, clauses.hints, request)
    return reading


def _binds_periods(tokens: Tokens, operands: list[list[Token]]) -> bool:
    """Whether each operand has its own period: "2020 sales / average assets in 2019 and 2020"."""
    if len(operands) < 2 or len(set(whens_in(tokens))) < 2:
        return False
    places = [at for at, token in enumerate(tokens) if token.kind in OPERANDS]
    is_local = any(
        kinds_in(run) & {"average", "change"} and len(whens_in(run)) > 1 for run in operands[1:]
    )
    inside = tokens[places[0] : places[-1]] if places else []
    return (
        is_local
        or "when" in kinds_in(inside)
        or (
            sum(bool(whens_in(run)) for run in operands) > 1
            and not kinds_in(tokens) & (_OPERATIONS | {"versus"})
        )
    )


def _without_operation(tokens: Tokens, periods: int) -> tuple[list[Token], list[Token]]:
    """The tokens of the figure, and those that say what to do with it across periods."""
    operands = split(tokens)
    places = [at for at, token in enumerate(tokens) if token.kind in OPERANDS]
    first, last = (places[0], places[-1]) if len(operands) > 1 and places else (0, -1)
    across = periods > 1 or "years" in kinds_in(tokens)
    subtracts = "subtracted" in kinds_in(tokens) or any(
        token.kind == "compared" and token.text == "than" for token in tokens
    )
    figure, outer = [], []
    for at, token in enumerate(tokens):
        is_local = first < at < last or (token.kind == "average" and not across)
        if subtracts and token.kind in ("difference", "rise", "fall"):
            continue
        if token.kind in ("when", "years", "versus") or (
            token.kind in _OPERATIONS and not is_local
        ):
            outer += [token] * (token.kind != "sum" or "summed" not in kinds_in(tokens))
        else:
            figure.append(token)
    return figure, outer


def _said_once(tokens: list[Token]) -> list[Token]:
    """In "capex as a % of sales (capex / sales)", the brackets only repeat the words."""
    ids = {token.id for token in tokens if token.kind == "figure"}
    runs = split(tokens)
    formulas = [
        t.expression for run in runs if "figure" in kinds_in(run) for t in run if t.expression
    ]
    if len(ids) < 2 or len(formulas) != 1 or not set(map(Line, ids)) <= set(parts(formulas[0])):
        return tokens
    unit = "percent" if "share" in kinds_in(tokens) else None
    whole = Token("group", expression=Named("", formulas[0], unit, stated=True))
    return [whole, *(token for run in runs for token in run if token.kind not in OPERANDS)]


def _share_first(tokens: list[Token]) -> list[Token]:
    """Turns "What percent of B went to A?" into "A as a percent of B"."""
    if {"out_of", "percent"} <= kinds_in(tokens):
        tokens = [replace(t, kind="share") if t.kind == "out_of" else t for t in tokens]
    at = next((at for at, token in enumerate(tokens) if token.kind in ("share", "divide")), None)
    if at is None or has_operand(tokens[:at]):
        return tokens
    rest = tokens[at + 1 :]
    if {"change", "growth", "rise", "fall"} & kinds_in(rest[:1]):
        return [*tokens[:at], replace(tokens[at], kind="percent"), *rest]  # "percent of change"
    figures = [place for place, token in enumerate(rest) if token.kind == "figure"]
    if not figures or has_operand(rest[: figures[0]]):
        raise NoAnswerError("It is not clear what is to be a share of what.")
    whole = rest[figures[0]]
    part = [*tokens[:at], *rest[: figures[0]], *rest[figures[0] + 1 :]]
    whens = [token for token in part if token.when]
    if not has_operand(part) and len(whens) == 2:
        # "What share of 2023's sales came in the fourth quarter?"
        year, quarter = sorted(whens, key=lambda token: bool(token.when and token.when.quarter))
        if year.when and quarter.when and not quarter.when.year:
            quarter = replace(quarter, when=replace(quarter.when, year=year.when.year))
        return [whole, quarter, tokens[at], whole, year]
    return [*part, *[whole] * (len(figures) == 1), tokens[at], whole]


def _listed(tokens: list[Token]) -> list[list[Token]]:
    """ "Revenue, costs and net income" are three figures; "payroll and benefits" is one label."""
    runs = [run for run in split(tokens, ["and", "comma"]) if has_operand(run)]
    is_list = len(runs) > 1 and "word" not in kinds_in(tokens) and len(split(tokens)) == 1
    return runs if is_list and "group" not in kinds_in(tokens) else [tokens]


def _check(reading: Reading, tokens: Tokens) -> None:
    kinds = kinds_in(tokens)
    for expression in reading.figures:
        leaves = [part for part in parts(expression) if isinstance(part, Line | Label)]
        if not leaves:
            raise NoAnswerError("It names no figure.")
        plain = {part.id for part in leaves if isinstance(part, Line)}
        if any(isinstance(part, Label) and part.line and plain - {part.line} for part in leaves):
            raise NoAnswerError("It is not clear which of its figures are the whole company's.")
        if any(
            isinstance(part, Arithmetic) and part.left == part.right for part in parts(expression)
        ):
            raise NoAnswerError("It sets a figure against itself. Name the two that are meant.")
        if "ratio" in kinds and isinstance(expression, Line):
            raise NoAnswerError("It asks for a ratio that has no standard formula. State one.")


def _follow_hints(reading: Reading, grammar: Grammar, hints: Tokens, request: Request) -> None:
    """ "Using A and B" must be what the formula does anyway, but for averaging its balances."""
    inputs = [part for figure in reading.figures for part in parts(figure)]
    for hint in (run for run in split(hints, ["and", "comma"]) if run):
        kinds = kinds_in(hint)
        if "closing" in kinds or any(token.words == ("ending",) for token in hint):
            request.balances = "closing"
        elif "average" in kinds:
            request.balances = "average"
        named = [grammar.figure(token.id) for token in hint if token.kind == "figure"]
        foreign = [each for each in named if _bare(each) not in map(_bare, inputs)]
        numbers = [token for token in hint if token.kind == "number" and token.number != 365]
        if foreign or numbers or (named and "word" in kinds):
            words = " ".join(token.text for token in hint)
            raise NoAnswerError(f"It is not clear how to use “{words}”. State the whole formula.")


def _bare(expression: Expression) -> Expression:
    return expression.formula if isinstance(expression, Named) else expression


def _with_literal(
    readings: list[Reading], clauses: Clauses, request: Request, said: frozenset[str]
) -> list[Reading]:
    """A row's label may hold words that read as arithmetic: "Change in fair value of notes"."""
    main = clauses.main
    places = [at for at, token in enumerate(main) if token.kind in _IN_LABELS]
    tokens = [main[at] for at in places]
    if clauses.definitions or clauses.hints or not has_operand(tokens):
        return readings
    kinds = kinds_in(tokens)
    label = Label(
        text_of(main[places[0] : places[-1] + 1]),
        content_words(" ".join(token.text for token in tokens)),
        said,
    )
    figures = {token.id for token in tokens if token.kind == "figure"}
    calculates = bool(kinds & _CALCULATING)
    operation = readings[0].operation if readings and not calculates else None
    loosely, exactly = (Reading((replace(label, whole_row=w),), operation) for w in (False, True))
    if calculates and len(request.periods) > 1:
        return readings
    if kinds & {"word", "loose"} or len(figures) > 1:
        return [exactly, *readings, *[loosely] * ("word" in kinds)]
    if calculates:
        # The cash flow statement has its own "change in inventories".
        return [loosely] * (request.statements == ["cash_flow"] and "change" in kinds) + readings
    id = figures.pop()
    if id in line_items():
        # A row of just that name beats a sum of parts.
        return [exactly] * bool(rule_for(id).parts and rule_for(id).optional) + readings
    # Some companies print a figure per share that others leave to be worked out.
    return readings + [exactly] * (vocabulary().ratios[id].unit == "per_share")
