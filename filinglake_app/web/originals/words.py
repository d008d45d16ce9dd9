"""Texts as words, and which words of one text are which of another."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from rapidfuzz.distance import LCSseq

Range = tuple[int, int]
"""Where some characters start and end."""

WORD = r"[^\W_]+(?:[.,]\d+)*"
"""A figure is one word, with its separators."""

_WORD = re.compile(WORD)
# So many words in a row seldom recur by chance.
_ANCHOR_WORDS = 4
# Aligning takes a bit for each pair of words, so this is 12 MB.
_MOST_PAIRS = 10**8
# Shorter runs of a quotation match all over a page.
_SHORTEST_RUN = 3


@dataclass(slots=True)
class Words:
    texts: list[str]
    """In lower case."""
    ranges: list[Range]

    @classmethod
    def of(cls, text: str) -> "Words":
        found = list(_WORD.finditer(text))
        return cls([word[0].casefold() for word in found], [word.span() for word in found])

    def within(self, start: int, end: int) -> range:
        """The positions of the words that start in this range."""
        return range(bisect_left(self.ranges, (start,)), bisect_left(self.ranges, (end,)))


def align(ours: Sequence[str], theirs: Sequence[str]) -> dict[int, int]:
    """For each of our words that the other text has in the same order, its position there."""
    found: dict[int, int] = {}
    anchors = _anchors(ours, theirs) if len(ours) * len(theirs) > _MOST_PAIRS // 100 else []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors, (len(ours), len(theirs))]):
        if i >= 0:
            found[i] = j
        if 0 < (next_i - i - 1) * (next_j - j - 1) <= _MOST_PAIRS:
            between = LCSseq.opcodes(ours[i + 1 : next_i], theirs[j + 1 : next_j])
            for a, b, size in between.as_matching_blocks():
                found |= {i + 1 + a + step: j + 1 + b + step for step in range(size)}
    return found


def find_quote(quote: str, words: Words) -> list[Range]:
    """Where the parts of a quotation stand. A table's rows are quoted with its headings."""
    wanted = Words.of(quote).texts
    runs = SequenceMatcher(None, wanted, words.texts, autojunk=False).get_matching_blocks()
    return [
        (words.ranges[start][0], words.ranges[start + size - 1][1])
        for _, start, size in runs
        if size and size >= min(_SHORTEST_RUN, len(wanted))
    ]


def _anchors(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int]]:
    """The longest chain, in order in both texts, of phrases that each text has exactly once."""
    there = dict(_unique_phrases(theirs))
    pairs = [(i, there[phrase]) for phrase, i in _unique_phrases(ours) if phrase in there]
    # Patience sorting: `tails[n]` is the least position at which a chain of n + 1 pairs ends.
    tails: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(tails, j)
        tails[length : length + 1] = [j]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _unique_phrases(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    shifted = (words[shift:] for shift in range(_ANCHOR_WORDS))
    phrases = list(map(hash, zip(*shifted, strict=False)))
    counts = Counter(phrases)
    return ((phrase, at) for at, phrase in enumerate(phrases) if counts[phrase] == 1)
