"""The entry point of retrieval."""

from time import perf_counter

from filinglake.errors import UsageError
from filinglake.index.interface import Filter, PageKey, SearchIndex
from filinglake.models.encoder import EncoderSpec
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.results import Found, Hit, Step
from filinglake.retrieval.state import Candidate, Search
from filinglake.retrieval.strategies import build_strategy
from filinglake.retrieval.tools import Tools
from filinglake.retrieval.understanding.query import literal_query
from filinglake.settings.retrieval import RetrievalSettings
from filinglake.settings.root import Settings


class Searcher:
    """Searches one state of an index. Threads may share it; models load at their first use."""

    def __init__(self, index: SearchIndex, settings: Settings, encoder: EncoderSpec | None) -> None:
        self.tools = Tools(index, settings, encoder)

    def search(
        self,
        question: str,
        k: int = 5,
        *,
        strategy: str | None = None,
        within: Filter | None = None,
        collapse: bool = True,
    ) -> Found:
        """As `Lake.search`, with all of its filters in `within`."""
        started = perf_counter()
        tools = self.tools
        check_question(question, k, tools.settings)
        name = strategy or tools.settings.strategy
        stages = tools.once(
            ("strategy", name),
            lambda: build_strategy(name, tools.settings, has_model=tools.encoder is not None),
        )
        search = Search(tools, question, k, within or Filter(), literal_query(question))
        steps = []
        for stage in stages:
            before = perf_counter()
            details = stage.run(search) or {}
            steps.append(Step(stage.name, _ms_since(before), len(search.candidates), details))
        best = (_one_per_page if collapse else _passages)(search.candidates)[:k]
        hits = [_hit(rank, *found) for rank, found in enumerate(search.with_pages(best), 1)]
        return Found(hits, name, search.understood, search.notes, steps, _ms_since(started))


def check_question(question: str, k: int, settings: RetrievalSettings) -> None:
    if len(question) > settings.max_question_chars:
        raise UsageError(
            f"The question has {len(question):,} characters and the limit is"
            f" {settings.max_question_chars:,}. Shorten it, or raise retrieval.max_question_chars."
        )
    if not any(character.isalnum() for character in question):
        raise UsageError("The question is empty. Give some words to search for.")
    if not 1 <= k <= settings.max_k:
        raise UsageError(
            f"k is {k}, but must be from 1 to {settings.max_k:,} (the setting retrieval.max_k)."
        )


def _ms_since(start: float) -> float:
    return round((perf_counter() - start) * 1000, 2)


def _one_per_page(candidates: list[Candidate]) -> list[Candidate]:
    best: dict[PageKey, Candidate] = {}
    for candidate in candidates:
        best.setdefault(candidate.key, candidate)
    return list(best.values())


def _passages(candidates: list[Candidate]) -> list[Candidate]:
    others = [
        Candidate(candidate.key, chunk, candidate.parts | {"runner_up": -behind})
        for candidate in candidates
        for chunk, behind in candidate.runners_up.items()
    ]
    return sorted([*candidates, *others], key=lambda candidate: -candidate.score)


def _hit(rank: int, candidate: Candidate, text: PageText) -> Hit:
    page, chunk = text.page, text.chunk(candidate.chunk)
    return Hit(
        rank=rank,
        score=round(candidate.score, 6),
        filing_id=page.key.filing_id,
        sequence=page.key.sequence,
        document=page.document,
        page=page.key.page,
        company=page.filing.company,
        form=page.filing.form,
        fiscal_year=page.filing.fiscal_year,
        section=text.section(candidate.chunk),
        text=text.passage(candidate.chunk),
        fiscal_period=page.filing.fiscal_period,
        kind=page.kind,
        label=page.label,
        chunk=chunk.number if chunk else None,
        why={signal: round(part, 4) for signal, part in candidate.parts.items() if part},
    )
