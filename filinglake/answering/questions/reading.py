"""A question as a `Request`."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from filinglake.answering.questions.clauses import has_only_a_base, sort_clauses
from filinglake.answering.questions.grammar import Tokens, has_operand, has_operator, kinds_in
from filinglake.answering.questions.presentation import Presentation, read_presentation
from filinglake.answering.questions.readings import add_readings, operation_in
from filinglake.answering.questions.request import Request, Wanted
from filinglake.answering.questions.tokens import (
    OPERANDS,
    OPERATORS,
    Token,
    plain_signs,
    sentences,
    whens_in,
)
from filinglake.answering.questions.typos import mended
from filinglake.answering.questions.words import (
    COMPANY,
    OWNER,
    STAND_INS,
    without_possessives,
    wording,
)
from filinglake.answering.results import NoAnswerError
from filinglake.retrieval.routing.directory import Directory
from filinglake.retrieval.routing.mentions import find_mentions
from filinglake.retrieval.understanding.instructions import without_instructions
from filinglake.retrieval.understanding.periods import read_periods
from filinglake.retrieval.understanding.spelling import spell_out

_OTHER_NAME = re.compile(
    rf"\((?:formerly|previously known|now|f/k/a|aka|also known)[^()]*\)"
    rf"|,? formerly (?:known as )?{STAND_INS.pattern},?"
    rf"|\((?:(?:ticker|nyse|nasdaq)\W*)?{STAND_INS.pattern}\)",
    re.IGNORECASE,
)
_ABBREVIATED = re.compile(r"(?:inc|corp|co|ltd|cos)$", re.IGNORECASE)
# Chinese and Japanese put no space around a name in Latin letters.
_SCRIPT_CHANGE = re.compile(
    r"(?<=[A-Za-z0-9])(?=[\u3000-\u9fff])|(?<=[\u3000-\u9fff])(?=[A-Za-z0-9])"
)
_OWN_LINE = re.compile(r"\n(?=[^\n]{0,80}(?:=|[Dd]efine))")
# "The quarter, not the year to date". But "not counting goodwill" changes the figure.
_NOT_MEANT = re.compile(
    r"(?:(?<=[,(−;]) ?(?:and )?not|\brather than|\bas opposed to|\binstead of)"
    r" (?!\w+ing\b)[^,.?;()]*",
    re.IGNORECASE,
)
# Several definitions take about half of this. The grammar's time grows with its square.
_MOST_TOKENS = 200
_CALENDAR = re.compile(r"\bCY ?'?\d")
_PHRASES_OF_A_SUM = frozenset({"count", "quantity", "cagr", "growth", "share", "percent"})


def read_request(question: str, directory: Directory, is_in_lake: Callable[[str], bool]) -> Request:
    """`is_in_lake` tells a word that filings use from a typo."""
    question = _SCRIPT_CHANGE.sub(" ", STAND_INS.sub(" ", unicodedata.normalize("NFKC", question)))
    question = " ".join(_OWN_LINE.sub("; ", question).split())
    request = Request(question)
    text = mended(_without_companies(question, directory, request), is_in_lake)
    request.presentation, text = read_presentation(_OTHER_NAME.sub(" ", text))
    everything = [token for tokens in sentences(spell_out(text)[0]) for token in tokens]
    request.statements = list(dict.fromkeys(t.id for t in everything if t.kind == "statement"))

    text = read_periods(_NOT_MEANT.sub(" ", plain_signs(text)))[1]
    text = spell_out(without_instructions(text))[0]
    said = sentences(plain_signs(without_possessives(text)))
    if sum(map(len, said)) > _MOST_TOKENS:
        request.subject = STAND_INS.sub("", text)
        request.problem = f"It has over {_MOST_TOKENS} words, too many to read as a calculation."
        return request
    clauses = sort_clauses(said)
    main = _with_verb_as_figure(_without_source(clauses.main, request))
    main = [_for_unit(token, request.presentation, main) for token in main]
    main = clauses.main = _without_harmless(main)

    kinds = kinds_in(main)
    request.keywords = kinds | ({"calendar"} if _CALENDAR.search(question) else set())
    request.periods = whens_in(main)
    request.measured = _measured(main) if len(request.periods) == 2 else None
    request.has_only_a_base = has_only_a_base(main)
    request.years = next((int(token.number) for token in main if token.kind == "years"), None)
    request.basis = (
        "original" if "original" in kinds else "restated" if "restated" in kinds else None
    )
    request.subject = " ".join(t.text for t in main if t.kind not in ("when", "company") and t.text)
    request.names_figure = "figure" in kinds or bool(clauses.definitions)
    first = next((t for t in main if t.kind in (*OPERANDS, *OPERATORS)), Token(""))
    request.goes_on = first.kind in OPERATORS and (first.kind != "share" or first.words[0] == "as")
    request.loose_words = list(dict.fromkeys(clauses.talk))
    request.states_formula = bool(clauses.definitions) or ("open" in kinds and has_operator(main))
    request.other_words = [token.text for token in main if token.kind == "word"]
    if "percent" in kinds and not request.presentation.form:
        request.presentation = replace(request.presentation, form="percent")
    request.wants = _wants(request, main)
    if not has_operand(main):
        try:
            request.operation = operation_in(main, len(request.periods))
        except NoAnswerError as problem:
            request.problem = str(problem)
    elif request.wants != "words" or (request.periods and _may_be_a_row(main)):
        add_readings(request, clauses)
    request.anchor = request.periods
    return request


def _measured(tokens: list[Token]) -> int | None:
    """The first in "higher in 2023 than in 2024", the second in "higher than in 2023 in 2024"."""
    kinds = [token.kind for token in tokens if token.kind != "filler"]
    at = next((at for at, kind in enumerate(kinds) if kind in ("than", "exceed")), None)
    if at is None or "when" not in kinds[at:] or any(t.when and t.when.through for t in tokens):
        return None
    if "when" in kinds[:at]:
        return 0
    return 1 if kinds[at + 1] == "when" else None


def _without_companies(question: str, directory: Directory, request: Request) -> str:
    # Role-play has capitals of its own, which name no company.
    everywhere, plain = find_mentions(question, directory), without_instructions(question)
    in_request = everywhere if plain == question else find_mentions(plain, directory)
    asked = {mention.text for mention in in_request if mention.subject}
    asked = asked or {mention.text for mention in everywhere if mention.companies}
    for mention in reversed(everywhere):
        if mention.text not in asked:
            continue
        if not mention.companies:
            request.unknown_companies.insert(0, mention.text)
            continue
        if len(mention.companies) > 1:
            names = ", ".join(company.name for company in mention.companies)
            raise NoAnswerError(f"“{mention.text}” may mean any of: {names}. Name one.")
        request.companies[:0] = [c for c in mention.companies if c not in request.companies]
        rest = question[mention.end :]
        rest = rest.removeprefix(".") if _ABBREVIATED.search(mention.text) else rest
        question = f"{question[: mention.start]} {OWNER if mention.possessive else COMPANY}{rest}"
    return question


def _without_source(main: list[Token], request: Request) -> list[Token]:
    """In "2019 sales according to the 2020 10-K", the second year names a report."""
    whens = [at for at, token in enumerate(main) if token.when]
    for at in whens if len(whens) > 1 else ():
        near = [*main[max(at - 2, 0) : at], *main[at + 1 : at + 2]]
        is_report = at + 1 < len(main) and main[at + 1].text.lower() in ("filing", "report")
        after_form = len(near) > 1 and main[at - 2].kind == "form" and main[at - 1].text == "for"
        if is_report or after_form or kinds_in(main[at + 1 : at + 2]) == {"form"}:
            request.source = main[at].when
            return [*main[:at], *main[at + 1 :]]
    return main


def _for_unit(token: Token, asked: Presentation, main: Tokens) -> Token:
    """Some words mean one thing if a percentage is asked for, and another if an amount is."""
    if token.kind == "part":
        is_share = asked.form or "percent" in kinds_in(main)
        return replace(token, kind="share" if is_share else "quantity")
    if asked.scale and token.id in wording().in_money:
        return replace(token, id=wording().in_money[token.id])
    return token


def _without_harmless(main: list[Token]) -> list[Token]:
    """ "How much cash did it spend on dividends?" names one figure, not two."""
    harmless = set().union(*(wording().harmless.get(token.id, ()) for token in main))
    is_alone = not has_operator(main) and not any(token.text == "and" for token in main)
    kinds = ("word", "figure", "average") if is_alone else ("word",)
    return [
        replace(token, kind="filler", id="")
        if token.kind in kinds and harmless.issuperset(token.words)
        else token
        for token in main
    ]


def _with_verb_as_figure(main: list[Token]) -> list[Token]:
    verbs = {} if has_operand(main) else wording().verbs
    return [
        Token("figure", token.text, verbs[token.text]) if token.text in verbs else token
        for token in main
    ]


def _may_be_a_row(main: Tokens) -> bool:
    """ "What were X's accrued wages in 2020?" may ask for a number without saying so."""
    asks_for_words = kinds_in(main) & {"narrative", "which", "manner", "define"}
    return not asks_for_words and _first_word(main) not in wording().yes_or_no


def _first_word(tokens: Tokens) -> str:
    return next((token.words[0] for token in tokens if token.words), "")


def _wants(request: Request, main: Tokens) -> Wanted:
    kinds = request.keywords
    first = _first_word(main)
    compares = len(request.companies) > 1 or len(request.periods) > 1
    # "Where did revenue come in?"
    asks_where = first == "when" or (
        first == "where" and bool(request.other_words) and not request.states_formula
    )
    is_calculation = kinds & {"versus", "change", "rise", "fall", "growth", "quantity"}
    if "narrative" in kinds or ("manner" in kinds and not is_calculation) or asks_where:
        return "words"
    if "which" in kinds and (not compares or "word" in kinds):
        return "words"
    if first in wording().yes_or_no and not kinds & {"quantity", "count"} and not _is_polite(main):
        return "verdict" if request.names_figure else "words"
    is_measured = kinds & _PHRASES_OF_A_SUM or request.presentation != Presentation()
    return "number" if request.names_figure or is_measured else "words"


def _is_polite(main: Tokens) -> bool:
    """ "Do you know ...?" wants no yes or no."""
    opening = [token for token in main[:2] if token.kind not in OPERANDS]
    return any(word in ("you", "we", "it") for token in opening for word in token.words)
