"""A question as sentences of figures, periods, keywords and other words."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from filinglake.answering.expressions import Expression, When
from filinglake.answering.questions.timing import find_periods
from filinglake.answering.questions.words import (
    COMPANY,
    LINKING,
    PIECE,
    Entry,
    Words,
    name_key,
    singular,
    wording,
    words_of,
)
from filinglake.retrieval.understanding.spelling import slips_allowed
from filinglake.retrieval.vocabulary.catalog import vocabulary

OPERANDS = ("figure", "word", "group")
OPERATORS = ("plus", "minus", "from", "times", "divide", "share", "power")

_SIGNS = str.maketrans(
    {"×": "*", "÷": "/", "–": "-", "—": " - ", "−": " - ", "[": "(", "]": ")", "{": "(", "}": ")"}
)
_SENTENCE = re.compile(r"(?:[^.?!;\n]|(?<=\bvs)\.|(?<=\.[a-zA-Z])\.|\.(?=\S))+[.?!;]*")
_LETTERS = re.compile(r"(?<![\w&'’])[A-Za-z]{3,}(?![\w&])")
_MARKS = {"(": "open", ")": "close", ",": "comma", "-": "hyphen", "−": "dash", COMPANY: "company"}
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


def mended(text: str, is_in_lake: Callable[[str], bool]) -> str:
    """With typos put right, where a word is no English and one of ours is a slip or two away."""
    ours, known = wording().known_words, vocabulary()

    def mend(match: re.Match[str]) -> str:
        word = singular(match[0])
        is_acronym = match[0].isupper() and len(word) < 6
        if is_acronym or known.is_common(match[0].lower()) or word in known.abbreviations:
            return match[0]
        options = [
            (slips, -_shared_start(word, other), other)
            for written in {word, match[0].lower()}
            for spelling in (ours, wording().plurals)
            for other, slips, _ in process.extract(
                written, spelling, scorer=OSA.distance, score_cutoff=slips_allowed(written) or 1
            )
            # In a short word, only swapped letters are surely a slip.
            if len(written) > 3 or sorted(other) == sorted(written)
        ]
        if not options or not min(options)[0] or is_in_lake(match[0]):
            return match[0]
        return str(min(options)[2])

    return _LETTERS.sub(mend, text)


def _shared_start(one: str, other: str) -> int:
    """Of two words as near, the one with the same letters, or else the same beginning."""
    same = next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1),
        len(one),
    )
    return 100 if sorted(one) == sorted(other) else same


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
    known = wording()
    text = text.replace(":", ",")
    pieces = list(PIECE.finditer(text))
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
            yield Token(kind, " ".join(written.replace(COMPANY, "").split()), entry.value)
        elif _NUMBER.fullmatch(written):
            yield Token("number", written, number=float(written.replace(",", "")))
        else:
            kind = _MARKS.get(written) or ("filler" if words[at] in known.fillers else "word")
            yield Token(kind, written)
        at = end


def _longest(words: list[str], at: int, names: Mapping[Words, Entry]) -> tuple[int, Entry | None]:
    keywords = wording().keywords
    for end in range(min(len(words), at + _LONGEST_NAME), at, -1):
        run = words[at:end]
        is_whole = run[0] not in (*LINKING, "(", ")") and run[-1] not in (*LINKING, "(")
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
