from hypothesis import given
from hypothesis import strategies as st

from filinglake.chunking.table_text import table_passages


@given(st.integers(1, 80), st.integers(1, 12), st.integers(1, 30), st.sampled_from([128, 256, 512]))
def test_a_split_table_keeps_each_row_once_under_its_headings(height, width, title_words, limit):
    years = [str(2024 - column) for column in range(width)]
    heading = "| | " + " | ".join(f"Year Ended December 31, {year}" for year in years) + " |"
    rows = [f"| Line {number} |" + " 1,234 |" * width for number in range(height)]
    caption = "Segment " * title_words + "results\nin millions"
    markdown = "\n".join([heading, "| --- " * (width + 1) + "|", *rows])

    passages = table_passages(markdown, caption, None, limit)

    lines = [line for passage in passages for line in passage.text.splitlines()]
    assert [line for line in lines if line.startswith("| Line")] == rows
    assert heading in lines
    for passage in passages:
        assert all(words in passage.text for words in ("results", "in millions", *years))
