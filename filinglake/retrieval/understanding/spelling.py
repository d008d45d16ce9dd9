"""Abbreviations, units and typos, put as filings would print them."""

import re
from collections.abc import Callable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from filinglake.index.terms import terms
from filinglake.retrieval.vocabulary.catalog import vocabulary

_SCALES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
# Without a currency sign, one letter is too little: 10K is a form and 3M a company.
_AMOUNT = re.compile(
    r"(?<![\w.])(?:([$€£]\d[\d,.]{0,20}) ?(k|mm?|mn|bn?|tn?)|(\d[\d,.]{0,20}) ?(mm|mn|bn|tn))\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"\b[A-Za-z][a-z]{3,24}\b")
# One slip in a shorter word too often makes another word.
SHORTEST_FOR_ONE_SLIP = 5
SHORTEST_FOR_TWO_SLIPS = 9


@cache
def _abbreviation() -> re.Pattern[str]:
    longest_first = sorted(vocabulary().abbreviations, key=len, reverse=True)
    spellings = (
        f"(?i:{re.escape(short)})" if short.islower() else re.escape(short)
        for short in longest_first
    )
    return re.compile(rf"(?<![A-Za-z&])(?:{'|'.join(spellings)})(?![A-Za-z&])")


def spell_out(text: str) -> tuple[str, dict[str, str]]:
    """The text without abbreviations, and what each one stood for."""
    known = vocabulary().abbreviations
    expanded = {}

    def expand(short: re.Match[str]) -> str:
        expanded[short[0]] = known.get(short[0]) or known[short[0].lower()]
        return expanded[short[0]]

    text = _AMOUNT.sub(lambda m: f"{m[1] or m[3]} {_SCALES[(m[2] or m[4])[0].lower()]}", text)
    return _abbreviation().sub(expand, text), expanded


def slips_allowed(word: str) -> int:
    return (len(word) >= SHORTEST_FOR_ONE_SLIP) + (len(word) >= SHORTEST_FOR_TWO_SLIPS)


@cache
def _words_about(length: int, slips: int) -> list[str]:
    return sorted(word for word in vocabulary().common_words if abs(len(word) - length) <= slips)


def nearest_words(word: str) -> list[tuple[str, int]]:
    """The ordinary words that a slip or two could have turned into this one, with the count."""
    most = slips_allowed(word)
    choices = _words_about(len(word), most)
    found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=most, limit=None)
    return [(other, int(slips)) for other, slips, _ in found]


def correct(text: str, frequency: Callable[[str], float]) -> tuple[str, dict[str, str]]:
    """The text with the words mended that neither English nor the lake has, and the changes."""
    known = vocabulary()
    changes = {}

    def usage(word: str) -> float:
        return min(map(frequency, terms(word)), default=1.0)

    def mend(match: re.Match[str]) -> str:
        word = match[0].lower()
        is_name = match[0][0].isupper() and match.start() > 0
        if is_name or known.is_common(word) or word in known.abbreviations or usage(word):
            return match[0]
        options = nearest_words(word) + [
            (f"{word[:cut]} {word[cut:]}", 1)
            for cut in range(3, len(word) - 2)
            if word[:cut] in known.common_words and word[cut:] in known.common_words
        ]
        if not options:
            return match[0]
        changes[match[0]], _ = min(options, key=lambda option: (option[1], -usage(option[0])))
        return changes[match[0]]

    return _WORD.sub(mend, text), changes
