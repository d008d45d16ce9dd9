"""Sorts a question's sentences into the request itself, definitions, hints and mere talk."""

from dataclasses import dataclass, field
from itertools import chain

from filinglake.answering.questions.asides import (
    has_name,
    is_remark,
    is_talk,
    narrows,
    with_doubtful_fillers,
    without_loose_words,
    words_in,
)
from filinglake.answering.questions.grammar import (
    Tokens,
    closing,
    has_operand,
    has_operator,
    kinds_in,
    signature,
    split,
)
from filinglake.answering.questions.tokens import OPERANDS, Token
from filinglake.answering.questions.words import wording

_ASKING = frozenset(
    {"what", "whats", "how", "calculate", "compute", "give", "tell", "find", "need"}
)
# These count wherever they are said.
_CARRIED = ("statement", "form", "restated", "original", "percent", "calendar")
_CONJUNCTIONS = ("because", "so", "but", "and")
_COMMA = Token("comma", ",")


@dataclass
class Clauses:
    main: list[Token]
    definitions: dict[tuple[str, ...], tuple[list[Token], list[Token]]] = field(
        default_factory=dict
    )
    hints: list[Token] = field(default_factory=list)
    """What follows "using", where that is no formula."""
    talk: list[str] = field(default_factory=list)
    """The unknown words that were set aside."""


def sort_clauses(sentences: list[list[Token]]) -> Clauses:
    defined: list[tuple[list[Token], list[Token]]] = []
    hints: list[Token] = []
    rest = []
    for sentence in sentences:
        sentence = _without_definitions(sentence, defined, is_alone=len(sentences) == 1)
        rest.append(_without_hints(sentence, defined, hints))
    main = max(rest, key=_likeness_to_a_request, default=[])
    others = [sentence for sentence in rest if sentence is not main]
    main = _without_talk(main, is_defined=bool(defined))
    for sentence in others:
        if has_operator(sentence) and "figure" in kinds_in(sentence) and has_operand(main):
            defined.append(([], sentence))
        else:
            main += _what_matters(sentence, main, is_named=bool(defined or hints))
    if not has_operand(main) and defined:
        main += defined[-1][0] or defined[-1][1]  # "DSO = ... Calculate it."
    subject = [token for token in main if signature([token]) or token.kind == "ratio"]
    named = [(name if signature(name) else subject, formula) for name, formula in defined]
    definitions = {signature(name): (name, formula) for name, formula in named}
    read = {token.text for token in chain(main, *chain(*named)) if token.kind != "loose"}
    talk = [t.text for t in chain(*rest) if t.kind == "word" and t.text not in read]
    return Clauses(main, definitions, hints, talk)


def _is_request(tokens: Tokens) -> bool:
    return bool(kinds_in(tokens) & {"company", "question"} or words_in(tokens) & {"what", "how"})


def _likeness_to_a_request(tokens: Tokens) -> float:
    kinds = kinds_in(tokens)
    asks = "question" in kinds or bool(words_in(tokens) & _ASKING)
    subject = 3 if "figure" in kinds else 1.5 * ("word" in kinds)
    return subject + 2 * asks * bool(subject) + ("company" in kinds) + 0.9 * ("when" in kinds)


def _clause_start(tokens: Tokens, at: int) -> int:
    depth = 0
    for place in reversed(range(at)):
        kind = tokens[place].kind
        if not depth and kind in ("comma", "open", "define", "using"):
            return place + 1
        depth += {"close": 1, "open": -1}.get(kind, 0)
    return 0


def _formula_end(tokens: Tokens, start: int) -> int:
    """At the end of its parentheses, or where a clause begins that is no part of it."""
    at = start
    while at < len(tokens) and tokens[at].kind not in ("close", "question"):
        if tokens[at].kind == "open":
            at = closing(tokens, at)
        elif has_operand(tokens[start:at]):
            clause = split(tokens[at + 1 :], ["comma"])[0]
            links = tokens[at].kind in ("comma", "and")
            if tokens[at].kind in ("define", "company") or (
                links and _defining(clause) is not None
            ):
                break
            if tokens[at].kind == "comma" and (
                not has_operand(clause) or words_in(clause) & _ASKING
            ):
                break
        at += 1
    return min(at, len(tokens))


def _defining(tokens: Tokens) -> int | None:
    """Where the words stand that introduce a formula: "is defined as", "=", or a bare "as"."""
    for at, token in enumerate(tokens):
        before, after = tokens[_clause_start(tokens, at) : at], tokens[at + 1 :]
        is_plain = token.text.lower() in ("as", "is", "are", "equals", "equal", "means", "be")
        is_plain = is_plain or (token.kind == "by" and "dividing" in kinds_in(after[:1]))
        if _introduces_formula(tokens, at):
            return at
        if not (token.kind == "defined" or is_plain) or not has_operand(after):
            continue
        if is_plain and after[0].text.lower() in ("of", "at", "shown", "reported", "stated"):
            continue
        is_led = "define" in kinds_in(tokens[:at]) and has_operand(before)
        is_formula = has_operator(split(after, ["comma"])[0] or after)
        if token.kind == "defined":
            if is_formula or "defined" in token.words or is_led:
                return at
        elif "defined" not in kinds_in(after[:3]) and not has_operator(before):
            asks = words_in(before) & {"what", "how", "which"} or "question" in kinds_in(
                split(after, ["comma"])[0]
            )
            is_called = has_operand(before) or words_in(before) & {"it", "this"}
            if is_led or (is_formula and is_called and not asks and "figure" in kinds_in(after)):
                return at
    return None


def _introduces_formula(tokens: Tokens, at: int) -> bool:
    """The mark in "the accruals ratio: (A - B) / C", and in "To get ROA, divide A by B"."""
    is_recipe = tokens[at].kind == "comma" and tokens[0].kind == "to"
    if not is_recipe and tokens[at].text != ":":
        return False
    name, formula = tokens[_clause_start(tokens, at) : at], split(tokens[at + 1 :], ["comma"])[0]
    is_name = bool(kinds_in(name) & {"figure", "ratio", "margin"}) and not has_operator(name)
    return is_name and has_operator(formula)


def _without_definitions(
    tokens: list[Token], defined: list[tuple[list[Token], list[Token]]], is_alone: bool
) -> list[Token]:
    while (at := _defining(tokens)) is not None:
        start, end = _clause_start(tokens, at), _formula_end(tokens, at + 1)
        clause = tokens[start:at]
        name = [token for token in clause if signature([token]) or token.kind == "ratio"]
        is_led = start > 0 and tokens[start - 1].kind in ("define", "using")
        stays = _is_request(clause) or (is_alone and not is_led and not has_operand(tokens[:start]))
        defined.append(([] if stays else name, tokens[at + 1 : end]))
        tokens = [*tokens[: at if stays else start - is_led], *tokens[end:]]
    return tokens


def _without_hints(
    tokens: list[Token], defined: list[tuple[list[Token], list[Token]]], hints: list[Token]
) -> list[Token]:
    for at in reversed([at for at, token in enumerate(tokens) if token.kind == "using"]):
        end = _formula_end(tokens, at + 1)
        hint, kinds = tokens[at + 1 : end], kinds_in(tokens[at + 1 : end])
        is_all = not has_operand([*tokens[:at], *tokens[end:]]) and _is_request(tokens)
        is_comparing = at and tokens[at - 1].kind in ("versus", "when")
        is_advice = kinds & {"figure", "number"} or (
            "when" not in kinds and kinds & {"average", "closing"}
        )
        if (
            is_all
            or not is_advice
            or (is_comparing and tokens[at].text == "with")
            or _is_request(hint)
        ):
            continue
        if has_operator(hint):
            defined.append(([], hint))
        else:
            hints += [*hint, _COMMA]
        tokens = [*tokens[:at], *tokens[end:]]
    return tokens


def _without_talk(tokens: list[Token], is_defined: bool) -> list[Token]:
    clauses = split(
        [_COMMA if _is_break(tokens, at) else t for at, t in enumerate(tokens)], ["comma"]
    )
    main = max(clauses, key=lambda each: ("figure" in kinds_in(each), _likeness_to_a_request(each)))
    kept: list[Token] = []
    for clause in clauses:
        is_aside = is_talk(clause) or ("figure" in kinds_in(main) and is_remark(clause))
        if clause is not main and "figure" not in kinds_in(clause) and is_aside:
            clause = [t for t in clause if t.kind in (*_CARRIED, "when", "company", "years")]
        kept += [*without_loose_words(with_doubtful_fillers(clause), is_defined), _COMMA]
    return kept[:-1]


def _is_break(tokens: Tokens, at: int) -> bool:
    """A dash or a conjunction that sets talk apart: "Quick question - what was ..."."""
    is_link = tokens[at].kind == "dash" or tokens[at].text.lower() in _CONJUNCTIONS
    sides = tokens[:at], tokens[at + 1 :]
    return is_link and any(
        is_talk(side) and "figure" not in kinds_in(side) and not _is_request(side[:-1])
        for side in sides
    )


def has_only_a_base(tokens: Tokens) -> bool:
    """Whether its one period is that which another is set against: "the change versus 2022"."""
    places = [at for at, token in enumerate(tokens) if token.when]
    if len(places) != 1 or "form" in kinds_in(tokens[places[0] :][:2]):
        return False
    before = (t for t in reversed(tokens[: places[0]]) if t.text not in ("the", "in", "fiscal"))
    link = next(before, Token(""))
    return link.kind in ("versus", "than") or link.text.lower() in ("from", "since")


def _what_matters(sentence: list[Token], main: Tokens, is_named: bool) -> list[Token]:
    """What another sentence adds to the request."""
    kinds, words = kinds_in(sentence), words_in(sentence)
    if "figure" in kinds and "question" in kinds:
        return [Token("and", "and"), *sentence]
    restricts = narrows(sentence) or words & wording().solely or has_name(sentence)
    states_a_figure = {"figure", "number"} <= kinds
    if states_a_figure or (restricts and not is_talk(sentence)):
        return [_COMMA, *sentence]
    wanted = [*_CARRIED, *({"when", "years"} - kinds_in(main))]
    if has_only_a_base(main):
        wanted.append("when")
    if not has_operand(main) and not is_named:
        wanted += OPERANDS
    return [token for token in sentence if token.kind in wanted]
