"""From tokens to formulas, whether they are written in signs or in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from filinglake.answering.expressions import (
    Arithmetic,
    Expression,
    Label,
    Line,
    Named,
    Number,
    Operator,
    Over,
    parts,
    read_formula,
)
from filinglake.answering.figures.lines import is_balance_item, line_items
from filinglake.answering.questions.tokens import OPERANDS, OPERATORS, Token, whens_in
from filinglake.answering.questions.words import content_words, wording, words_of
from filinglake.answering.results import NoAnswerError
from filinglake.retrieval.vocabulary.catalog import vocabulary

Tokens = Sequence[Token]

# For each kind of token, its operator and how tightly it binds. The kinds that end in "ed" are
# what "and" becomes in "the sum of A and B" and the like.
_BINDING: dict[str, tuple[Operator, int]] = {
    "share": ("/", 0), "overall": ("/", 0), "compared": ("/", 0),
    "plus": ("+", 1), "minus": ("-", 1), "from": ("-", 1),
    "times": ("*", 2), "divide": ("/", 2),
    "summed": ("+", 3), "subtracted": ("-", 3),
    "power": ("^", 4),
}  # fmt: skip
_JOINS = {
    "sum": ("summed", ("and", "comma", "to")),
    "difference": ("subtracted", ("and", "versus")),
    "ratio": ("compared", ("to", "and", "versus")),
    "dividing": ("compared", ("by",)),
    "multiplying": ("times", ("by",)),
    "subtracting": ("from", ("source",)),
}
_ATOMS = (*OPERANDS, "number")
_NEAR_AN_OPERAND = (
    "filler", "loose", "when", "average", "change", "opening", "closing", "company", "margin",
    "percent", "statement", "rise", "fall", "comma", "paid", "sum", "difference", "between",
    "ratio", "years", "growth", "hyphen",
)  # fmt: skip
_ACROSS: dict[str, Literal["opening", "average", "change", "growth"]] = {
    "average": "average", "growth": "growth", "change": "change", "rise": "change",
    "opening": "opening",
}  # fmt: skip
_NAMING = ("margin", "growth", "cagr", "change")
_DEEPEST = 12
_MOST_USES = 50


def kinds_in(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(token.kind for token in tokens)


def has_operand(tokens: Iterable[Token]) -> bool:
    return any(token.kind in OPERANDS for token in tokens)


def has_operator(tokens: Tokens) -> bool:
    return any(token.kind in _BINDING for token in with_operators(tokens, in_formula=False))


def split(tokens: Tokens, kinds: Iterable[str] = tuple(_BINDING)) -> list[list[Token]]:
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in kinds:
            runs.append([])
        else:
            runs[-1].append(token)
    return runs


def with_operators(tokens: Tokens, *, in_formula: bool) -> list[Token]:
    """Dashes, "over", "and" and "to" become operators where they stand between two operands."""
    tokens, present = list(tokens), kinds_in(tokens)
    joins = {
        link: kind for word, (kind, links) in _JOINS.items() if word in present for link in links
    }
    for at, token in enumerate(tokens):
        left = _neighbour(reversed(tokens[:at]), "close")
        right = _neighbour(tokens[at + 1 :], "open")
        between = sure = distinct = False
        if left and right:
            between, sure = True, "word" not in (left.kind, right.kind)
            distinct = left.id != right.id or not left.id
        kind = "source" if token.text == "from" and "subtracting" in present else token.kind
        last = next((each for each in reversed(tokens[:at]) if each.kind in _BINDING), None)
        if kind == "hyphen" and sure and distinct:
            kind = "minus"
        elif kind == "dash":
            kind = "minus" if sure or (between and in_formula) else "comma"
        elif kind in ("over", "exceed") and sure and distinct:
            kind = "divide" if kind == "over" else "subtracted"
        elif kind == "to" and distinct and "sum" not in present and _joins_figures(tokens, at):
            kind = "compared"
        elif kind == "than" and between and distinct:
            kind = "compared" if "ratio" in present else "subtracted"  # "How many times bigger".
        elif token.text.lower() in ("cover", "covered") and sure:
            kind = "compared"
        elif kind == "and" and sure and last and last.text.lower().endswith(("ting", "less")):
            kind = "minus"  # "After subtracting capex and dividends".
        elif kind == "divide" and at and tokens[at - 1].kind == "comma" and between:
            kind = "overall"
        elif kind == "divide" and kinds_in(tokens[at + 1 : at + 2]) == {"when"} and not between:
            kind = "and" if token.text == "/" else "versus"  # "Relative to 2023, ...".
        elif kind in joins and between and (distinct or in_formula):
            kind = joins[kind]
        elif kind in OPERATORS and not between and kind != "share":
            # "Excluding", "less" and "times" are also plain words.
            kind = "word" if token.text.isalpha() or token.text == "/" else kind
        elif token.text.lower() == "excluding" and not sure:
            kind = "word"
        tokens[at] = replace(token, kind=kind)
    return tokens


def _joins_figures(tokens: Tokens, at: int) -> bool:
    """As in "capex to sales"."""
    sides = reversed(tokens[:at]), tokens[at + 1 :]
    return all(next(t.kind for t in side if t.kind != "hyphen") == "figure" for side in sides)


def _neighbour(tokens: Iterable[Token], bracket: str) -> Token | None:
    near = next((token for token in tokens if token.kind not in _NEAR_AN_OPERAND), None)
    return near if near and near.kind in (*_ATOMS, bracket) else None


@dataclass
class Grammar:
    """Its options choose between readings that only the filings can decide."""

    said: frozenset[str]
    """Every word of the question."""
    definitions: dict[tuple[str, ...], tuple[list[Token], list[Token]]] = field(
        default_factory=dict
    )
    """The name and the formula of each, by `signature`."""
    narrows_lines: bool = False
    """Take "Asia revenue" for revenue under another heading, rather than for one label."""
    sums_first: bool = False
    """Take "A minus B divided by C" for (A - B) / C."""
    used: list[tuple[str, ...]] = field(default_factory=list)

    def formula(self, tokens: Tokens, depth: int = 0) -> Expression:
        return self.expression(self.prepared(tokens, in_formula=True, depth=depth))

    def prepared(self, tokens: Tokens, *, in_formula: bool, depth: int = 0) -> list[Token]:
        """With defined names and parentheses as groups, and every operator marked."""
        if depth > _DEEPEST:
            raise NoAnswerError("Its formula is nested too deeply.")
        tokens = self._with_groups(self._with_definitions(list(tokens)), depth)
        return with_operators(tokens, in_formula=in_formula)

    def expression(self, tokens: Tokens) -> Expression:
        """Splits at the last of the loosest operators."""
        places = [at for at, token in enumerate(tokens) if token.kind in _BINDING]
        if not places:
            return self._operand(tokens)
        at = min(reversed(places), key=lambda place: self._binding(tokens[place].kind))
        kind = tokens[at].kind
        left, right = self.expression(tokens[:at]), self.expression(tokens[at + 1 :])
        result = Arithmetic(
            _BINDING[kind][0], *((right, left) if kind == "from" else (left, right))
        )
        if kind == "times" and Number(100) in (left, right):
            return Named("", right if left == Number(100) else left, "percent", stated=True)
        return Named("", result, "percent", stated=True) if kind == "share" else result

    def figure(self, id: str, asked: str = "") -> Expression:
        """A line item, or a ratio by its standard formula, unless the question defines it."""
        if (id,) in self.definitions:
            return self._defined((id,))
        if id in line_items():
            return Line(id)
        ratio = vocabulary().ratios[id]
        # A payout ratio is 0.46, where a return on assets is 4.6%.
        unit = "times" if ratio.unit == "percent" and "ratio" in words_of(asked) else ratio.unit
        return Named(asked or ratio.asked[0], read_formula(ratio.formula, self.figure), unit)

    def _binding(self, kind: str) -> float:
        level = _BINDING[kind][1]
        return 2.5 if self.sums_first and level == 1 else level

    def _defined(self, key: tuple[str, ...]) -> Expression:
        name, tokens = self.definitions[key]
        self.used.append(key)
        if len(self.used) > _MOST_USES:
            raise NoAnswerError("Its definitions are nested too deeply.")
        others = {other: entry for other, entry in self.definitions.items() if other != key}
        without = replace(self, definitions=others)
        return without._stated(name, without.formula(tokens))

    def _stated(self, name: Tokens, formula: Expression) -> Named:
        """It gives just what it says, but a margin or a rate is a percentage."""
        called = " ".join(token.text for token in name if token.kind not in ("when", "company"))
        words = {word for token in name if token.id not in line_items() for word in token.words}
        ratios = [vocabulary().ratios[t.id] for t in name if t.id in vocabulary().ratios]
        unit = "percent" if words & {"margin", "rate", "growth"} else None
        usual = None
        if ratios and ratios[0].unit != "money":
            unit = "days" if ratios[0].unit == "days" else unit
            usual = read_formula(ratios[0].formula, self.figure)
        elif "margin" in words:
            usual = Arithmetic("/", formula, self.figure("revenue"))
        elif unit or words & {"ratio", "per", "day", "turnover", "yield", "return"}:
            usual = formula
        return Named(called, formula, unit, stated=True, usual=usual)

    def _with_definitions(self, tokens: list[Token]) -> list[Token]:
        for key in sorted(self.definitions, key=len, reverse=True):
            marked = [(at, sign) for at, token in enumerate(tokens) if (sign := _sign(token, key))]
            for first in reversed(range(len(marked) - len(key) + 1)):
                run = marked[first : first + len(key)]
                start, end = run[0][0], run[-1][0] + 1
                if tuple(sign for _, sign in run) == key and "group" not in kinds_in(
                    tokens[start:end]
                ):
                    kept = [token for token in tokens[start:end] if token.kind == "when"]
                    group = Token("group", id=key[0], expression=self._defined(key))
                    tokens[start:end] = [
                        group,
                        *kept,
                        *[Token("filler")] * (end - start - 1 - len(kept)),
                    ]
        return tokens

    def _with_groups(self, tokens: list[Token], depth: int) -> list[Token]:
        done: list[Token] = []
        at = 0
        while at < len(tokens):
            if tokens[at].kind != "open":
                done += [tokens[at]] * (tokens[at].kind != "close")
                at += 1
                continue
            end = closing(tokens, at)
            inner = tokens[at + 1 : end]
            named = [token for token in inner if token.kind in OPERANDS]
            if has_operator(inner):
                done.append(Token("group", expression=self.formula(inner, depth + 1)))
            elif not (len(named) == 1 and _names_formula(named[0], done)):
                done += self.prepared(inner, in_formula=False, depth=depth + 1)
            at = end + 1
        return done

    def _operand(self, tokens: Tokens) -> Expression:
        kinds = kinds_in(tokens)
        result = self._subject(tokens)
        if not isinstance(result, Label) and _takes_margin(result, tokens):
            result = Named("", Arithmetic("/", result, self.figure("revenue")), "percent", True)
        whens = tuple(whens_in(tokens))
        # "How many days of inventory did it hold on average?" averages once.
        if isinstance(result, Named) and not whens and _averages(result):
            kinds -= {"average"}
        for kind, how in _ACROSS.items():
            if kind in kinds:
                return Over(how, result, whens)
        if len(set(whens)) > 1 or kinds & {"fall", "cagr", "years"}:
            raise NoAnswerError(f"It is not clear which periods go with “{text_of(tokens)}”.")
        return Over("at", result, whens) if whens and not isinstance(result, Number) else result

    def _subject(self, tokens: Tokens) -> Expression:
        atoms = [token for token in tokens if token.kind in _ATOMS]
        groups = [token.expression for token in atoms if token.expression]
        if len(set(groups)) == 1 and "number" not in kinds_in(atoms):
            # "EBITDA (operating income + D&A)": the words are the formula's name.
            name = [t for t in tokens if t.kind in ("figure", "word", "margin", "ratio")]
            if isinstance(groups[0], Named) and groups[0].name and "word" in kinds_in(atoms):
                raise NoAnswerError(f"No figure is known as “{text_of(name)} {groups[0].name}”.")
            return self._stated(name, groups[0]) if has_operand(name) else groups[0]
        if [token.kind for token in atoms] in (["number"], ["number", "word"]) and (
            len(atoms) == 1 or atoms[1].words == ("day",)
        ):
            return Number(atoms[0].number / (100 if "percent" in kinds_in(tokens) else 1))
        if not atoms or groups:
            raise NoAnswerError(
                "Its formula could not be read. Write it with + - * / and brackets."
            )
        ids = {token.id for token in atoms}
        if len(ids) == 1 and atoms[0].kind == "figure":
            return self._named_figure(atoms[0], kinds_in(tokens))
        return self._label(tokens, atoms)

    def _named_figure(self, token: Token, kinds: frozenset[str]) -> Expression:
        id = token.id
        if "paid" in kinds:
            id = wording().paid.get(id, id)
            if is_balance_item(id):
                raise NoAnswerError(
                    f"The statements show {token.text}, but not what was paid for it."
                )
        return self.figure(id, token.text)

    def _label(self, tokens: Tokens, atoms: list[Token]) -> Label:
        lines = {token.id for token in atoms if token.id in line_items()}
        line = lines.pop() if self.narrows_lines and len(lines) == 1 else None
        needed = [token for token in tokens if token in atoms or token.kind == "margin"]
        required = content_words(" ".join(t.text for t in needed if not line or t.id != line))
        first, last = tokens.index(needed[0]), len(tokens) - tokens[::-1].index(needed[-1])
        return Label(text_of(tokens[first:last]), required, self.said, line)


def signature(tokens: Tokens) -> tuple[str, ...]:
    """What two spellings of a name share."""
    return tuple(sign for token in tokens if (sign := _sign(token, _NAMING)))


def _sign(token: Token, key: tuple[str, ...]) -> str:
    if token.kind in ("figure", "word"):
        return token.id or " ".join(token.words)
    return token.kind if token.kind in _NAMING and token.kind in key else ""


def closing(tokens: Tokens, opening: int) -> int:
    """Where a parenthesis closes, or else the end."""
    depth = 0
    for at in range(opening, len(tokens)):
        depth += {"open": 1, "close": -1}.get(tokens[at].kind, 0)
        if not depth:
            return at
    return len(tokens)


def _names_formula(token: Token, before: Tokens) -> bool:
    """As in "operating income + D&A (EBITDA)", and "EBITDA (D&A from the cash flows)"."""
    follows = _neighbour(reversed(before), "close")
    ratio = follows.id if follows and follows.id in vocabulary().ratios else None
    if ratio and token.id in {item.id for item in vocabulary().inputs(ratio)}:
        return True
    return token.id in vocabulary().ratios and follows is not None and has_operator(before)


def _averages(expression: Expression) -> bool:
    return any(isinstance(part, Over) and part.how == "average" for part in parts(expression))


def _takes_margin(expression: Expression, tokens: Tokens) -> bool:
    """Whether it is an amount that "margin" follows, as in "D&A % margin"."""
    last = next(t for t in reversed(tokens) if t.kind in (*_ATOMS, "margin"))
    if last.kind != "margin" or not isinstance(expression, Named):
        return last.kind == "margin"
    return expression.unit in ("money", None) and "margin" not in words_of(expression.name)


def text_of(tokens: Tokens) -> str:
    shown = [
        token for token in tokens if token.kind not in ("when", "company", "years", "question")
    ]
    pieces = (
        token.text if "hyphen" in (token.kind, before.kind) else f" {token.text}"
        for before, token in pairwise([Token(""), *shown])
    )
    return " ".join("".join(pieces).split()).replace(" ,", ",")
