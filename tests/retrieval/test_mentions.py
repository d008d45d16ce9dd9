import random

import pytest

from filinglake.index.interface import IndexedFiling
from filinglake.retrieval.routing.directory import Directory
from filinglake.retrieval.routing.mentions import find_mentions
from filinglake.retrieval.vocabulary.catalog import vocabulary

COMPANIES = {
    "The Procter & Gamble Company": ["PG"],
    "JOHNSON & JOHNSON": ["JNJ"],
    "AT&T INC.": ["T"],
    "3M COMPANY": ["MMM"],
    "AMAZON.COM, INC.": ["AMZN"],
    "TARGET CORP": ["TGT"],
    "BEST BUY CO., INC.": ["BBY"],
    "COSTCO WHOLESALE CORP /NEW": ["COST"],
    "American Express Company": ["AXP"],
    "American Water Works Company, Inc.": ["AWK"],
    "International Business Machines Corp": [],
    "Capital One Financial Corp": ["COF"],
    "The Southern Company": ["SO"],
    "Apple Inc.": ["AAPL"],
    "Amcor plc": ["AMCR"],
    "Marathon Oil Corp": ["MRO"],
    "McDONALD'S CORPORATION": ["MCD"],
    "Meta Platforms, Inc.": ["META"],
    "Nestlé S.A.": [],
    "Netflix, Inc.": [],
    "Sweetgreen, Inc.": ["SG"],
    "Wal-Mart Stores, Inc.": ["WMT"],
}


def filing(name, tickers=(), cik=None, former=(), year=2023):
    return IndexedFiling(name, name, cik, [*tickers], [*former], "10-K", year, "FY", None, None)


def crowd(count):
    """Names of ordinary words and of syllables, with tickers, as on EDGAR."""
    draw = random.Random(0)
    words = sorted(vocabulary().common_words)
    for number in range(count):
        coined = "".join(draw.choice("bcdfgklmnprstvz") + draw.choice("aeiou") for _ in range(4))
        first = draw.choice([coined, draw.choice(words)]).title()
        trade = draw.choice(["Energy", "Financial", "Therapeutics", "Systems", "Capital", ""])
        ticker = "".join(draw.choices("BDFHKLQUVWXYZ", k=4))
        yield filing(f"{first} {trade} Inc", [ticker], cik=1000 + number)


@pytest.fixture(scope="module", params=[0, 10_000], ids=["few", "10,000"])
def directory(request):
    known = [filing(name, tickers) for name, tickers in COMPANIES.items()]
    return Directory([*known, *crowd(request.param)])


def named(question, directory):
    mentions = find_mentions(question, directory)
    return [c.name for mention in mentions if mention.subject for c in mention.companies]


@pytest.mark.parametrize(
    ("question", "company"),
    [
        ("What was Procter and Gamble's revenue?", "The Procter & Gamble Company"),
        ("P&G sales", "The Procter & Gamble Company"),
        ("proctor & gambel goodwill", "The Procter & Gamble Company"),
        ("Is JnJ growing?", "JOHNSON & JOHNSON"),
        ("J&J's debt", "JOHNSON & JOHNSON"),
        ("AT&T capex", "AT&T INC."),
        ("Is 3M capital-intensive?", "3M COMPANY"),
        ("3m's quick ratio", "3M COMPANY"),
        ("amazon days payable", "AMAZON.COM, INC."),
        ("What is Amazn's net income?", "AMAZON.COM, INC."),
        ("What is Target's margin target?", "TARGET CORP"),
        ("how many stores does best buy have", "BEST BUY CO., INC."),
        ("Bestbuy inventory", "BEST BUY CO., INC."),
        ("What was the cost of sales at Costco?", "COSTCO WHOLESALE CORP /NEW"),
        ("AMEX card fees", "American Express Company"),
        ("Did American Water pay dividends?", "American Water Works Company, Inc."),
        ("Capital One deposits", "Capital One Financial Corp"),
        ("Southern Company debt", "The Southern Company"),
        ("Netflix的收入是多少", "Netflix, Inc."),
        ("Procter & Gamle goodwill", "The Procter & Gamble Company"),
        ("Appple revenue", "Apple Inc."),
        ("What is Aple's revenue?", "Apple Inc."),
        ("Amcer revenue", "Amcor plc"),
        ("IBM revenue", "International Business Machines Corp"),
        ("mcdonalds revenue", "McDONALD'S CORPORATION"),
        ("Facebook's R&D", "Meta Platforms, Inc."),
        ("nestle sales", "Nestlé S.A."),
        ("NFLX FCF", "Netflix, Inc."),
        ("Walmart SG&A", "Wal-Mart Stores, Inc."),
        ("$WMT buybacks", "Wal-Mart Stores, Inc."),
        ("WHAT WAS THE NET INCOME OF NETFLIX IN 2020?", "Netflix, Inc."),
        ("How much of Netflix's cost goes to Amazon?", "Netflix, Inc."),
    ],
)
def test_a_company_by_any_name(directory, question, company):
    assert named(question, directory) == [company]


def test_a_comparison_names_each(directory):
    assert named("TGT in fiscal 2024 vs Costco and Walmart inventory", directory) == [
        "TARGET CORP",
        "COSTCO WHOLESALE CORP /NEW",
        "Wal-Mart Stores, Inc.",
    ]


@pytest.mark.parametrize(
    "question",
    [
        "What drove SG&A in FY2023?",
        "What is the target for gross margin?",
        "EBITDA and CAPEX Q2",
        "Revenu growth",
    ],
)
def test_ordinary_words_name_no_company(directory, question):
    assert find_mentions(question, directory) == []


@pytest.mark.parametrize(
    ("question", "missing"),
    [
        ("What was Qwixlar's revenue?", "Qwixlar"),
        ("Marathon Petroleum ROA 2022", "Marathon Petroleum"),
        ("What was Amkor's revenue?", "Amkor"),
        ("Compare Netflix with Qwixlar Media", "Qwixlar Media"),
        ("How much of Qwixlar's revenue came from Walmart?", "Qwixlar"),
        ("What was American Airlines' fuel cost?", "American Airlines"),
    ],
)
def test_a_company_that_the_lake_lacks(directory, question, missing):
    assert [m.text for m in find_mentions(question, directory) if not m.companies] == [missing]


def test_a_renamed_company_is_one_company():
    directory = Directory(
        [
            filing("Oldmark Inc", cik=7, year=2015),
            filing("Newmark Labs", cik=7, former=["Firstmark Co"]),
            filing("OLDMARK, INC.", year=2014),
        ]
    )
    for name in ("Oldmark", "firstmark", "Newmark", "0000000007"):
        (company,) = directory.look_up(name)
        assert sorted(company.names) == ["Newmark Labs", "OLDMARK, INC.", "Oldmark Inc"]


def test_a_listed_change_of_name_joins_filings_that_have_no_cik():
    directory = Directory([filing("Facebook, Inc.", year=2019), filing("Meta Platforms, Inc.")])
    for name in ("Facebook", "Meta"):
        (company,) = directory.look_up(name)
        assert company.names == ["Meta Platforms, Inc.", "Facebook, Inc."]


def test_a_nickname_never_leads_to_the_company_that_is_registered_under_it():
    bank, namesake = filing("JPMorgan Chase & Co.", cik=1), filing("Chase Corp", cik=2)
    assert Directory([namesake]).look_up("JPMorgan Chase") == []
    assert named("Chase's deposits", Directory([bank])) == [bank.company]
    assert named("Chase's sales", Directory([bank, namesake])) == [namesake.company]
