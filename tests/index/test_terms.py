import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake.index.terms import joined_terms, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Operating LEASES", "oper leas"),
        ("$1,234.50 (12.0%) 1,000 0.05", "1234.5 12 1000 0.05"),
        ("2021,2022 and 2023.", "2021 2022 2023"),
        ("10-K 10K 10‑K 10-Ks 10-K/A 8-K 20-F S-1", "10k 10k 10k 10k 10k 8k 20f s1"),
        ("PP&E SG&A R&D AT&T's", "ppe sga rd att"),
        ("Item 1A. Q2 FY2022 FY2023Q1 3M's", "item 1a q2 fy 2022 fy 2023 q1 3m"),
        ("5-year non-GAAP COVID-19 $5.2bn", "5 year non gaap covid 19 5.2 bn"),
        ("$5m $125m $1.5M", "5m 125 m 1.5 m"),
        ("U.S. US", "us us"),
        ("Nestlé’s NESTLE", "nestl nestl"),
        ("ﬁnan\u00adcial ＥＰＳ", "financi ep"),
        ("売上高100円 매출액 データ", "売上 上高 100 円 매출 출액 デー ータ"),
        ("Выручка", "выручка"),
        ("Total........12", "total 12"),
        ("— * " + "x" * 100, ""),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected.split()


@given(st.text(), st.text())
def test_the_terms_of_joined_texts_are_the_joined_terms(first, second):
    assert terms(f"{first}\n{second}") == terms(first) + terms(second)


@given(st.text())
def test_an_index_that_splits_at_spaces_sees_the_same_terms(text):
    assert [term for term in joined_terms(text).split(" ") if term] == terms(text)
