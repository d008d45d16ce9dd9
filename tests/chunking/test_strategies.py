import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filinglake.chunking.chunks import PageBlock
from filinglake.chunking.strategies import cut_page
from filinglake.chunking.window import estimate_tokens
from filinglake.settings.building import ChunkingSettings

TABLE = PageBlock(
    "table",
    "|  | 2023 | 2022 |\n| --- | --- | --- |\n| Sales | $1,200 | (30) |\n| Tax |  | 7 |",
    "Results",
    "In millions",
)


def cut(blocks, limit=256, embed=None, **settings):
    return cut_page(blocks, ChunkingSettings(**settings), estimate_tokens, limit, embed)


def test_json_keeps_each_figure_with_its_headings():
    (chunk,) = cut([TABLE], tables="json")
    caption, *rows = chunk.text.split("\n")
    assert caption == "In millions"
    assert [json.loads(row) for row in rows] == [
        {"row": "Sales", "2023": "$1,200", "2022": "(30)"},
        {"row": "Tax", "2022": "7"},
    ]


def test_plain_text_has_no_grid():
    (chunk,) = cut([TABLE], tables="text")
    assert chunk.text == "In millions\n2023 2022\nSales $1,200 (30)\nTax 7"


def test_fixed_windows_have_1024_tokens_and_share_128():
    words = [f"{number:03}" for number in range(1000)] * 2
    chunks = cut([PageBlock("text", " ".join(words), None)], 1024, strategy="fixed")
    assert [chunk.text.split() for chunk in chunks] == [words[:1024], words[896:1920], words[1792:]]


@pytest.mark.parametrize(
    "embed", [None, lambda texts: np.array([["Tax" in t, "Tax" not in t] for t in texts], float)]
)
def test_semantic_chunks_break_where_the_subject_changes(embed):
    tax, gears = "Tax rates rose. Tax credits fell.", "Gears wear out. Gears need oil."
    chunks = cut([PageBlock("text", f"{tax} {gears}", None)], embed=embed, strategy="semantic")
    assert [chunk.text for chunk in chunks] == [tax, gears]


PROSE = st.lists(st.sampled_from(["Sales", "rose.", "Tax", "1,000", "x" * 500]), min_size=1)
BLOCKS = st.builds(PageBlock, st.sampled_from(["text", "heading"]), PROSE.map(" ".join), st.none())


@pytest.mark.parametrize("strategy", ["structure", "semantic", "fixed"])
@given(st.lists(BLOCKS | st.just(TABLE), max_size=5), st.sampled_from(["text", "json"]))
def test_chunks_fit_and_lose_no_word(strategy, blocks, tables):
    chunks = cut(blocks, 32, strategy=strategy, tables=tables)
    assert all(tokens <= 32 for tokens in estimate_tokens([chunk.text for chunk in chunks]))
    kept = " ".join(chunk.text for chunk in chunks)
    for word in ("Sales", "rose.", "1,000", "$1,200"):
        assert (word in kept) == any(word in block.text for block in blocks)
