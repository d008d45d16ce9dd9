"""Stages that read the question before anything is searched."""

from dataclasses import replace

from filinglake.index.terms import terms
from filinglake.retrieval.filters import missing_note
from filinglake.retrieval.page_text import spaced
from filinglake.retrieval.routing.mentions import Mention, find_mentions
from filinglake.retrieval.routing.route import plan_route
from filinglake.retrieval.stages.base import Details, Stage
from filinglake.retrieval.state import Search
from filinglake.retrieval.understanding.instructions import without_instructions
from filinglake.retrieval.understanding.query import COMPANY_STAND_IN, Query, read_query


class Understand(Stage):
    """Sets instructions aside, mends typos, spells out units and periods, and adds keywords."""

    vocabulary: bool = True
    """Find line items, ratios and topics, and add the words that filings use for them."""

    def run(self, search: Search) -> Details:
        query = search.query = _read(search, use_vocabulary=self.vocabulary)
        search.understood |= query.as_json()
        return {"terms": len(query.terms), "keywords": len(query.keywords)}


class RouteQuestion(Stage):
    """Prefers the filings of the companies, periods and forms that the question names."""

    def run(self, search: Search) -> Details:
        query = search.query if search.understood else _read(search, use_vocabulary=False)
        tools = search.tools
        route = search.route = plan_route(
            tools.index, tools.directory, query, search.mentions, search.where
        )
        if route.targets and route.sure and (query.terms or query.keywords):
            # Within a company's own filings, its name points to covers and signatures.
            search.query = replace(search.query, names={}, named_text=None)
        missing = [
            mention.text
            for mention in search.mentions
            if not mention.companies and (mention.subject or not _is_reported(search, mention))
        ]
        search.notes += [*map(missing_note, missing), *route.notes]
        search.understood |= {
            "companies": list(dict.fromkeys(target.company for target in route.targets)),
            "missing": missing,
            "periods": list(map(str, query.periods)),
            "targets": route.as_json(),
        }
        return {"targets": len(route.targets), "scopes": len(route.scopes)}


def _is_reported(search: Search, mention: Mention) -> bool:
    """Whether the routed filings speak of a name, as they would of a brand or a subsidiary."""
    assert search.route is not None
    name, where = dict.fromkeys(terms(mention.text), 1.0), search.route.scopes[0].where
    keys = [match.key for match in search.tools.index.keyword("page", name, where, 3)]
    return any(spaced(mention.text) in page.whole for page in search.tools.pages(keys))


def _read(search: Search, *, use_vocabulary: bool) -> Query:
    text = without_instructions(search.question)
    search.mentions = find_mentions(text, search.tools.directory)
    subjects = [mention for mention in search.mentions if mention.subject and mention.companies]
    query = read_query(
        _without(text, subjects),
        search.question,
        search.tools.frequency,
        use_vocabulary=use_vocabulary,
    )
    if subjects:
        names = " ".join(mention.text for mention in subjects)
        query.names = dict.fromkeys(terms(names), 1.0)
        query.named_text = f"{names}: {query.text}"
    return query


def _without(text: str, mentions: list[Mention]) -> str:
    for mention in reversed(mentions):
        before = text[: mention.start].rstrip()
        # An encoder reads a whole sentence better than one with a hole.
        stand_in = COMPANY_STAND_IN if before or mention.possessive else ""
        stand_in += "'s" if mention.possessive else ""
        text = f"{before.removesuffix(' the')} {stand_in}{text[mention.end :]}"
    return text.lstrip(" :,-")
