# A table of questions reads best with one to a line.
# ruff: noqa: E501

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake.answering.expressions import read_formula
from filinglake.answering.figures.headings import row_key
from filinglake.answering.figures.lines import line_items, rule_for
from filinglake.answering.figures.showing import rounded
from filinglake.answering.generation.checking import evaluate
from filinglake.answering.questions.presentation import Presentation, read_presentation
from filinglake.answering.questions.words import wording
from filinglake.answering.results import Inquiry
from filinglake.retrieval.vocabulary.catalog import vocabulary


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("(in USD millions)", Presentation(1e6, "USD")),
        ("in $bn", Presentation(1e9, "USD")),
        ("in thousands of euros", Presentation(1e3, "EUR")),
        ("Answer in units of percents and round to one decimal place.", Presentation(form="percent", places=1)),
        ("to 3 sig figs", Presentation(digits=3)),
        ("to the nearest whole number", Presentation(places=0)),
        ("to the nearest 0.01", Presentation(places=2)),
        ("in billions, to the nearest million", Presentation(1e9, step=1e6)),
        ("in bps", Presentation(form="basis points")),
        ("as a percentage of sales above $5 billion", Presentation()),
    ],
)  # fmt: skip
def test_units_and_rounding(text, asked):
    assert read_presentation(text)[0] == asked


@pytest.mark.parametrize(
    ("value", "asked", "result"),
    [
        (2.675, Presentation(places=2), 2.68),
        (-0.5, Presentation(places=0), -1),
        (1234.5, Presentation(digits=2), 1200),
        (0.1 + 0.2, Presentation(), 0.3),
    ],
)
def test_rounding_is_a_spreadsheets(value, asked, result):
    assert rounded(value, asked, 1) == result


@pytest.mark.parametrize(
    ("id", "label"),
    [
        ("receivables", "Accounts receivable — net of allowances of $95 and $103"),
        ("receivables", "Accounts receivable trade, less allowances for doubtful accounts $203"),
        (
            "property_plant_equipment",
            "Property, plant and equipment, less accumulated depreciation",
        ),
        ("property_plant_equipment", "Net property and equipment"),
        ("capital_expenditures", "Capital expenditures (including capitalized software)"),
        ("capital_expenditures", "Purchases of property, plant and equipment (PP&E)"),
        ("operating_cash_flow", "Net cash (used)/provided by operating activities"),
        ("operating_income", "(Loss)/earnings from operations"),
        ("income_tax", "Provision/(benefit) for taxes on income"),
        ("dividends_paid", "Cash dividend payments"),
        ("cost_of_revenue", "Cost of sales (exclusive of items shown separately below)"),
    ],
)
def test_rows_as_filings_print_them(id, label):
    assert any(pattern.search(row_key(label)) for pattern, _ in rule_for(id).rows)


def test_the_data_files_name_only_figures_that_exist():
    known, ours = {*line_items(), *vocabulary().ratios}, wording()
    named = {entry.value for entry in ours.names_in_formulas.values() if entry.kind == "figure"}
    mapped = {*ours.harmless, *ours.paid.values(), *ours.verbs.values(), *ours.in_money.values()}
    assert named | mapped <= known
    for id in line_items():
        read_formula(rule_for(id).otherwise or "0", lambda name: line_items()[name])


_FORMULAS = st.recursive(
    st.integers(1, 99).map(str),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
    max_leaves=8,
)


@given(_FORMULAS)
def test_the_formula_that_is_shown_gives_the_value(text):
    result = evaluate(read_formula(text))
    assert evaluate(read_formula(result.formula)).value == pytest.approx(result.value)


@pytest.mark.parametrize(
    "text",
    ["__import__('os')", "1 if 1 else 2", "(1).real", "[1]", "True", "1 +", "1+" * 300 + "1"],
)
def test_only_arithmetic_is_read(text):
    with pytest.raises(ValueError, match=r"only numbers|not arithmetic|longer than"):
        read_formula(text)


@pytest.mark.parametrize(
    ("chain", "value"),
    [
        ("Quillhaven revenue 2024 | and the year before?", 2486),
        ("Quillhaven revenue 2024 | and the year before? | and the year before that?", 2214),
        ("Quillhaven revenue 2024 in billions | and in 2022? | what about net income?", 0.253),
        ("Quillhaven revenue 2024 | in billions?", 2.871),
        ("Quillhaven revenue 2024 | and Glimmerfield?", 571_380),
        ("Quillhaven revenue 2024 | how did that change from the year before?", 385),
        ("Quillhaven R&D 2024 | as a percentage of revenue?", 100 * 268 / 2871),
        ("Quillhaven revenue growth 2023 to 2024 | and 2023?", 100 * 272 / 2214),
        ("Quillhaven revenue growth in 2024 | and net income?", 100 * 86 / 315),
        ("Tidewhistle sales Q2 2024 | and year to date?", 1627),
        ("Tidewhistle sales Q2 2024 | and the next quarter?", 874),
        (
            "What is Quillhaven's FY2024 asset turnover, defined as FY2024 revenue / (average total"
            " assets between FY2023 and FY2024)? | and the year before?",
            2486 / 2453,
        ),
        ("Quillhaven revenue 2024 | and Starbucks?", None),
    ],
)
def test_follow_ups(demo, chain, value):
    *earlier, question = chain.split(" | ")
    answer, _ = demo.snapshot().answerer.work_out(Inquiry(question, earlier))
    assert answer.value == (value and pytest.approx(value)), answer.answer
    assert answer.abstained == (value is None)
