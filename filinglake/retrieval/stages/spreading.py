"""Stages that look at the results as a set."""

from collections import defaultdict

from pydantic import Field

from filinglake.index.interface import IndexedFiling
from filinglake.parsing.identity.forms import is_amendment
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.routing.fit import form_kind
from filinglake.retrieval.stages.base import Details, Stage
from filinglake.retrieval.state import Candidate, Search
from filinglake.retrieval.vocabulary.catalog import STATEMENT_KINDS

# Most people read five hits. Within those, the best other pages may come first.
_FIRST_HITS = 5
_MOST_AHEAD = 2
_JUST_ABOVE = 1e-4


class Renditions(Stage):
    """Drops a page if a better one says the same in another rendition of the same report."""

    overlap: float = Field(default=0.9, gt=0, le=1)
    """The share of its best passage's terms that the other must hold. Page breaks may differ."""

    def run(self, search: Search) -> Details:
        seen: dict[object, list[PageText]] = defaultdict(list)
        kept = []
        for candidate, text in search.with_pages(search.candidates):
            report = self._report(search, text.page.filing)
            if not any(self._repeats(candidate, text, other) for other in seen[report]):
                seen[report].append(text)
                kept.append(candidate)
        dropped, search.candidates = len(search.candidates) - len(kept), kept
        return {"dropped": dropped}

    def _report(self, search: Search, filing: IndexedFiling) -> object:
        company = search.tools.directory.company_of(filing.company)
        period = filing.period_end or (filing.fiscal_year, filing.fiscal_period)
        if not company or period == (None, None):
            return filing.filing_id
        # An earnings release is an exhibit of a current report. An amendment says something new.
        kind = form_kind(filing).replace("earnings", "current")
        return company, period, kind, is_amendment(filing.form)

    def _repeats(self, candidate: Candidate, text: PageText, other: PageText) -> bool:
        if text.page.key.filing_id == other.page.key.filing_id:
            return False
        chunk = text.chunk(candidate.chunk)
        passage = set((text.terms(chunk) if chunk else text.whole).split())
        return len(passage & other.distinct) >= self.overlap * len(passage)


class Cover(Stage):
    """Lifts a page of each filing compared, and of each statement needed, into the first hits."""

    need: float = Field(default=0.5, gt=0, le=1)
    """How surely the question must need a statement."""

    def run(self, search: Search) -> Details:
        targets = [target.likely for target in search.route.targets] if search.route else []
        kinds = [STATEMENT_KINDS[s] for s, n in search.query.statements.items() if n >= self.need]
        pages = search.with_pages(search.candidates)
        wanted: list[Candidate] = []
        # Each filing gets a page before any gets its second.
        for kind in kinds or [""]:
            for filings in targets:
                own = [(c, text) for c, text in pages if c.key.filing_id in filings]
                best = [c for c, text in own if text.page.kind == kind] or [c for c, _ in own]
                wanted += [c for c in best[:1] if c not in wanted]
        ahead = 0 if len(targets) > 1 else min(_MOST_AHEAD, max(_FIRST_HITS - len(wanted), 0))
        others = [candidate for candidate in search.candidates if candidate not in wanted]
        lifted = 0
        if len(others) > ahead:
            floor = others[ahead].score
            for place, candidate in enumerate(reversed(wanted), 1):
                if candidate.score <= floor:
                    candidate.parts[self.name] = floor - candidate.score + place * _JUST_ABOVE
                    lifted += 1
        search.sort()
        return {"lifted": lifted}
