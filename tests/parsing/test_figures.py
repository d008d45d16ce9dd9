from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake.parsing.dates import add_months, parse_date
from filinglake.parsing.figures import parse_figure
from filinglake.parsing.tables.scales import find_scale_note

POSITIVE = ["{}", "${}", "$ {}", "€{}", "+{}", "{} (1)", "{}*", "{}(a)(b)", "{}%", "{} %"]
NEGATIVE = ["({})", "$({})", "($ {})", "( {} )", "-{}", "−{}", "–{}", "-${}", "({})%", "({}) (2)"]


@given(
    st.integers(1, 10**13), st.integers(0, 4), st.booleans(), st.sampled_from(POSITIVE + NEGATIVE)
)
def test_a_printed_number_reads_back(digits, decimals, grouped, form):
    number = Decimal(digits).scaleb(-decimals)
    figure = parse_figure(form.format(f"{number:,f}" if grouped else f"{number:f}"))
    assert figure.value == float(-number if form in NEGATIVE else number)
    assert figure.decimals == decimals
    assert (figure.unit == "percent") == ("%" in form)


@pytest.mark.parametrize(
    "text", ["", "$", "1,23", "12-15", "1.2.3", "10-K", "N/A", "3/31/2024", "5)", "1e9", "٣", "3M"]
)
def test_other_text_is_no_number(text):
    assert parse_figure(text) is None


@pytest.mark.parametrize(
    ("text", "value", "scale"),
    [("$1.2 billion", 1.2, 1e9), ("(£26m)", -26, 1e6)],
)
def test_a_number_with_its_own_scale(text, value, scale):
    figure = parse_figure(text)
    assert (figure.value, figure.scale) == (value, scale)


@pytest.mark.parametrize("text", ["—", "–", "-", "$ —", "-0-"])
def test_a_dash_is_zero(text):
    assert parse_figure(text).value == 0


@pytest.mark.parametrize(
    ("text", "amounts", "shares"),
    [
        ("(In millions, except per share amounts)", 1e6, None),
        ("(Dollars in thousands, except share and per share data)", 1e3, 1),
        ("(Dollars in millions, shares in thousands)", 1e6, 1e3),
        ("(In millions, except number of shares, which are reflected in thousands)", 1e6, 1e3),
        ("Amounts and shares in millions", 1e6, 1e6),
        ("(shares in thousands)", None, 1e3),
        ("($ in billions)", 1e9, None),
        ("(Millions)", 1e6, None),
        ("£m", 1e6, None),
        ("€’000", 1e3, None),
        ("(000's omitted)", 1e3, None),
        ("MILLIONS OF DOLLARS", 1e6, None),
    ],
)
def test_scale_notes(text, amounts, shares):
    note = find_scale_note(text)
    assert (note.amounts, note.shares) == (amounts, shares)


@pytest.mark.parametrize("text", ["We paid $5 million in cash.", "Used in millions of homes."])
def test_prose_about_millions_is_no_note(text):
    assert find_scale_note(text) is None


def test_a_note_in_prose_is_its_own_sentence():
    text = "We recast prior years. Tables are in U.S. dollars in millions. Totals are rounded."
    assert find_scale_note(text).text == "Tables are in U.S. dollars in millions"


DAYS = st.dates(date(1990, 1, 1), date(2060, 12, 31))
FORMATS = ["%B %d, %Y", "%b. %d, %Y", "%B %d,%Y", "%d %B %Y", "%Y-%m-%d", "%m/%d/%Y", "%m/%d/%y"]


@given(DAYS, st.sampled_from(FORMATS), st.sampled_from([str.upper, str]))
def test_a_printed_date_reads_back(day, form, case):
    assert parse_date(case(f"as of\xa0{day.strftime(form)}.")) == day


def test_a_day_that_the_calendar_lacks_is_no_date():
    assert parse_date("February 30, 2024") is None


def test_a_months_last_day_stays_a_last_day():
    assert add_months(date(2023, 2, 28), 12) == date(2024, 2, 29)
    assert add_months(date(2024, 6, 30), -3) == date(2024, 3, 31)
