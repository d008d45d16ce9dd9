"""Row and column headings, in the form that rules and questions are compared with."""

import re
from functools import cache, lru_cache

from filinglake.answering.figures.lines import line_data
from filinglake.answering.questions.words import content_words, words_of
from filinglake.parsing.dates import MONTH

_ASIDE = re.compile(r"\((?:[^()]*\d[^()]*|[^()]{35,}|\w|(?:see )?notes?\b[^()]*|in [^()]*|pp&e)\)")
_DEDUCTION = re.compile(
    r"\W*\b(?:net\W+)?(?:net of|less)\W+(?:an? |\$ ?[\d,.]+ )?"
    r"(?:allowance|accumulated|reserve|doubtful|valuation|unamortized|estimated).*"
)
_DETAILS = re.compile(
    r"(?<=[a-z)]{3})\W*(?:\b(?:net of|of|including|includes|at|par value|no par)\W*)*"
    r"(?:[$€£] ?[\d.]|\bpar value|\bno par|\bauthorized\b|\d{1,3},\d{3}|[:;—–-] ?\d+(?:\.\d+)? (?:and|shares|million)).*"  # noqa: E501
)
_LEAD = re.compile(r"^(?:less|add|plus|deduct)\b\W*")
# A long heading of the cash flow statement is easily read as the start of the row below it.
_RUN_IN_HEADING = re.compile(r"^(adjustment to reconcile .*? (?:operating activity|operation)) ")
_BRACKETED = re.compile(r"\([^()]*\)")
_DATING = re.compile(rf"{MONTH}|q[1-4]|[1-4]q\d*|fy\d+|[\d,.]+(?:st|nd|rd|th)?")


@lru_cache(maxsize=65_536)
def _trimmed(label: str) -> str:
    label = _LEAD.sub("", _ASIDE.sub(" ", label.lower()))
    return _DETAILS.sub("", _DEDUCTION.sub(" net", label))


@lru_cache(maxsize=65_536)
def row_key(label: str) -> str:
    """ "Receivables, less allowances of $12 (Note 4)" is "receivable net"."""
    key = " ".join(word for word in words_of(_trimmed(label)) if word.isalnum())
    return _RUN_IN_HEADING.sub(r"\1 > ", key)


@cache
def _lists() -> tuple[frozenset[str], dict[str, str]]:
    data = line_data()["headings"]
    same = {word: group[0] for group in data["same"] for word in group}
    return frozenset(data["period"].split()), same


def same_words(words: frozenset[str]) -> frozenset[str]:
    """With one word for each group that means the same."""
    same = _lists()[1]
    return frozenset(same.get(word, word) for word in words)


@cache
def idle_words() -> frozenset[str]:
    return frozenset(line_data()["headings"]["idle"].split())


@lru_cache(maxsize=65_536)
def label_words(label: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that a question must say to mean this row, and all those that it may say."""
    trimmed = _trimmed(label)
    needed = same_words(content_words(_BRACKETED.sub(" ", trimmed))) - idle_words()
    return needed, same_words(content_words(trimmed))


@lru_cache(maxsize=16_384)
def column_words(headings: tuple[str, ...]) -> frozenset[str]:
    """What a column says beside its period: a segment, say."""
    text = " ".join(_ASIDE.sub(" ", heading.lower()) for heading in headings)
    words = content_words(text)
    # "As adjusted" is a restatement, but "adjusted" alone is another measure.
    idle = _lists()[0] - ({"adjusted"} if "as adjusted" not in text else set())
    return same_words(frozenset(word for word in words - idle if not _DATING.fullmatch(word)))
