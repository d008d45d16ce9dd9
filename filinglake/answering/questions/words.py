"""Words as questions and row labels are compared by, and the tables of known phrases."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from filinglake.answering.figures.lines import line_items
from filinglake.index.terms import terms
from filinglake.retrieval.vocabulary.catalog import vocabulary

Words = tuple[str, ...]

COMPANY, OWNER = "\ue000", "\ue001"
"""These stand in a question where a company's name stood: the second if it had an "'s"."""
STAND_INS = re.compile(f"[{COMPANY}{OWNER}]")
# Left out of figures' names, so that "cash from operations" is also "cash of the operations".
LINKING = frozenset(
    {"a", "an", "by", "for", "from", "in", "its", "of", "on", "the", ",", "-", COMPANY, OWNER}
)
# "How much cash did it generate from operations?" holds that name too.
IN_NAMES = LINKING | {"did", "do", "does", "generate", "generated", "produce", "provided", "get"}

PIECE = re.compile(rf"\d+(?:,\d{{3}})*(?:\.\d+)?(?![^\W_])|[^\W_]+|[-−+*/%(),^&={COMPANY}{OWNER}]")
_POSSESSIVE = re.compile(r"['’]s\b|(?<=s)['’]")
_BRITISH = re.compile(r"(?<=[a-z]{3})is(?=ation|ed$)")
_NOT_PLURALS = frozenset(
    {"its", "was", "has", "does", "this", "versus", "plus", "minus", "cos", "goods", "earnings"}
)


def singular(word: str) -> str:
    """Search terms are stemmed too far for this job: they equate "received" and "receivables"."""
    word = _BRITISH.sub("iz", "and" if word == "&" else word.casefold())
    if len(word) < 4 or word in _NOT_PLURALS or word.endswith(("ss", "is", "us")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("xes", "sses")) else word.removesuffix("s")


def without_possessives(text: str) -> str:
    return _POSSESSIVE.sub("", unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=65_536)
def words_of(text: str) -> Words:
    return tuple(map(singular, PIECE.findall(without_possessives(text))))


@lru_cache(maxsize=65_536)
def content_words(text: str) -> frozenset[str]:
    return frozenset(word for word in words_of(text) if word.isalnum()) - LINKING - {"and", "to"}


def name_key(words: Iterable[str]) -> Words:
    return tuple(word for word in words if word not in IN_NAMES and word not in "()")


@dataclass(frozen=True, slots=True)
class Entry:
    kind: str
    value: str = ""


class Wording:
    def __init__(self) -> None:
        data = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
        known = vocabulary()
        self.fillers = frozenset(map(singular, data["fillers"].split()))
        self.filler_terms = frozenset(terms(" ".join(self.fillers)))
        self.grammar = frozenset(map(singular, data["grammar"].split()))
        self.chat = frozenset(map(singular, data["chat"].split()))
        self.restricting = frozenset(map(singular, data["restricting"].split()))
        self.shifting = frozenset(map(singular, data["shifting"].split()))
        self.parts = frozenset(data["parts"].split())
        self.after_commands = frozenset(data["after_commands"].split())
        self.solely = frozenset(data["solely"].split())
        self.before_nouns = frozenset(data["before_nouns"].split())
        self.yes_or_no = frozenset(data["yes_or_no"])
        self.paid: dict[str, str] = data["paid"]
        self.verbs: dict[str, str] = data["verbs"]
        self.keywords = {
            words_of(text): Entry(kind)
            for kind, texts in (data["keywords"] | {"narrative": data["narrative"]}).items()
            for text in texts
        }
        # Growth is an operation on any figure here, not a ratio of its own.
        ratios = {id: r.asked for id, r in known.ratios.items() if "previous(" not in r.formula}
        items = {id: [*item.labels, *item.asked] for id, item in line_items().items()}
        self.names = (
            dict(_entries("figure", ratios))
            | dict(_entries("figure", items))
            | dict(_entries("figure", data["names"]))
            | dict(_entries("inexact", {"": data["inexact"]}))
            | dict(_entries("statement", known.statements))
            | dict(_entries("form", {"": data["forms"]}))
        )
        for text in data["no_names"]:
            self.names.pop(name_key(words_of(text)), None)
        self.harmless: dict[str, set[str]] = defaultdict(set)
        for words, ids in data["harmless"].items():
            for id in ids:
                self.harmless[id].update(words.split())
        self.pairs = {pair for phrase in (*self.names, *self.keywords) for pair in pairwise(phrase)}
        self.short_words: list[str] = data["short_words"].split()
        self.in_money: dict[str, str] = data["in_money"]
        self.names_in_formulas = self.names | dict(_entries("figure", data["names_in_formulas"]))
        self.first_words = {phrase[0] for phrase in (*self.names_in_formulas, *self.keywords)}
        self.known_words = frozenset(
            {word for phrase in (*self.names, *self.keywords) for word in phrase}.union(
                self.fillers, self.restricting, map(singular, data["period_words"].split())
            )
        )
        nouns = {word for name in self.names for word in name}.union(data["period_words"].split())
        plurals = (re.sub(r"(?<=[^aeiou])y$", "ie", word) + "s" for word in nouns)
        # Abbreviations are spelled out later, so they can be misspelt too.
        self.spellings = sorted(
            {*self.known_words, *plurals, *filter(str.islower, known.abbreviations)}
        )


def _entries(kind: str, names: Mapping[str, Sequence[str]]) -> Iterator[tuple[Words, Entry]]:
    for id, texts in names.items():
        for text in texts:
            key = name_key(words_of(text))
            yield key, Entry(kind, id)
            if "and" in key and len(key) > 3:  # "selling, general, administrative"
                yield tuple(word for word in key if word != "and"), Entry(kind, id)


@cache
def wording() -> Wording:
    return Wording()
