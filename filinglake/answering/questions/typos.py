"""Typos in the words that the calculator knows.

Search mends a word into the likeliest of all English. Here the choice is among a thousand words,
so that shorter and capitalised ones can be mended too.
"""

import re
from collections.abc import Callable

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from filinglake.answering.questions.words import name_key, singular, wording, words_of
from filinglake.index.terms import terms
from filinglake.retrieval.understanding.spelling import slips_allowed
from filinglake.retrieval.vocabulary.catalog import vocabulary

_WORD = re.compile(r"(?<![\w&'’])[A-Za-z]{2,30}(?![\w&])")
_SHORT = 3
_CONTEXT = 30  # Characters.
_LONGEST_ACRONYM = 5


def mended(text: str, is_in_lake: Callable[[str], bool]) -> str:
    def mend(match: re.Match[str]) -> str:
        word, known = match[0].lower(), vocabulary()
        is_acronym = match[0].isupper() and len(word) <= _LONGEST_ACRONYM
        if is_acronym or singular(word) in wording().known_words or word in known.abbreviations:
            return match[0]
        if len(word) > _SHORT and (meant := _completing(word, match)):
            return meant
        if known.is_common(word) or not (meant := _nearest(word) or _two_words(word)):
            return match[0]
        # The lake is asked by stem, and "incom" has that of "income".
        is_real = len(word) > _SHORT and terms(word) != terms(meant) and is_in_lake(word)
        return match[0] if is_real else meant

    return _WORD.sub(mend, text)


def _completing(word: str, match: re.Match[str]) -> str | None:
    """A slip can make another real word, which its neighbours give away: "cost of gods sold"."""
    text, pairs = match.string, wording().pairs
    before = name_key(words_of(text[max(match.start() - _CONTEXT, 0) : match.start()]))[-1:]
    after = words_of(text[match.end() : match.end() + _CONTEXT])[:1]
    near = process.extract(
        word, wording().spellings, scorer=OSA.distance, score_cutoff=1, limit=None
    )
    for other, _, _ in near:
        # "Expensed" and "expense" are both meant as they are written.
        is_inflected = other[:-1] == word[: len(other) - 1] and vocabulary().is_common(word)
        fits = (*before, singular(other)) in pairs or (singular(other), *after) in pairs
        if (
            fits
            and not is_inflected
            and not (len(other) == len(word) and _is_other_word(word, other))
        ):
            return str(other)
    return None


def _is_other_word(word: str, other: str) -> bool:
    """ "Rental income" is no slip for a word with one other letter."""
    return vocabulary().is_common(word) and sorted(word) != sorted(other)


def _nearest(word: str) -> str | None:
    """Of two as near, the one with the same letters, or else with the same beginning."""
    choices = wording().short_words if len(word) <= _SHORT else wording().spellings
    found = process.extract(
        word, choices, scorer=OSA.distance, score_cutoff=slips_allowed(word) or 1, limit=None
    )
    ranked = [
        (slips, sorted(other) != sorted(word), -Prefix.similarity(word, other), other)
        for other, slips, _ in found
        if len(word) > _SHORT
        or (word.islower() and len(other) >= len(word) and set(word) <= set(other))
    ]
    return min(ranked)[-1] if ranked else None


def _two_words(word: str) -> str | None:
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 2))
    known = wording().known_words
    return next((" ".join(pair) for pair in halves if {*map(singular, pair)} <= known), None)
