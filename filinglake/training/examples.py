"""From questions and their pages to the texts that a model is trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from filinglake.chunking.chunks import encoder_text
from filinglake.chunking.gist import for_encoder
from filinglake.index.interface import Filter, PageKey, SearchIndex
from filinglake.index.terms import terms
from filinglake.retrieval.page_text import PageText, spaced
from filinglake.retrieval.stages.reranking import passage_for_model
from filinglake.retrieval.state import Candidate
from filinglake.retrieval.tools import Tools
from filinglake.retrieval.understanding.instructions import without_instructions
from filinglake.settings.building import ChunkingSettings

_RAREST = 1e-4
"""A term on a smaller share of the pages than this counts no more than one on that share."""


@dataclass(frozen=True, slots=True)
class Pairing:
    question: str
    pages: tuple[PageKey, ...]
    """All that answer it."""
    wrong: tuple[PageKey, ...] = ()
    """Some that are known not to."""

    @property
    def filing_ids(self) -> set[str]:
        return {page.filing_id for page in self.pages}


@dataclass(frozen=True, slots=True)
class Text:
    page: PageKey
    text: str


@dataclass(frozen=True, slots=True)
class Example:
    question: str
    positive: Text
    negatives: tuple[Text, ...]
    """The hardest first."""
    gold: frozenset[PageKey]
    """No text of these pages is a negative for this question."""


def make_examples(
    tools: Tools, pairing: Pairing, negatives: int, embedded: ChunkingSettings | None
) -> Iterator[Example]:
    """One for each gold page. With `embedded`, the texts are what such a lake embeds.

    Every page, right or wrong, stands as its text that is closest to the question's words, so
    that the choice of text gives no label away.
    """
    question = without_instructions(pairing.question)
    shares = tools.index.frequencies(terms(question))
    weights = {term: -log(max(share, _RAREST)) for term, share in shares.items() if share}

    def as_given(text: str) -> str:
        return for_encoder(text, embedded) if embedded else text

    def text_of(text: PageText) -> Text:
        page = text.page
        overlaps = [_shared(weights, text.terms(chunk)) for chunk in page.chunks]
        # The card wins ties, as it is what the page scorer ranks a page by.
        if not overlaps or (embedded and _shared(weights, spaced(page.card)) >= max(overlaps)):
            return Text(page.key, as_given(page.card))
        chunk = page.chunks[overlaps.index(max(overlaps))]
        if embedded:
            return Text(page.key, as_given(encoder_text(chunk.kind, chunk.text)))
        return Text(page.key, passage_for_model(Candidate(page.key, chunk.number), text))

    keys = _hard_negatives(tools.index, pairing, terms(question), negatives)
    wrong = [text_of(text) for text in tools.pages(keys)]
    for positive in map(text_of, tools.pages(pairing.pages)):
        if positive.text:
            others = tuple(text for text in wrong if text.text not in ("", positive.text))
            yield Example(as_given(question), positive, others, frozenset(pairing.pages))


def _hard_negatives(
    index: SearchIndex, pairing: Pairing, words: Sequence[str], count: int
) -> list[PageKey]:
    """The known ones; then from the same filing; then, as for a corpus row, from the whole lake."""
    found = [page.key for page in index.pages(pairing.wrong)] if pairing.wrong else []
    for where in (Filter(filing_ids=sorted(pairing.filing_ids)), Filter()):
        if len(found) < count:
            depth = count + len(pairing.pages)
            matches = index.keyword("page", dict.fromkeys(words, 1.0), where, depth)
            found += [match.key for match in matches if match.key not in (*pairing.pages, *found)]
    return found[:count]


def _shared(weights: dict[str, float], spaced_terms: str) -> float:
    return sum(weight for term, weight in weights.items() if f" {term} " in spaced_terms)
