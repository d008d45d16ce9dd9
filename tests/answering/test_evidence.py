import pytest

from filinglake import Lake
from filinglake.answering.results import Inquiry
from tests.answering.conftest import UNRECORDED
from tests.answering.filings import SAFE_HARBOR


def judged(lake, question, **given):
    answer, trail = lake.snapshot().answerer.work_out(Inquiry(question, **given))
    return answer, trail.passages


def test_a_narrative_question_gets_cited_extracts(demo):
    answer = demo.ask("What drove Quillhaven's revenue growth in 2024?")
    assert (answer.method, answer.abstained, answer.value) == ("extracts", False, None)
    assert "fulfillment center projects" in answer.evidence[0].text
    assert answer.citations[0].document == "quillhaven_2024_10k.pdf"
    assert "Results of Operations" in answer.evidence[0].section


def test_a_number_in_prose_is_quoted_and_is_no_value(demo):
    answer = demo.ask("How many employees did Quillhaven have in 2024?")
    assert "7,650" in answer.evidence[0].text
    assert (answer.abstained, answer.value) == (False, None)


@pytest.mark.parametrize(
    "question",
    [
        "How many aircraft did Quillhaven operate in 2024?",
        "What is Quillhaven's cryptocurrency policy?",
        "What are the main risks that Delta Air Lines faces?",
    ],
)
def test_a_subject_that_the_filings_lack(demo, question):
    assert demo.ask(question).abstained


def test_a_span_keeps_its_heading_and_drops_what_is_beside_the_point(awkward):
    text = awkward.ask("Why did Marrowgate close the Duluth foundry?").evidence[0].text
    assert text.lstrip("# ").startswith("Storm Damage")
    assert "closed the Duluth foundry for 23 days" in text
    assert "repainted" not in text


def test_a_list_stays_whole(awkward):
    text = awkward.ask("Who are Marrowgate's steel suppliers?").evidence[0].text
    assert all(name in text for name in ("three suppliers:", "Northfield", "Ostrava", "Pelican"))


def test_a_simple_table_gives_the_rows_that_matter(awkward):
    evidence = awkward.ask("Describe Marrowgate's Tacoma output").evidence[0]
    assert evidence.kind == "rows"
    assert all(part in evidence.text for part in ("Foundry Output", "2023", "| Tacoma | 380"))
    assert "Mobile" not in evidence.text


def test_a_complex_table_is_given_whole(demo):
    (evidence,) = demo.ask("What were Tidewhistle's sales in Q2 2024?").evidence
    assert (evidence.kind, evidence.citation.page) == ("table", 3)
    assert all(label in evidence.text for label in ("Six Months", "Net sales", "Net income"))


def test_text_that_other_companies_print_too_is_of_less_use(awkward):
    answer, passages = judged(awkward, "How does weather affect Marrowgate's results?")
    (common,) = [each for each in passages if SAFE_HARBOR in each.chunk.text]
    (own,) = [each for each in passages if "Duluth foundry" in each.chunk.text]
    assert (common.signals["boilerplate"], own.signals["boilerplate"]) == (1, 0)
    assert common.signals["coverage"] > own.signals["coverage"]
    assert own.utility > common.utility
    assert "Duluth" in answer.evidence[0].text


def test_the_threshold_trades_recall_for_precision(lexical_lake):
    def extracts(threshold):
        settings = UNRECORDED | {"answering.threshold": threshold, "answering.extracts": 50}
        answer = Lake.open(lexical_lake, settings=settings).ask("What drove Quillhaven's revenue?")
        return [] if answer.abstained else [each.utility for each in answer.evidence]

    loose, strict = extracts(0), extracts(0.7)
    assert strict == [utility for utility in loose if utility >= 0.7]
    assert 0 < len(strict) < len(loose)


def test_the_statement_under_review_picks_out_its_own_figures(demo):
    question = "Why did Quillhaven's expenses change?"

    def utility(**given):
        _, passages = judged(demo, question, **given)
        return max(each.utility or 0 for each in passages if "patent suit" in each.chunk.text)

    statement = "| Item | 2024 |\n| Patent suit settled with a competitor over the gripper | 18 |"
    assert utility(statement=statement) > utility()


def test_passages_of_other_years_are_not_relevant(demo):
    _, passages = judged(demo, "What drove Quillhaven's revenue in 2024?")
    older = [each for each in passages if each.page.filing.fiscal_year == 2023]
    assert older
    assert not any(each.relevant for each in older if "2024" not in each.chunk.text)


@pytest.mark.slow
def test_with_a_model_the_candidates_are_a_union_and_the_reranker_counts(hybrid_lake):
    lake = Lake.open(hybrid_lake, settings=UNRECORDED)
    answer, passages = judged(lake, "How could tariffs affect Quillhaven?")
    assert {"search", "dense"} <= {name for each in passages for name in each.ranks}
    assert all("reranker" in each.signals for each in passages if each.utility is not None)
    assert "lithium cells" in answer.evidence[0].text
