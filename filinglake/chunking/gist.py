"""The words of a passage that an encoder needs. Keyword search still sees all of them."""

import re
from functools import lru_cache
from pathlib import Path

from filinglake.settings.building import ChunkingSettings

_FUNCTION_WORDS = frozenset(
    Path(__file__).with_name("function_words.txt").read_text("utf-8").split()
)
_EDGES = "\"'“”‘’()[]{}*_#|\\.,;:!?•·●▪◦■☐☒†‡®™—–-/$€£¥%+=<>"
_POSSESSIVE = re.compile(r"['’]s$")
_MEANINGFUL = re.compile(r"[^\W\d_]|^(?:19|20)\d\d$")


def for_encoder(text: str, settings: ChunkingSettings) -> str:
    """What a lake embeds of a passage or a question. Text that has no gist stands for itself."""
    return (settings.gist and gist(text)) or text


def gist(text: str) -> str:
    """Each word once, in order, without figures, punctuation and English function words."""
    first: dict[str, str] = {}
    for word in filter(None, map(_kept, text.split())):
        first.setdefault(word.casefold(), word)
    return " ".join(first.values())


@lru_cache(maxsize=200_000)
def _kept(printed: str) -> str:
    word = _POSSESSIVE.sub("", printed.strip(_EDGES))
    # In capitals, "US" and "IT" are no pronouns.
    functional = word.casefold() in _FUNCTION_WORDS and word not in ("US", "IT")
    return word if _MEANINGFUL.search(word) and not functional else ""
