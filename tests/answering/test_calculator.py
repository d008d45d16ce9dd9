"""Each expected value is worked out here from the figures that the fictional filings print."""

# A table of questions reads best with one to a line.
# ruff: noqa: E501

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake import Lake
from tests.lakes import call

Q = "Quillhaven"


@pytest.mark.parametrize(
    ("question", "value", "unit"),
    [
        (f"What was {Q}'s revenue in 2024?", 2871, "USD millions"),
        (f"{Q} FY22 COGS in $bn", 1.339, "USD billions"),
        (f"What was {Q}'s revenue in 2021, in dollars?", 1968e6, "USD"),
        (f"How much did {Q} spend on capex in 2024? Round to the nearest hundred million.", 200, "USD millions"),
        (f"What was {Q}'s interest expense in 2024 in thousands?", 37_000, "USD thousands"),
        (f"What did {Q} earn per diluted share in 2023?", 3.09, "USD per share"),
        (f"{Q}'s weighted average diluted shares in 2024", 101, "millions of shares"),
        (f"What were {Q}'s total assets as of December 31, 2023?", 2554, "USD millions"),
        (f"How much cash did {Q} have at the beginning of 2024?", 505, "USD millions"),
        (f"How much cash did {Q} generate from operations in 2023?", 436, "USD millions"),
        (f"What was {Q}'s Inspection Systems revenue in 2023?", 870, "USD millions"),
        ("What were Glimmerfield's net sales in 2024, in millions, to 1 dp?", 571.4, "USD millions"),
        ("wat was quillhaven's opertaing incom in 2024 (usd milions)", 535, "USD millions"),
        (f"What was {Q}'s cost of gods sold in 2024?", 1671, "USD millions"),
        (f"I'm building a model for my boss. Could you pull up {Q}'s 2024 top line? Thanks!", 2871, "USD millions"),
        (f"I'm modelling {Q}. What did they book as cost of sales in 2024?", 1671, "USD millions"),
        (f"My manager wants {Q}'s 2024 net income, all segments.", 401, "USD millions"),
        (f"Need to fill a cell in my sheet: {Q}, revenue, FY2023", 2486, "USD millions"),
        # Changes
        (f"How much did {Q}'s revenue change from the prior year?", 385, "USD millions"),
        (f"{Q} had a busy 2023. How much did its revenue change from the prior year?", 272, "USD millions"),
        (f"Was 2024 a good year for {Q}? Give me the change in revenue versus 2022.", 657, "USD millions"),
        (f"How much did {Q}'s revenue change from 2023 to 2024?", 385, "USD millions"),
        (f"By what percent did {Q}'s revenue change from 2023 to 2024?", 100 * 385 / 2486, "percent"),
        (f"How fast did {Q}'s net income grow in 2024?", 100 * 86 / 315, "percent"),
        (f"How much did {Q}'s cash fall in 2024?", 33, "USD millions"),
        (f"How much higher was {Q}'s cash in 2023 than in 2024?", 33, "USD millions"),
        (f"By what amount did {Q}'s revenue exceed the prior year in 2024?", 385, "USD millions"),
        (f"How much higher than in 2023 was {Q}'s revenue in 2024?", 385, "USD millions"),
        (f"How much higher than in 2024 was {Q}'s cash in 2023?", 33, "USD millions"),
        (f"By how much did {Q}'s 2024 revenue exceed 2023?", 385, "USD millions"),
        (f"Relative to 2023, how much bigger was {Q}'s 2024 revenue in percent?", 100 * 385 / 2486, "percent"),
        (f"How did {Q}'s gross margin change in 2024?", 100 * (1200 / 2871 - 1007 / 2486), "percentage points"),
        (f"By how many basis points did {Q}'s net margin move in 2024?", 1e4 * (401 / 2871 - 315 / 2486), "basis points"),
        (f"{Q} revenue CAGR 2021-2024", 100 * ((2871 / 1968) ** (1 / 3) - 1), "percent"),
        (f"What is {Q}'s 2-year revenue CAGR to FY2024?", 100 * ((2871 / 2214) ** 0.5 - 1), "percent"),
        (f"How did {Q}'s revenue compare with the previous year?", 385, "USD millions"),
        (f"I suspect {Q} is growing faster than people think. What was 2024 revenue growth?", 100 * 385 / 2486, "percent"),
        # Averages, sums and shares
        (f"What was {Q}'s average revenue from 2022 to 2024?", (2871 + 2486 + 2214) / 3, "USD millions"),
        (f"What was the average of {Q}'s revenue in 2022 and 2024?", (2871 + 2214) / 2, "USD millions"),
        (f"What were {Q}'s average total assets in 2024?", (3039 + 2554) / 2, "USD millions"),
        (f"FY2022 - FY2024 3 year average of capex as a % of revenue for {Q}", 100 * (212 / 2871 + 164 / 2486 + 139 / 2214) / 3, "percent"),
        (f"What did {Q} spend on dividends and buybacks combined in 2024?", 160, "USD millions"),
        (f"What percent of {Q}'s 2024 revenue went to R&D?", 100 * 268 / 2871, "percent"),
        (f"What share of {Q}'s 2024 revenue came from Warehouse Automation?", 100 * 1952 / 2871, "percent"),
        (f"What is {Q}'s FY2024 D&A % margin?", 100 * 126 / 2871, "percent"),
        ("How much higher were Quillhaven's total assets than Tidewhistle's in 2023?", 2554 - 2695, "USD millions"),
        (f"{Q} avg total assets FY2023/FY2024", (3039 + 2554) / 2, "USD millions"),
        (f"How many times bigger was {Q}'s revenue than its net income in 2024?", 2871 / 401, "ratio"),
        # Standard ratios
        (f"What was {Q}'s DSO on average in 2024?", 365 * 485 / 2871, "days"),
        (f"What was {Q}'s ROE in 2024?", 100 * 401 / 1616, "percent"),
        (f"What was {Q}'s ROE in 2024, using year-end equity?", 100 * 401 / 1756, "percent"),
        (f"What was {Q}'s quick ratio in 2024?", (472 + 514) / 558, "ratio"),
        (f"What was {Q}'s 2024 payout ratio? Round to two decimal places.", 0.17, "ratio"),
        (f"What was {Q}'s DSO in 2024?", 365 * 485 / 2871, "days"),
        (f"What was {Q}'s 2024 gross margin in USD millions?", 1200, "USD millions"),
        # A stated formula wins
        (f"Multiply {Q}'s 2024 capex by 2 and divide by revenue.", 2 * 212 / 2871, "ratio"),
        (f"What's {Q}'s 2024 upkeep score? By that I mean capex divided by D&A.", 212 / 126, "ratio"),
        (f"Compute the upkeep ratio for {Q} in 2024: (capex - D&A) / total assets", 86 / 3039, "ratio"),
        (f"To get ROA, divide net income by total assets. What is it for {Q} in 2024?", 401 / 3039, "ratio"),
        (f"My textbook defines ROA as net income / total assets. Apply it to {Q} for 2024.", 401 / 3039, "ratio"),
        (f"What is {Q}'s 2024 ROA? ROA is defined as: net income / total assets.", 401 / 3039, "ratio"),
        (f"What is {Q}'s 2024 quick ratio, where quick ratio = (current assets - inventory) / current liabilities?", 986 / 558, "ratio"),
        (f"Define the upkeep score as capex divided by D&A. What was {Q}'s upkeep score in 2024?", 212 / 126, "ratio"),
        (f"What was {Q}'s 2024 FCF margin? Define FCF as CFO - capex - stock-based compensation.", 100 * 278 / 2871, "percent"),
        (f"Take {Q}'s 2024 revenue minus cost of sales divided by revenue, as a percent.", 100 * 1200 / 2871, "percent"),
        (f"What was {Q}'s 2024 EBITDA margin (operating income + D&A from the cash flow statement)?", 100 * 661 / 2871, "percent"),
        (f"What was {Q}'s 2024 EBITDA margin (D&A from the cash flow statement)?", 100 * 661 / 2871, "percent"),
        (f"What was {Q}'s 2024 capex margin (capex + acquisitions, net of cash acquired)?", 100 * 552 / 2871, "percent"),
        (f"What was {Q}'s 2024 current ratio (current assets - inventory)?", 986 / 558, "ratio"),
        (f"What was {Q}'s 2024 FCF growth (operating cash flow - capex)?", 100 * 45 / 272, "percent"),
        (f"What was {Q}'s 2024 capex as a % of revenue (capex / revenue)?", 100 * 212 / 2871, "percent"),
        (f"What was {Q}'s 2024 gross margin (revenue - COGS) in USD millions?", 1200, "USD millions"),
        (f"For {Q} in 2024, compute net income / revenue * 100.", 100 * 401 / 2871, "percent"),
        (
            f"What is FY2024 DPO for {Q}? DPO is defined as: 365 * (average accounts payable between"
            " FY2023 and FY2024) / (FY2024 COGS + change in inventory between FY2023 and FY2024).",
            365 * 297.5 / (1671 + 34),
            "days",
        ),
        # A quarter, or the year to date
        ("What were Tidewhistle's sales in Q2 2024?", 826, "USD millions"),
        ("What were Tidewhistle's year-to-date sales in Q2 2024?", 1627, "USD millions"),
        ("What were Tidewhistle's sales through the second quarter of 2023?", 1546, "USD millions"),
        ("Tidewhistle sales, six months ended June 30, 2024", 1627, "USD millions"),
        ("Tidewhistle sales, three months ended June 30, 2023", 781, "USD millions"),
        ("For 2Q24 alone, not year to date, what was Tidewhistle's net income?", 61, "USD millions"),
        ("Tidewhistle's Q2 2024 sales growth", 100 * 45 / 781, "percent"),
    ],
)  # fmt: skip
def test_value(demo, question, value, unit):
    answer = demo.ask(question)
    assert (answer.value, answer.unit) == (pytest.approx(value), unit), answer.answer
    assert not answer.abstained


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("cost of sales in FY2023", 600),
        ("effective tax rate in FY2023", 25),
        ("net income in FY2023", 120),
        ("net income including noncontrolling interests in FY2023", 135),
        ("shareholders' equity in FY2023", 900),
        ("total liabilities in FY2023", 700),
        ("total debt in FY2023", 450),
        ("gross profit in FY2023", 610),
        ("accounts receivable in FY2023", 150),
        ("D&A in FY2023", 60),
        ("change in fair value of warrants in FY2023", 7),
        ("revenue for the year ended July 1, 2023", 1210),
        ("revenue in Q4 FY2023", 1210 - 880),
        ("trailing twelve month revenue as of Q3 FY2023", 880 + 1000 - 800),
        ("revenue in FY2022", 1000),
        ("FY2022 revenue as originally reported", 1000),
        ("restated FY2022 revenue", 1100),
        ("FY2022 revenue according to the FY2023 10-K", 1100),
        ("revenue growth in FY2023", 10),
        ("revenue growth in FY2023, as originally reported", 21),
    ],
)
def test_awkward_statements(awkward, question, value):
    answer = awkward.ask(f"What was Marrowgate's {question}?")
    assert answer.value == pytest.approx(value), answer.answer


def test_a_loss_is_negative_even_if_printed_without_a_sign(awkward):
    answer = awkward.ask("What was Sallowbrook's net income in 2023, in millions of euros?")
    assert (answer.value, answer.unit) == (-0.6, "EUR millions")


def test_a_smaller_loss_is_growth(awkward):
    assert awkward.ask("Sallowbrook net income growth in 2023").value == 25


def test_a_restatement_is_shown_beside_the_figure(awkward):
    (conflict,) = awkward.ask("What was Marrowgate's revenue in FY2022?").conflicts
    assert "restates it as $1,100 in marrowgate_2023.md, page 2" in conflict


def test_the_answer_shows_its_formula_and_cells(demo):
    answer = demo.ask("What was Quillhaven's interest coverage in 2024?")
    assert answer.formula == "operating income (FY2024) / interest expense (FY2024)"
    assert answer.figures[0].working == "535 / 37"
    interest = answer.inputs[1]
    assert (interest.text, interest.value, interest.scale) == ("(37)", 37, 1e6)
    assert (interest.row[-1], interest.column[-1]) == ("Interest expense", "2024")
    assert (interest.period_start, interest.period_end) == ("2024-01-01", "2024-12-31")
    assert answer.citations == [interest.citation]
    where = interest.citation
    pages = demo.table("pages", ["page", "text"], [where.filing_id]).to_pydict()
    assert "| Interest expense | (37)" in pages["text"][pages["page"].index(where.page)]


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("What were Quillhaven's revenue and net income in 2024?", [2871, 401]),
        ("Quillhaven revenue for 2022 through 2024", [2214, 2486, 2871]),
        ("Did Quillhaven's inventory rise in 2024?", [34]),
    ],
)
def test_there_is_no_value_unless_one_number_is_asked_for(demo, question, values):
    answer = demo.ask(question)
    assert (answer.value, answer.abstained) == (None, False)
    assert [figure.value for figure in answer.figures] == values


def test_with_no_year_it_says_which_it_took(demo):
    answer = demo.ask("What is Quillhaven's revenue?")
    assert answer.value == 2871
    assert "FY2024" in answer.notes[0]


def test_filters_stand_in_for_the_company_and_the_year(demo):
    assert demo.ask("What was net income?", company="QHVR", year=2023).value == 315


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What was Starbucks's revenue in 2024?", "no filings of Starbucks"),
        ("starbucks revenue 2024", "names no company"),
        ("What was revenue in 2024?", "names no company"),
        (f"What was {Q}'s revenue in 2015?", "covers 2015"),
        (f"What was {Q}'s revenue in 2025?", "covers FY2025"),
        (f"What drove {Q}'s sales in 2012?", "covers 2012"),
        (f"What was {Q}'s revenue in Q2 2024?", "Q2 FY2024"),
        (f"What was {Q}'s ROA in 2022?", "total assets for end of FY2021"),
        (f"What were {Q}'s deposits in 2024?", "shows deposits"),
        (f"What was {Q}'s revenue in Brazil in 2024?", "Brazil"),
        (f"What was {Q}'s display revenue in 2024?", "display revenue"),
        (f"What was {Q}'s adjusted EBITDA in 2024?", "adjusted EBITDA"),
        (f"What was {Q}'s 2024 revenue per patent?", "per patent"),
        (f"How much revenue did {Q} defer in 2024?", "defer"),
        (f"What was {Q}'s revenue in 2024? Only the Marine segment, please.", "Marine"),
        (f"I only care about the pet food unit. What was {Q}'s revenue in 2024?", "pet food"),
        (f"Let's look at {Q} in Portugal. What were sales in 2024?", "Portugal"),
        (f"What was {Q}'s revenue in 2024? I mean from licensing.", "licensing"),
        (f"What was {Q}'s revenue in 2024, leaving out acquisitions?", "leaving"),
        (f"How much did {Q}'s suppliers spend on capex in 2024?", "suppliers"),
        (f"Think about {Q}'s toy range. What were sales in 2024?", "toy range"),
        (f"We want Nordic figures for {Q}. What was revenue in 2024?", "Nordic"),
        (f"How much inventory did {Q} scrap in 2024?", "scrap"),
        (f"What was {Q}'s 2024 net income, had there been no strike?", "strike"),
        (f"I need the obsolete part of {Q}'s inventory in 2024.", "obsolete"),
        (f"How much has {Q}'s revenue grown since 2023?", "Name the other period"),
        (f"What was {Q}'s revenue in 2024 in euros?", "no exchange rate"),
        (f"What was {Q}'s revenue in 2024, in percent?", "not of what"),
        (f"What was {Q}'s revenue in December 2024?", "over how long"),
        (f"What was {Q}'s restated 2024 revenue?", "No later filing"),
        (f"How many shares did {Q} buy back in 2024?", "asks for a count"),
        (f"What was {Q}'s 2024 ROA? ROA is defined as net income / blue assets.", "blue assets"),
        (f"What was {Q}'s 2024 debt to equity, using total liabilities?", "State the whole formula"),
        (f"What was {Q}'s 2024 FCF per share (operating cash flow - capex)?", "gives an amount"),
        (f"What was {Q}'s 2024 DSO (receivables - payables)?", "gives an amount"),
        (f"What were {Q}'s 2024 buybacks, number of shares?", "asks for a count"),
        (f"What was {Q}'s 2024 revenue / 0?", "is zero"),
        (f"{Q} 2024 revenue + diluted EPS", "unlike kinds"),
        (f"What was {Q}'s revenue CAGR in 2024?", "a first and a last year"),
        ("What were Tidewhistle's sales as of June 30, 2024?", "Several cells"),
    ],
)  # fmt: skip
def test_it_abstains_and_says_why(demo, question, reason):
    answer = demo.ask(question)
    assert (answer.abstained, answer.value, answer.citations) == (True, None, []), answer.answer
    assert reason in answer.reason


def test_a_pronoun_may_stand_for_a_part_of_the_figure(demo):
    question = "I like subscriptions. How much revenue did Quillhaven get from those in 2024?"
    assert demo.ask(question).value is None


def test_words_that_were_set_aside_are_named(demo):
    answer = demo.ask("I study helmets. How much revenue did Quillhaven muster in 2024?")
    assert answer.value == 2871
    assert answer.notes == ["Taken to make no difference: study, helmets, muster."]


def test_an_abstention_shows_what_came_closest(demo):
    evidence = demo.ask("What was Quillhaven's revenue in Brazil in 2024?").evidence
    assert any("revenue" in each.text.lower() for each in evidence)


def test_a_fiscal_year_is_not_taken_for_a_calendar_year(awkward, demo):
    assert "calendar" in awkward.ask("Marrowgate revenue in calendar 2023").reason
    assert demo.ask("Quillhaven revenue in calendar 2023").value == 2486


_PIECES = [
    "revenue", "total assets", "ROE", "capex", "widgets", "2024", "FY23", "Q2", "(", ")", "/", "-", "+",
    "*", "^", "%", "as a % of", "average", "growth", "CAGR", "3 year", "0", "365", "is defined as", "=",
    "and", "to", "than", "using", "where", ",", ".", "?", "what percent of", "the year before", "margin",
    "June 30, 2024", "February 30, 2024", "year to date", "restated", "{0}", "in millions", "ratio", "99 years",
]  # fmt: skip


@given(st.lists(st.sampled_from(_PIECES), min_size=1, max_size=10))
def test_any_jumble_is_answered_from_cells_or_declined(demo, pieces):
    answer = demo.ask(f"Quillhaven {' '.join(pieces)}")
    assert answer.answer
    assert answer.value is None or (answer.inputs and answer.citations and answer.formula)


def test_excerpts_that_name_no_company_answer_only_if_they_agree(tmp_path):
    for name, rent in (("a", 12), ("b", 15)):
        rows = f"| Rent | ${rent} | $10 |\n| Postage | 3 | 2 |\n"
        table = f"(In millions)\n\n| | 2019 | 2018 |\n|---|---|---|\n{rows}"
        (tmp_path / f"{name}.md").write_text(f"Office costs were as follows.\n\n{table}")
    built = call("build", *tmp_path.iterdir(), "--lake", tmp_path / "lake", "--profile=lexical")
    assert built.status == 0, built.err
    lake = Lake.open(tmp_path / "lake")
    assert lake.ask("How much was the postage in 2019?").value == 3
    assert lake.ask("How much was the rent in 2019?").value is None
