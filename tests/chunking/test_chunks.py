from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from filinglake.chunking.cards import page_card
from filinglake.chunking.chunks import PageBlock, chunk_page, sentences
from filinglake.chunking.gist import gist
from filinglake.chunking.window import estimate_tokens

words = st.sampled_from(["Revenue", "rose.", "U.S.", "(1,234)", "Inc.", "売上高。", "x" * 300, "é"])
prose = st.lists(words, min_size=1, max_size=150).map(" ".join)
cells = st.lists(words, min_size=1, max_size=5).map(" ".join)


def markdown(rows):
    heading, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([heading, "|---|---|", *body])


tables = st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=12).map(markdown)
sections = st.sampled_from([None, "Item 1", "Item 7"])
blocks = st.lists(
    st.builds(PageBlock, st.sampled_from(["text", "heading"]), prose, sections)
    | st.builds(PageBlock, st.just("table"), tables, sections, st.none() | cells),
    max_size=6,
)


def letters(texts):
    return Counter(character for text in texts for character in text if character.isalnum())


@given(blocks, st.integers(32, 256))
def test_chunks_lose_no_text_and_fit_the_window(page, limit):
    chunks = chunk_page(page, estimate_tokens, limit)
    assert letters(chunk.text for chunk in chunks) >= letters(block.text for block in page)
    texts = [chunk.text for chunk in [*chunks, page_card("Item 1", page, estimate_tokens, limit)]]
    assert max(estimate_tokens(texts)) <= limit


@given(st.lists(prose, max_size=6), st.integers(32, 256))
def test_prose_stays_in_order_and_is_not_repeated(paragraphs, limit):
    chunks = chunk_page([PageBlock("text", p, None) for p in paragraphs], estimate_tokens, limit)
    assert "".join("".join(c.text for c in chunks).split()) == "".join("".join(paragraphs).split())


def test_sentences_do_not_end_at_abbreviations():
    text = "Acme Inc. Class A rose 1.5%. The U.S. Treasury fell. Mr. Vane left."
    assert list(sentences(text)) == [
        "Acme Inc. Class A rose 1.5%. ",
        "The U.S. Treasury fell. ",
        "Mr. Vane left.",
    ]


def test_a_chunk_stays_in_its_section():
    page = [PageBlock("text", "We sell rope.", "Item 1"), PageBlock("text", "It burns.", "Item 1A")]
    chunks = chunk_page(page, estimate_tokens, 256)
    assert [(c.section, c.text) for c in chunks] == [(b.section, b.text) for b in page]


def test_a_long_table_is_cut_between_rows_and_repeats_its_title_headings_and_scale():
    rows = [[f"Line {number}", f"{number},000", f"({number},500)"] for number in range(60)]
    caption = "Statement of income\n(in millions)"
    table = PageBlock("table", markdown([["", "2024", "2023"], *rows]), None, caption)
    chunks = chunk_page([table], estimate_tokens, 128)
    assert len(chunks) > 3
    assert all(chunk.text.startswith(f"{caption}\n|  | 2024 | 2023 |\n") for chunk in chunks)
    kept = [line for chunk in chunks for line in chunk.text.split("\n")[3:]]
    assert kept == table.text.split("\n")[2:]


def test_the_gist_keeps_the_opening_and_then_new_subject_words_years_and_negation():
    opening = " ".join(["Our net income was $12 million, as planned."] * 4)
    text = (
        "The Company's US sales did not rise by $1,234 million (5.2%) in 2024; sales of 737s fell."
    )
    assert gist(f"{opening} {text} Net income fell.") == (
        f"{opening} Company US sales not rise 2024 737s fell"
    )
    assert gist(text) == text
    assert gist("売上高は増加しました。") == "売上高は増加しました。"
