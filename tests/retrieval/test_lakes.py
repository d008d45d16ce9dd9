"""The strategies and the command, on lakes built from the demo's filings."""

import pytest

from filinglake.lake import Lake
from tests.answering.endpoint import scripted
from tests.lakes import call

RECALL = "How much did Tidewhistle's chowder recall cost?"


def test_the_command_shows_what_it_understood(lexical_lake):
    called = call("search", "Glimerfield curent ratio FY24", "--lake", lexical_lake)
    understood, _, first, *_ = called.out.splitlines()
    assert understood.startswith("Understood: GLIMMERFIELD SOLAR")
    assert understood.endswith('; 2024; current ratio; "curent" as "current"')
    assert first.startswith("1. glimmerfield_2024_10k")
    assert "page 7" in first


def test_the_command_says_that_a_company_is_missing(lexical_lake):
    called = call("search", "What was Qwixlar's revenue?", "--lake", lexical_lake, "--json")
    assert called.json["understood"]["missing"] == ["Qwixlar"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "strategy",
    [
        *("default", "hierarchical", "bm25", "bm25-fields", "dense", "hybrid"),
        *("parent-child", "page-then-chunk", "reranked", "expansion"),
    ],
)
def test_each_strategy_finds_a_plain_fact(hybrid_lake, strategy):
    hits = Lake.open(hybrid_lake).search(RECALL, 3, strategy=strategy).hits
    assert any("recall" in hit.text and "$9 million" in hit.text for hit in hits)


@pytest.mark.slow
def test_page_then_chunk_stays_within_the_pages_found(hybrid_lake):
    lake = Lake.open(hybrid_lake, settings={"retrieval.stages.pages.keep": 4})
    found = lake.search(RECALL, 4, strategy="page-then-chunk", collapse=False)
    pages = Lake.open(hybrid_lake, settings={"retrieval.strategies.cards": CARDS})
    best = {(hit.document, hit.page) for hit in pages.search(RECALL, 4, strategy="cards").hits}
    assert len(found.hits) == 4
    assert {(hit.document, hit.page) for hit in found.hits} <= best


CARDS = [{"stage": "dense", "level": "page"}, {"stage": "fuse"}]


@pytest.mark.slow
@pytest.mark.parametrize("role", ["light", "heavy"])
def test_either_stage_takes_the_cross_encoder(hybrid_lake, role):
    options = {"model": "cross-encoder/ms-marco-MiniLM-L6-v2", "depth": 8, "sure": 0}
    found = Lake.open(hybrid_lake, settings={f"retrieval.stages.{role}": options}).search(RECALL)
    assert next(step for step in found.stages if step.name == role).details["scored"] == 8
    assert max(found.hits, key=lambda hit: hit.why.get(role, 0)).text.count("recall")


@pytest.fixture
def endpoint():
    """A stand-in for a language model, which always imagines the same two passages."""
    texts = ["We recalled chowder, at a cost of $77 million.", "The bakery closes, ending jobs."]

    with scripted(lambda request: {"texts": texts}) as server:
        yield {"language.url": server.url, "language.model": "stand-in", "language.cache": False}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "words"),
    [("paraphrase", ["chowder"]), ("hyde", ["chowder"]), ("multi-hyde", ["chowder", "bakery"])],
)
def test_rewrites_find_what_the_question_alone_does_not(hybrid_lake, endpoint, strategy, words):
    lake = Lake.open(hybrid_lake, settings=endpoint)

    def text(**settings):
        return " ".join(hit.text for hit in lake.search("Any mishaps?", 3, **settings).hits)

    assert "chowder" not in text(strategy="dense")
    assert all(word in text(strategy=strategy) for word in words)


@pytest.mark.parametrize(
    ("setting", "mark"),
    [("chunking.strategy=fixed", "| --- |"), ("chunking.tables=json", '{"row": "')],
)
@pytest.mark.slow
def test_a_lake_can_be_chunked_as_the_papers_do(own_lake, setting, mark):
    built = call("build", "--lake", own_lake, "--set", setting)
    assert built.status == 0, built.err
    hit = Lake.open(own_lake).search("Glimmerfield total current assets 2024").hits[0]
    assert hit.page == 7
    assert mark in hit.text
