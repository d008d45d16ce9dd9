import pytest

from filinglake.errors import UsageError
from filinglake.evaluation.running import labels_of
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.lake import Lake
from filinglake.training.examples import Pairing, make_examples
from filinglake.training.generating import generate
from filinglake.training.validation import split


@pytest.fixture(scope="module")
def lake(lexical_lake):
    return Lake.open(lexical_lake)


def examples_of(lake, pairings, negatives=2, embedded=None):
    tools = lake.snapshot().searcher.tools
    return [one for each in pairings for one in make_examples(tools, each, negatives, embedded)]


@pytest.fixture(scope="module")
def labelled(lake, demo_folder):
    gold = labels_of(lake, load_financebench(demo_folder)).gold
    return [Pairing(one.question.text, tuple(one.pages)) for one in gold]


def test_negatives_are_other_pages_of_the_same_filing(lake, labelled):
    (tax,) = examples_of(lake, [labelled[2]])
    assert "effective tax rate was 19.5%" in tax.positive.text
    assert len(tax.negatives) == 2
    for negative in tax.negatives:
        assert negative.page.filing_id == tax.positive.page.filing_id
        assert negative.page != tax.positive.page


def test_a_short_filing_borrows_negatives_from_the_lake(lake, labelled):
    (tax,) = examples_of(lake, [labelled[2]], negatives=19)
    assert len({negative.page for negative in tax.negatives} - tax.gold) == 19


def test_the_page_scorer_learns_from_the_very_texts_that_are_embedded(lake, labelled):
    embedded = set(lake.table("chunks", ["encoder_text"])["encoder_text"].to_pylist())
    examples = examples_of(lake, labelled, embedded=lake.settings.chunking)
    texts = {each.text for one in examples for each in (one.positive, *one.negatives)}
    assert len(texts) > 10
    assert texts <= embedded


def test_generated_questions_point_at_the_page_of_their_row_or_heading(lake):
    pages = {
        (row["filing_id"], row["sequence"], row["page"]): row["text"].lower()
        for row in lake.table("pages").to_pylist()
    }
    pairings = generate(lake, 1000, seed=0)
    for subject in ("risk factors", "total current liabilities"):
        about = [each for each in pairings if subject in each.question.lower()]
        assert about
        assert all(subject in pages[page] for each in about for page in each.pages)


def test_generated_questions_are_seeded_and_spread_over_pages(lake):
    first = generate(lake, 15, seed=1)
    assert first == generate(lake, 15, seed=1) != generate(lake, 15, seed=2)
    assert len({each.pages[0] for each in first}) == 15


def test_no_fold_trains_on_the_filings_that_it_is_tested_on(lake, labelled):
    given, made = examples_of(lake, labelled), examples_of(lake, generate(lake, 40, seed=0))
    folds = list(split(given, made, 3, seed=0))
    assert sorted(one.question for fold in folds for one in fold.held_out) == sorted(
        one.question for one in given
    )
    for fold in folds:
        trained, tested = (
            {page.filing_id for one in part for page in one.gold}
            for part in (fold.training, fold.held_out)
        )
        assert trained
        assert trained.isdisjoint(tested)


def test_one_filing_cannot_be_cross_validated(lake, labelled):
    with pytest.raises(UsageError, match="--folds 0"):
        list(split(examples_of(lake, labelled[:1]), [], 5, seed=0))
