"""The vocabulary's data files, as objects."""

import ast
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from filinglake.index.terms import terms

Phrase = tuple[str, ...]
"""Search terms, in order."""

STATEMENT_KINDS = {
    "income": "income_statement",
    "balance": "balance_sheet",
    "cash_flow": "cash_flow",
    "equity": "equity",
    "comprehensive": "comprehensive_income",
}
"""The kind of page that holds each statement."""


@dataclass(frozen=True, slots=True, eq=False)
class LineItem:
    id: str
    statements: list[str]
    labels: list[str]
    asked: Sequence[str] = ()
    unit: str = "money"


@dataclass(frozen=True, slots=True, eq=False)
class Ratio:
    id: str
    formula: str
    unit: str
    asked: list[str]
    related: Sequence[str] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Topic:
    id: str
    asked: list[str]
    keywords: list[str]
    headings: Sequence[str] = ()
    forms: Sequence[str] = ()
    kinds: Sequence[str] = ()
    narrative: bool = False
    """The statements don't answer it, even if the question names one of their lines."""
    forward: bool = False
    """It is reported before the period that it is about."""


@dataclass(frozen=True, slots=True)
class Named:
    """A phrase of the vocabulary in a question."""

    id: str
    start: int
    end: int


class Phrases:
    """Finds known phrases in a list of terms: the longest first, and none inside another."""

    def __init__(self, spellings: dict[str, Sequence[str]]) -> None:
        self._ids: dict[Phrase, list[str]] = defaultdict(list)
        for name, texts in spellings.items():
            for phrase in {tuple(terms(text)) for text in texts}:
                self._ids[phrase].append(name)
        self._longest = max(map(len, self._ids))
        self.terms = frozenset(term for phrase in self._ids for term in phrase)

    def find(self, words: Sequence[str]) -> Iterator[Named]:
        reached = 0
        for start in range(len(words)):
            for end in range(min(start + self._longest, len(words)), max(start, reached), -1):
                if ids := self._ids.get(tuple(words[start:end])):
                    yield from (Named(name, start, end) for name in ids)
                    reached = end
                    break


class Cues:
    """Finds subjects by words that stand anywhere in a question."""

    def __init__(self, cues: dict[str, list[str]]) -> None:
        self.ids = frozenset(cues)
        self._cues = [
            (id, [[_bare(word) for word in part.split("|")] for part in cue.split()])
            for id, texts in cues.items()
            for cue in texts
        ]

    def find(self, text: str) -> dict[str, list[str]]:
        """The ids that are cued, each with the terms that cue it."""
        bare, found = _bare(text), {}
        for id, parts in self._cues:
            held = [[phrase for phrase in part if phrase in bare] for part in parts]
            if all(held):
                found[id] = [term for part in held for phrase in part for term in phrase.split()]
        return found


def _bare(text: str) -> str:
    return f" {' '.join(terms(text.replace('_', ' ')))} "


class Vocabulary:
    def __init__(self) -> None:
        self.items = {id: LineItem(id, **entry) for id, entry in _read("line_items").items()}
        self.ratios = {id: Ratio(id, **entry) for id, entry in _read("ratios").items()}
        self.topics = {id: Topic(id, **entry) for id, entry in _read("topics").items()}
        wording = _read("wording")
        self.statements: dict[str, list[str]] = wording["statements"]
        self.abbreviations: dict[str, str] = wording["abbreviations"]
        self.instructions: list[str] = wording["instructions"]
        self.framing = frozenset(wording["framing"].split())
        self.arithmetic = frozenset(terms(wording["arithmetic"]))
        self.manner = frozenset(terms(f"{wording['manner']} {wording['framing']}"))
        self.legal_forms = frozenset(wording["legal_forms"].split())
        self.not_companies = frozenset(wording["not_companies"].split())

        # Statements and forms compete with figures for their words, so that "statement of cash
        # flows" names no cash flow and "earnings release" no earnings.
        names = (
            {id: [*item.labels, *item.asked] for id, item in self.items.items()}
            | {id: ratio.asked for id, ratio in self.ratios.items()}
            | {f"statement:{id}": texts for id, texts in self.statements.items()}
            | {f"form:{id}": texts for id, texts in wording["forms"].items()}
        )
        self.figure_phrases = Phrases(names)
        self.topic_phrases = Phrases({id: topic.asked for id, topic in self.topics.items()})
        cues = _read("cues")
        self.figure_cues, self.topic_cues = Cues(cues["figures"]), Cues(cues["topics"])
        self.alike: dict[str, list[str]] = defaultdict(list)
        for group in wording["alike"]:
            for text in group.split(", "):
                self.alike[text] += [other for other in group.split(", ") if other != text]
        self.alike_phrases = Phrases({text: [text] for text in self.alike})
        companies = _read("names")
        self.renamed: list[list[str]] = companies["renamed"]
        self.nicknames: dict[str, list[str]] = companies["nicknames"]
        texts = [
            *self.alike,
            *(text for spellings in names.values() for text in spellings),
            *(text for topic in self.topics.values() for text in topic.asked),
            *self.abbreviations.values(),
            *(wording[part] for part in ("framing", "manner", "arithmetic")),
        ]
        self.own_words = frozenset(re.findall("[a-z]{2,}", " ".join(texts)))
        self.common_words = frozenset(
            Path(__file__).with_name("common_words.txt").read_text("utf-8").split()
        ).union(self.own_words)

    def inputs(self, id: str) -> list[LineItem]:
        """The line items that a ratio rests on, through any other ratios; or the item itself."""
        if id in self.items:
            return [self.items[id]]
        ratio = self.ratios[id]
        nodes = list(ast.walk(ast.parse(ratio.formula)))
        functions = {node.func for node in nodes if isinstance(node, ast.Call)}
        names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]
        return list(
            dict.fromkeys(item for name in (*names, *ratio.related) for item in self.inputs(name))
        )

    def is_common(self, word: str) -> bool:
        """Whether a word in lower case is ordinary English rather than a name or a typo."""
        return word in self.common_words or word.removesuffix("s") in self.common_words


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary()


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
