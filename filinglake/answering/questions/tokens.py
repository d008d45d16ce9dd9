"""A question as sentences of figures, periods, keywords and other words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from filinglake.answering.expressions import Expression, When
from filinglake.answering.questions.timing import completed, find_periods
from filinglake.answering.questions.words import (
    COMPANY,
    IN_NAMES,
    LINKING,
    OWNER,
    PIECE,
    STAND_INS,
    Entry,
    Words,
    name_key,
    singular,
    wording,
    words_of,
)
from filinglake.retrieval.vocabulary.catalog import vocabulary

OPERANDS = ("figure", "word", "group")
OPERATORS = ("plus", "minus", "from", "times", "divide", "share", "power")

_SIGNS = str.maketrans(
    {"×": "*", "÷": "/", "–": "-", "—": " - ", "−": " - ", "[": "(", "]": ")", "{": "(", "}": ")"}
)
_SENTENCE = re.compile(r"(?:[^.?!;\n]|(?<=\bvs)\.|(?<=\.[a-zA-Z])\.|\.(?=\S))+[.?!;]*")
_MARKS = {
    "(": "open",
    ")": "close",
    ",": "comma",
    ":": "comma",
    "-": "hyphen",
    "−": "dash",
    COMPANY: "company",
    OWNER: "company",
}
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
# Linking words make a name longer than its key.
_LONGEST_NAME = 14


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    """`figure`, `word`, `when`, `years`, `number`, `filler`, a mark, or a kind of keyword."""
    text: str = ""
    id: str = ""
    """Of a figure or a statement."""
    when: When | None = None
    number: float = 0
    expression: Expression | None = None
    """For a `group`: what stood in parentheses, or was defined elsewhere."""

    @property
    def words(self) -> Words:
        return words_of(self.text)


def whens_in(tokens: Iterable[Token]) -> list[When]:
    return completed([token.when for token in tokens if token.when])


def plain_signs(text: str) -> str:
    return re.sub(r"(?<= )-+(?= )|(?<=\))-|-(?=\()", "−", text.translate(_SIGNS))


def sentences(text: str) -> list[list[Token]]:
    return [tokens for part in _SENTENCE.findall(text) if (tokens := list(_tokens(part)))]


def _tokens(sentence: str) -> Iterator[Token]:
    is_formula = re.search(r"[+*/=−]|\b(?:plus|minus|divided|defined?)\b", sentence, re.IGNORECASE)
    names = wording().names_in_formulas if is_formula else wording().names
    reached = 0
    for start, end, period in find_periods(sentence):
        yield from _phrases(sentence[reached:start], names)
        text, reached = sentence[start:end], end
        if isinstance(period, When):
            yield Token("when", text, when=period)
        else:
            yield Token("years", text, number=period)
    yield from _phrases(sentence[reached:], names)
    if sentence.rstrip().endswith("?"):
        yield Token("question")


def _phrases(text: str, names: Mapping[Words, Entry]) -> Iterator[Token]:
    pieces = list(PIECE.finditer(text.replace(":", ",")))
    words = [singular(piece[0]) for piece in pieces]
    at = 0
    while at < len(words):
        end, entry = _longest(words, at, names)
        # "In total" gives way to "total revenue".
        is_keyword = entry is not None and not entry.value and end - at > 1
        if is_keyword and words[at] in LINKING and _longest(words, end - 1, names)[0] > end:
            end, entry = at + 1, None
        written = text[pieces[at].start() : pieces[end - 1].end()]
        if entry:
            kind = "word" if entry.kind == "inexact" else entry.kind
            yield Token(kind, " ".join(STAND_INS.sub("", written).split()), entry.value)
        elif _NUMBER.fullmatch(written):
            yield Token("number", written, number=float(written.replace(",", "")))
        else:
            kind = _MARKS.get(written) or ("filler" if _is_filler(words[at]) else "word")
            yield Token(kind, written)
        at = end


def _is_filler(word: str) -> bool:
    known = wording()
    is_adverb = word.endswith("ly") and vocabulary().is_common(word.removesuffix("ly"))
    return word in known.fillers or (is_adverb and len(word) > 6 and word not in known.restricting)


def _longest(words: list[str], at: int, names: Mapping[Words, Entry]) -> tuple[int, Entry | None]:
    keywords = wording().keywords
    if words[at] not in wording().first_words:
        return at + 1, None
    for end in range(min(len(words), at + _LONGEST_NAME), at, -1):
        run = words[at:end]
        is_whole = run[0] not in (*IN_NAMES, "(", ")") and run[-1] not in (*IN_NAMES, "(")
        if is_whole and _is_balanced(run) and (entry := names.get(name_key(run))):
            return end, entry
        if "-" not in (run[0], run[-1]) and (
            entry := keywords.get(tuple(w for w in run if w != "-"))
        ):
            return end, entry
    return at + 1, None


def _is_balanced(run: list[str]) -> bool:
    marks = "".join(word for word in run if word in ("(", ")"))
    return not marks.replace("()", "")
