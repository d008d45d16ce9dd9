"""The words of a passage that an encoder needs. Keyword search still sees all of them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from filinglake.settings.building import ChunkingSettings

# A passage states its subject first, and an encoder reads sentences better than lists of words.
_OPENING_WORDS = 32
_FUNCTION_WORDS = frozenset(
    Path(__file__).with_name("function_words.txt").read_text("utf-8").split()
)
_EDGES = "\"'“”‘’()[]{}*_#|\\.,;:!?•·●▪◦■☐☒†‡®™—–-/$€£¥%+=<>"
_POSSESSIVE = re.compile(r"['’]s$")
_MEANINGFUL = re.compile(r"[^\W\d_]|^(?:19|20)\d\d$")


def for_encoder(text: str, settings: ChunkingSettings) -> str:
    """What a lake embeds of a passage or a question."""
    return gist(text) if settings.gist else text


def gist(text: str) -> str:
    """The opening as it stands, and then only the subject words that are new."""
    words = text.split()
    opening = words[:_OPENING_WORDS]
    said = subject_words(opening)
    rest = subject_words(words[_OPENING_WORDS:])
    return " ".join([*opening, *(word for key, word in rest.items() if key not in said)])


def subject_words(words: Iterable[str]) -> dict[str, str]:
    """Each once, by its lower case, without figures, punctuation and English function words."""
    first: dict[str, str] = {}
    for word in filter(None, map(_kept, words)):
        first.setdefault(word.casefold(), word)
    return first


@lru_cache(maxsize=200_000)
def _kept(printed: str) -> str:
    word = _POSSESSIVE.sub("", printed.strip(_EDGES))
    # In capitals, "US" and "IT" are no pronouns.
    functional = word.casefold() in _FUNCTION_WORDS and word not in ("US", "IT")
    return word if _MEANINGFUL.search(word) and not functional else ""
