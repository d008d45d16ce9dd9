"""Whether a page or a passage holds a piece of evidence."""

import re
import unicodedata
from itertools import pairwise

from filinglake.evaluation.questions import Evidence

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_LEAST_OVERLAP = 0.5
"""Most of the shorter text, as a passage may be a part of a long table or hold a short sentence."""


def plain(text: str) -> str:
    """Words and numbers alone, so that punctuation, case and table markup make no difference."""
    return f" {' '.join(_WORD.findall(unicodedata.normalize('NFKC', text).casefold()))} "


def fragments(anchor: str) -> list[str]:
    parts = map(plain, re.split(r"\.\.\.|…", anchor))
    return [part for part in parts if not part.isspace()]


def holds(passage: str, evidence: Evidence) -> bool:
    """True also for evidence with no wording, since nothing then speaks against the passage."""
    words = plain(passage)
    if evidence.anchor:
        return all(fragment in words for fragment in fragments(evidence.anchor))
    ours, theirs = (set(pairwise(text.split())) for text in (words, plain(evidence.text or "")))
    if not theirs:
        return plain(evidence.text or "").strip() in words
    return bool(ours) and len(ours & theirs) >= _LEAST_OVERLAP * min(len(ours), len(theirs))
