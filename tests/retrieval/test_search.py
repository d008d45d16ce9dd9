from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake import Lake
from filinglake.errors import UsageError
from filinglake.index.interface import Filter, PageKey
from filinglake.retrieval.filters import narrow
from filinglake.retrieval.tools import Tools
from tests.index.corpus import page
from tests.retrieval.filings import (
    BALANCE,
    CASH_FLOW,
    INCOME,
    LAWSUIT,
    STAFF,
    index_of,
    places,
    report,
    searcher,
    table,
)


@pytest.fixture(scope="module")
def search(index):
    return searcher(index).search


@pytest.mark.parametrize(
    ("question", "place"),
    [
        ("What was Acme's FY2021 capex?", ("acme21", CASH_FLOW)),
        ("AGC capex 2023", ("acme23", CASH_FLOW)),
        ("Acme Gears revenue 2Q23", ("acme23q2", INCOME)),
        ("Acme total assets at June 30, 2023", ("acme23q2", BALANCE)),
        ("Acme headcount in the 10-Q", ("acme23q2", STAFF)),
        ("Acme revenue 2022", ("acme23", INCOME)),
        ("Is Zenithl in any legal battles?", ("zenith23", LAWSUIT)),
        ("Borealix Pulp inventories 2022", ("zenith22", BALANCE)),
        ("Zenithal Paper Mills inventories 2015", ("zenith15", BALANCE)),
        ("What did Quorvex buy?", ("memo", 1)),
    ],
)
def test_the_first_hit(search, question, place):
    assert places(search(question))[0] == place


def test_a_hit_shows_its_best_passage_and_why(search):
    hit = search("Acme patent lawsuit 2021").hits[0]
    assert hit.text == "Plaintiffs filed a lawsuit on patents."
    assert sum(hit.why.values()) == pytest.approx(hit.score, abs=0.001)


def test_a_ratio_gets_both_statements_though_other_pages_name_it(search):
    found = places(search("Acme inventory turnover 2021, for analysts who watch the industry", 4))
    assert {("acme21", INCOME), ("acme21", BALANCE)} <= set(found)


@pytest.mark.parametrize(
    ("question", "filings"),
    [
        ("Acme vs Zenithal net income 2023", {"acme23", "zenith23"}),
        ("Net income of Acme in 2021 compared with Zenithal in 2022", {"acme21", "zenith22"}),
        ("Acme net income in Q2 2023 and in FY2021", {"acme23q2", "acme21"}),
    ],
)
def test_a_comparison_covers_each_filing(search, question, filings):
    assert set(places(search(question, 2))) == {(filing, INCOME) for filing in filings}


def test_a_statement_is_found_by_its_title_on_a_page_of_another_kind(tmp_path):
    flows = table("Consolidated Statements of Cash Flows", Additions_to_property_and_equipment=4)
    rows = [page("one", 1, "Capex is our capital expenditures."), page("one", 30, flows)]
    first, second = searcher(index_of(tmp_path, rows)).search("Acme capex").hits
    assert [hit.page for hit in (first, second) if "statement" in hit.why] == [30]


def test_the_result_says_what_was_understood(search):
    understood = search("Zenithal ROA FY22").understood
    assert understood["companies"] == ["Zenithal Paper Mills Inc."]
    assert understood["targets"][0]["filings"] == ["zenith22"]
    assert understood["ratios"] == {"return_on_assets": "net_income / average(total_assets)"}


def test_a_missing_company_or_year_is_said_and_the_search_goes_on(search):
    company, year = search("What was Qwixlar's net income?"), search("Acme net income 2011")
    assert company.understood["missing"] == ["Qwixlar"]
    assert "no filings of Qwixlar" in company.notes[0]
    assert company.hits[0].page == INCOME
    assert "for 2011" in year.notes[0]
    assert places(year)[0] == ("acme21", INCOME)


def test_a_name_in_the_companys_own_filings_is_not_missing(search):
    assert search("What is Plaintiffs' case against Acme?").understood["missing"] == []
    assert search("What is Qwixlar's case against Acme?").understood["missing"] == ["Qwixlar"]


def test_routing_is_a_preference(search):
    assert ("memo", 1) in places(search("Acme lighthouse"))


def test_two_renditions_fill_the_results_once(index, search):
    question = "Acme net income 2023"
    assert places(search(question, 20)).count(("acme23", INCOME)) == 1
    both = searcher(index, retrieval__skip=["renditions"]).search(question, 20)
    assert places(both).count(("acme23", INCOME)) == 2


def test_only_a_rendition_counts_as_a_repeat_wherever_its_pages_break(tmp_path):
    debt = "Debt of $5 million matures in May."
    rows = [
        page("html", 1, "Gears wear out in time.", debt),
        page("pdf", 7, debt, "Paper burns."),
        page("release", 1, debt, form="EARNINGS"),
        page("amended", 1, debt, form="10-K/A"),
    ]
    found = {hit.filing_id for hit in searcher(index_of(tmp_path, rows)).search("Acme debt").hits}
    assert found in ({"html", "release", "amended"}, {"pdf", "release", "amended"})


def test_a_quarter_goes_by_the_year_in_which_its_fiscal_year_ends(tmp_path):
    third = {"form": "10-Q", "fiscal_period": "Q3", "period_end": date(2022, 10, 29)}
    rows = [
        *report("quarter", "Acme", 2022, **third),
        *report("year", "Acme", 2022, period_end=date(2023, 1, 28)),
    ]
    assert places(searcher(index_of(tmp_path, rows)).search("Acme sales Q3 FY2023"))[0] == (
        "quarter",
        INCOME,
    )


def test_filters_are_hard_and_forgive_spelling(index, search):
    tools = searcher(index).tools
    where, _ = narrow(tools, Filter(), "agc", "10k", 2023)
    found = search("Zenithal net income 2021", 50, within=where)
    assert {hit.filing_id for hit in found.hits} == {"acme23"}
    one = search("Acme ROA", within=Filter(pages=[PageKey("zenith22", 1, BALANCE)]))
    assert places(one) == [("zenith22", BALANCE)]
    where, _ = narrow(tools, Filter(fiscal_years=[2022]), None, None, 2021)
    assert not search("revenue", within=where).hits


def test_a_filter_for_a_company_that_the_lake_lacks_finds_nothing(lexical_lake):
    nothing = Lake.open(lexical_lake).search("net income", company="Qwixlar")
    assert not nothing.hits
    assert "Qwixlar" in nothing.notes[0]


def test_a_page_repeats_only_without_collapsing(search):
    question, place = "Acme 2021 lawsuit", ("acme21", LAWSUIT)
    assert places(search(question, 30)).count(place) == 1
    assert places(search(question, 30, collapse=False)).count(place) == 2


def test_parents_are_whole_pages(index):
    own = {"mine": [{"include": "bm25"}, {"stage": "parents"}]}
    hit = searcher(index, retrieval__strategies=own).search("lawsuit", strategy="mine").hits[0]
    assert hit.text == "Gears wear.\nPlaintiffs filed a lawsuit on patents."


def test_each_stage_can_be_left_out(index, search):
    question = "Acme inventories 2021"
    names = [step.name for step in search(question).stages]
    for name in set(names) - {"fuse"}:
        found = searcher(index, retrieval__skip=[name]).search(question)
        assert [step.name for step in found.stages] == [n for n in names if n != name]
        assert BALANCE in [hit.page for hit in found.hits]


class Lover:
    """A reranker that favours one word."""

    def __init__(self):
        self.read = []

    def score(self, question, passages):
        self.read += passages
        return np.array([200.0 * ("Remark 0" in text) for text in passages], np.float32)


@pytest.mark.parametrize(("sure", "read"), [(0, 6), (0.5, 0)])
def test_the_heavy_stage_blends_in_unless_the_light_one_is_sure(index, monkeypatch, sure, read):
    lover = Lover()
    monkeypatch.setattr(Tools, "reranker", lambda tools, model: lover)
    options = {"heavy": {"optional": False, "depth": 6, "sure": sure}}
    found = searcher(index, retrieval__stages=options).search("Acme 2021 lawsuit patent analysts")
    assert len(lover.read) == read
    assert found.hits[0].page == (4 if read else LAWSUIT)
    assert ("heavy" in found.hits[0].why) == bool(read)
    assert found.hits[0].why["page_keyword"] > 0


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"question": " ?"}, "empty"),
        ({}, {"question": "a " * 3000}, "max_question_chars"),
        ({}, {"k": 0}, "from 1 to"),
        ({}, {"strategy": "best"}, "no strategy 'best'"),
        ({}, {"strategy": "dense"}, "without an encoder"),
        ({}, {"strategy": "hyde"}, "language"),
        ({"retrieval__skip": ["hevy"]}, {}, "'hevy'"),
        ({"retrieval__stages": {"light": {"depth": 0}}}, {}, "'depth' of stage 'light'"),
        ({"retrieval__stages": {"light": {"weights": {"luck": 1}}}}, {}, "luck"),
        ({"retrieval__strategies": {"default": [{"include": "default"}]}}, {}, "itself"),
    ],
)
def test_a_wrong_call_names_its_fault(index, settings, arguments, message):
    with pytest.raises(UsageError, match=message):
        searcher(index, **settings).search(**{"question": "revenue"} | arguments)


PIECES = [*"&'’$.,-()/?", "Acme", "'s", "AGC", "Q2", "FY", "23", "2023", "0000", "vs", "ROA", "é"]


@given(st.lists(st.sampled_from([*PIECES, " ", " "]) | st.text(max_size=4), max_size=14))
def test_any_question_gives_ordered_hits_and_json(search, pieces):
    found = search("".join(pieces) + " x", 8)
    scores = [hit.score for hit in found.hits]
    assert scores == sorted(scores, reverse=True)
    orjson.dumps(found)


def test_threads_share_a_searcher(index, search):
    questions = ["Acme ROA 2021", "Zenithal lawsuit", "AGC capex 2023"] * 6
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(searcher(index).search, questions))
    assert [one.hits for one in found] == [search(question).hits for question in questions]
