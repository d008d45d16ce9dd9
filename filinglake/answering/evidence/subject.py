"""How much of a question's subject a text covers."""

import math
from dataclasses import dataclass

from filinglake.answering.questions.request import Request
from filinglake.answering.questions.words import wording
from filinglake.index.terms import terms
from filinglake.retrieval.tools import Tools
from filinglake.retrieval.understanding.query import read_query
from filinglake.retrieval.vocabulary.catalog import vocabulary

Terms = frozenset[str]

# A word on fewer than one page in this many is as telling as a word can be.
_RAREST = 2000
# Of a topic's usual words, so many show that a text is about it.
_TOPIC_WORDS = 2
# Search gives these little weight, but a ratio is not its numerator.
_MEASURES = frozenset(terms("ratio margin rate"))
# So many other words may stand between those of one name.
_SLACK = 2
_LONGEST_NAME = 3
_LEEWAY_PER_WORD, _MOST_LEEWAY = 0.15, 0.55


@dataclass(frozen=True, slots=True)
class _Idea:
    term: str
    weight: float
    wordings: list[Terms]
    """Any one of them says it."""
    hints: list[Terms]
    """A few words from any one of them suggest it."""


class Subject:
    def __init__(self, request: Request, tools: Tools) -> None:
        query = read_query(request.subject, request.subject, tools.frequency)
        known, words = vocabulary(), terms(query.text)
        self.text = query.text
        names = [] if request.companies else request.other_words[1:] + request.unknown_companies
        self.names = frozenset(terms(" ".join(name for name in names if name.istitle())))
        """With no company of the lake to go by, a passage must have these."""
        fillers = wording().filler_terms.difference(terms(" ".join(request.other_words)))
        own = [
            term
            for term, weight in query.terms.items()
            if (weight == 1 and term not in fillers) or term in _MEASURES
        ]
        own = own or list(query.terms)
        hints: dict[str, list[Terms]] = {term: [] for term in own}
        for named in known.topic_phrases.find(words):
            topic = known.topics[named.id]
            for term in hints.keys() & words[named.start : named.end]:
                hints[term].append(frozenset(terms(" ".join([*topic.keywords, *topic.headings]))))
        for named in known.figure_phrases.find(words):
            inputs = known.inputs(named.id) if named.id in known.ratios else []
            for term in hints.keys() & words[named.start : named.end]:
                hints[term] += [frozenset(terms(" ".join(item.labels[0] for item in inputs)))]
        shares = tools.index.frequencies(own)
        self._ideas = [
            _Idea(
                term,
                1 - math.log(max(shares[term], 1 / _RAREST)),
                [
                    frozenset([term]),
                    *(frozenset(to) for asked, to in query.synonyms if term in asked),
                ],
                hints[term],
            )
            for term in own
        ]

    @property
    def is_a_name(self) -> bool:
        """Whether it is a few words that only mean something together, as "load factor" does."""
        return len(self._ideas) <= _LONGEST_NAME and not any(idea.hints for idea in self._ideas)

    @property
    def leeway(self) -> float:
        """The share of it that a statement may lack. A long question has words of its own."""
        return min(_LEEWAY_PER_WORD * max(len(self._ideas) - _LONGEST_NAME + 1, 1), _MOST_LEEWAY)

    def coverage(self, text: str) -> float:
        """From 0 to 1, with rare words counting for more."""
        return self._covered(frozenset(terms(text)), literal=False)

    def stated(self, statement: str, context: str) -> float:
        """The same for a sentence or row under its headings, where suggestion won't do."""
        words, around = terms(statement), frozenset(terms(context))
        width = len(self._ideas) + _SLACK if self.is_a_name else len(words)
        runs = (frozenset(words[at : at + width]) for at in range(max(len(words) - width, 0) + 1))
        own = (run for run in runs if self._covered(run, literal=True))
        return max((self._covered(run | around, literal=True) for run in own), default=0.0)

    def _covered(self, held: Terms, *, literal: bool) -> float:
        covered = sum(
            idea.weight
            for idea in self._ideas
            if any(words <= held for words in idea.wordings)
            or (not literal and any(len(words & held) >= _TOPIC_WORDS for words in idea.hints))
        )
        return covered / (sum(idea.weight for idea in self._ideas) or 1)
