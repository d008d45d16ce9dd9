"""Boilerplate is text that recurs in the lake, so no list of it is needed."""

from collections.abc import Sequence

from filinglake.answering.evidence.passages import Passage
from filinglake.index.interface import Filter
from filinglake.index.terms import terms
from filinglake.retrieval.tools import Tools

# Copies of a passage are the first hits for its rarest words.
_SEARCHED_TERMS = 10
_HITS = 8
_SHINGLE = 4
# Boilerplate is edited a little from year to year, and is cut into passages at other places.
_COPY_SHARE = 0.6
# A company also repeats what is true and useful, such as what it sells.
_REPEATED_BY_ITSELF = 0.4


def recurrence(passage: Passage, tools: Tools) -> float:
    """1 if another company prints it too, less if its own does for other periods, else 0."""
    words = terms(passage.chunk.text)
    own = _shingles(words)
    if passage.chunk.kind == "table" or not own:
        return 0.0
    shares = tools.index.frequencies(sorted(set(words)))
    rarest = sorted(shares, key=shares.__getitem__)[:_SEARCHED_TERMS]
    matches = tools.index.keyword("chunk", dict.fromkeys(rarest, 1.0), Filter(), _HITS)
    filing, company_of = passage.page.filing, tools.directory.company_of
    keys = [match.key for match in matches if match.key.filing_id != filing.filing_id]
    found = 0.0
    for text in tools.pages(list(dict.fromkeys(keys))):
        other = text.page.filing
        if len(own & _shingles(text.whole.split())) < _COPY_SHARE * len(own):
            continue
        if (
            other.company
            and filing.company
            and company_of(other.company) is not company_of(filing.company)
        ):
            return 1.0
        if other.fiscal_year != filing.fiscal_year:
            found = _REPEATED_BY_ITSELF
    return found


def _shingles(words: Sequence[str]) -> set[tuple[str, ...]]:
    return {tuple(words[at : at + _SHINGLE]) for at in range(len(words) - _SHINGLE + 1)}
