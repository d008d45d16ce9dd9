"""Setting aside what a question says about how to answer it."""

import re
from functools import cache

from filinglake.index.terms import terms
from filinglake.retrieval.vocabulary.catalog import vocabulary

_CLAUSE_END = re.compile(r"(?<=[.?!:;,])(?= )")
_LOOSE_MARKS = re.compile(r"\(\W*\)|(?<=[.?!,])(?: ?[.,])+")


@cache
def _instruction() -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{text})" for text in vocabulary().instructions), re.IGNORECASE)


def without_instructions(question: str) -> str:
    """The question less its rounding, units, role-play and advice on sources."""
    shortened = _LOOSE_MARKS.sub("", _instruction().sub("", question))
    clauses = [clause for clause in _CLAUSE_END.split(shortened) if not _is_manner(clause)]
    kept = " ".join("".join(clauses).split()).lstrip(".,:; ")
    return kept if terms(kept) else question


def _is_manner(clause: str) -> bool:
    known = vocabulary()
    words = terms(clause)
    in_statement = {
        at
        for named in known.figure_phrases.find(words)
        if named.id.startswith("statement:")
        for at in range(named.start, named.end)
    }
    return all(word in known.manner or at in in_statement for at, word in enumerate(words))
