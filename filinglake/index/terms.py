"""Search terms. Made here, so that both indexes and every query agree on them."""

import re
import threading
import unicodedata
from pathlib import Path

import Stemmer

TERMS_VERSION = 1
"""Raise it when any text gets other terms: indexes are then rebuilt."""

_STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())
_LONGEST_TERM = 64  # Anything longer is encoded data, which nobody searches for.
_REMEMBERED_WORDS = 200_000  # About 30 MB, and most of the words of a thousand filings.

# Kana, Han and Hangul.
_CJK = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_LETTER = rf"[^\W\d_{_CJK}]"
_TOKEN = re.compile(
    rf"""
      (?P<cjk>[{_CJK}]+)
    | (?P<code>\d\d?-?[a-z](?=s?(?![a-z\d]))|[a-z]-?\d\d?(?!\d|[.,]\d))   # 10-K, 1A, S-1, Q2
      (?:s(?![a-z]))?
    | (?P<number>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?)
    | (?P<word>[a-z]{{1,3}}&[a-z]{{1,2}}(?![a-z])                         # PP&E
              |[a-z](?:\.[a-z])+(?![a-z])                                 # U.S.
              |{_LETTER}+)
    """,
    re.VERBOSE,
)
# Accents, invisible characters inside words, and the endings of possessives.
_IGNORED = re.compile(r"[\u0300-\u036f\u00ad\u200c\u200d\u2060\ufeff]|(?<=.)['’]s\b")
_HYPHENS = str.maketrans("‐‒–−", "----")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """The terms of a text, in order and with repeats."""
    return joined_terms(text).split()


def joined_terms(text: str) -> str:
    """The same terms between spaces, which is how an index takes them."""
    return " ".join(filter(None, map(_known.__getitem__, text.split())))


class _KnownWords(dict[str, str]):
    """Nearly every word of a filing was seen before, so it costs one look-up."""

    def __missing__(self, word: str) -> str:
        found = " ".join(_split(word))
        if len(word) <= _LONGEST_TERM:
            if len(self) >= _REMEMBERED_WORDS:
                self.clear()
            self[word] = found
        return found


_known = _KnownWords()


def _split(word: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", word).casefold().translate(_HYPHENS)
    found = []
    for token in _TOKEN.finditer(unicodedata.normalize("NFC", _IGNORED.sub("", decomposed))):
        kind = token.lastgroup or ""
        text = token[kind]
        if kind == "cjk":
            # These scripts put no spaces between words; overlapping pairs stand in for them.
            found += [text[start : start + 2] for start in range(max(len(text) - 1, 1))]
        elif len(text) > _LONGEST_TERM or text in _STOP_WORDS:
            continue
        elif kind == "number":
            digits = text.replace(",", "")
            found.append(digits.rstrip("0").rstrip(".") if "." in digits else digits)
        elif kind == "code":
            found.append(text.replace("-", ""))
        else:
            with _stemmer_lock:
                found.append(_stemmer.stemWord(text.replace("&", "").replace(".", "")))
    return found
