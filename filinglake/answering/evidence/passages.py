"""The passages that are put before the judges."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from filinglake.answering.questions.request import Request
from filinglake.chunking.table_text import labels
from filinglake.index.interface import Filter, IndexedChunk, IndexedPage, PageKey
from filinglake.retrieval.results import Hit
from filinglake.retrieval.searcher import Searcher

# A statement's first labels are its headline items, and more would drown the question.
_STATEMENT_CHARACTERS = 300


@dataclass(slots=True)
class Passage:
    """A candidate, and then what was decided about it."""

    page: IndexedPage
    chunk: IndexedChunk
    ranks: dict[str, int]
    """Its place, from 1, in each search that found it."""
    cosine: float | None = None
    relevant: bool = False
    supporting: bool = False
    utility: float | None = None
    """Only a passage that is both relevant and supporting is scored."""
    signals: dict[str, float] = field(default_factory=dict)

    @property
    def section(self) -> str | None:
        return self.chunk.section or self.page.section

    def structure(self) -> dict[str, Any]:
        """Where it stands, for a language model."""
        filing = self.page.filing
        return {
            "company": filing.company,
            "form": filing.form,
            "fiscal_year": filing.fiscal_year,
            "fiscal_period": filing.fiscal_period,
            "page": self.page.key.page,
            "section": self.section,
            "kind": self.page.kind,
        }


def find_passages(
    searcher: Searcher,
    request: Request,
    statement: str | None,
    where: Filter,
    strategy: str | None,
    count: int,
) -> list[Passage]:
    """The union of the strategy's passages, the nearest by meaning, and the statement's."""
    tools = searcher.tools
    question = request.text[: tools.settings.max_question_chars]
    found = searcher.search(question, count, strategy=strategy, within=where, collapse=False)
    rankings = {"search": _slots(found.hits)}
    if statement:
        room = tools.settings.max_question_chars
        about = " ".join(labels(statement.replace("\t", "|").splitlines()))
        supplemented = f"{question} {about[:_STATEMENT_CHARACTERS]}"[:room]
        hits = searcher.search(supplemented, count, strategy=strategy, within=where, collapse=False)
        rankings["statement"] = _slots(hits.hits)
    cosines = {}
    if tools.encoder:
        likely = [id for target in found.understood.get("targets", []) for id in target["filings"]]
        # Within a company's own filings, its name only draws the vector towards covers.
        vector = tools.embed(request.subject if likely and request.subject else question)
        near = replace(where, filing_ids=likely) if likely else where
        nearest = tools.index.vector("chunk", vector, near, count)
        rankings["dense"] = [(match.key, match.chunk) for match in nearest]
        cosines = {(match.key, match.chunk): match.score for match in nearest}

    ranks: dict[tuple[PageKey, int | None], dict[str, int]] = {}
    for name, slots in rankings.items():
        for rank, slot in enumerate(slots, 1):
            ranks.setdefault(slot, {}).setdefault(name, rank)
    best = sorted(ranks, key=lambda slot: min(ranks[slot].values()))[:count]
    texts = tools.pages([key for key, _ in best])
    return [
        Passage(text.page, chunk, ranks[slot], cosines.get(slot))
        for slot, text in zip(best, texts, strict=True)
        if (chunk := text.chunk(slot[1]))
    ]


def _slots(hits: Sequence[Hit]) -> list[tuple[PageKey, int | None]]:
    return [(PageKey(hit.filing_id, hit.sequence, hit.page), hit.chunk) for hit in hits]
