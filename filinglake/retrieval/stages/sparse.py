"""Learned sparse retrieval."""

from itertools import islice

from pydantic import PositiveInt

from filinglake.index.interface import Match
from filinglake.index.terms import terms
from filinglake.retrieval.recent import Recent
from filinglake.retrieval.routing.route import Scope
from filinglake.retrieval.stages.retrievers import Retriever
from filinglake.retrieval.state import Search

_REMEMBERED_PASSAGES = 20_000


class Sparse(Retriever):
    """SPLADE in two steps, which needs no index of its own.

    The question's expansion picks passages from the keyword index. Those are encoded, and
    ranked by their exact SPLADE score.
    """

    expansion: PositiveInt = 48
    """How many of the question's word pieces are looked up."""

    def find(self, search: Search, scope: Scope, depth: int) -> list[Match]:
        # Imported late, because it loads PyTorch.
        from filinglake.models.splade import SparseVector, Splade

        tools = search.tools
        model = tools.once("splade", lambda: Splade(tools.settings))
        known: Recent[str, SparseVector] = tools.once(
            "splade vectors", lambda: Recent(_REMEMBERED_PASSAGES)
        )
        (question,) = model.encode([search.query.wording], query=True)
        words = dict(search.query.search_terms)
        for piece, weight in islice(question.items(), self.expansion):
            for term in () if piece.startswith("##") else terms(piece):
                words[term] = max(words.get(term, 0), weight)
        matches = tools.index.keyword(self.level, words, scope.where, depth)
        pages = tools.pages([match.key for match in matches])
        texts = [page.passage(match.chunk) for page, match in zip(pages, matches, strict=True)]
        vectors = known.get(texts, lambda new: model.encode(new, query=False))
        scored = [
            match._replace(score=sum(w * vector.get(piece, 0) for piece, w in question.items()))
            for match, vector in zip(matches, vectors, strict=True)
        ]
        return sorted(scored, key=lambda match: -match.score)
