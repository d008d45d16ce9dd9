"""The ways to cut a page that `chunking.strategy` and `chunking.tables` choose from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from filinglake.chunking.chunks import Chunk, PageBlock, chunk_page, sentences
from filinglake.chunking.gist import subject_words
from filinglake.chunking.table_forms import table_rows
from filinglake.chunking.window import (
    PROSE_CHARACTERS,
    TABLE_CHARACTERS,
    Passage,
    TokenCounter,
    fit,
    pack,
)
from filinglake.settings.building import ChunkingSettings

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

# Semantic chunks break at the least similar quarter of a passage's neighbouring sentences.
_BREAK_PERCENTILE = 25
_WORD = re.compile(r"\S+\s*")


def cut_page(
    blocks: Sequence[PageBlock],
    settings: ChunkingSettings,
    count: TokenCounter,
    limit: int,
    embed: Embed | None,
) -> list[Chunk]:
    if settings.strategy == "structure" and settings.tables == "markdown":
        return chunk_page(blocks, count, limit)
    if settings.strategy == "fixed":
        return _chunks(_fixed(blocks, settings, count, limit), count, limit)
    chunks = []
    for is_table, group in groupby(_with_headings(blocks), key=lambda pair: pair[1]):
        run = [block for block, _ in group]
        if is_table and settings.tables != "markdown":
            chunks += _chunks(_tables(run, settings, limit), count, limit)
        elif not is_table and settings.strategy == "semantic":
            chunks += _chunks(_semantic(run, count, limit, embed), count, limit)
        else:
            chunks += chunk_page(run, count, limit)
    return chunks


def _with_headings(blocks: Sequence[PageBlock]) -> list[tuple[PageBlock, bool]]:
    """Each block, and whether it is a table or heads one."""
    marked, is_table = [], False
    for block in reversed(blocks):
        is_table = is_table if block.kind == "heading" else block.kind == "table"
        marked.append((block, is_table))
    return marked[::-1]


def _chunks(passages: Iterator[Passage], count: TokenCounter, limit: int) -> list[Chunk]:
    return [
        Chunk(passage.kind, passage.section, passage.text, tokens, passage.text)
        for passage, tokens in fit(list(passages), count, limit)
    ]


def _lines(block: PageBlock, settings: ChunkingSettings) -> list[str]:
    if block.kind == "table" and settings.tables != "markdown":
        return table_rows(block.text, settings.tables)
    return [f"{block.text}\n"]


def _tables(run: list[PageBlock], settings: ChunkingSettings, limit: int) -> Iterator[Passage]:
    titles: list[str] = []
    for block in run:
        if block.kind == "heading":
            titles.append(block.text.lstrip("# "))
            continue
        prefix = "\n".join([*dict.fromkeys([*titles, *(block.caption or "").splitlines()]), ""])
        for rows in pack(_lines(block, settings), int(limit * TABLE_CHARACTERS) - len(prefix)):
            yield Passage("table", block.section, rows, prefix)
        titles = []


def _fixed(
    blocks: Sequence[PageBlock], settings: ChunkingSettings, count: TokenCounter, limit: int
) -> Iterator[Passage]:
    """Windows of whole words that overlap, blind to sentences, sections and tables."""
    words = [
        (word, block.section)
        for block in blocks
        for word in _WORD.findall("".join(_lines(block, settings)))
    ]
    ends = [0, *accumulate(count([word for word, _ in words]))]
    overlap = int(limit * settings.overlap)
    start = stop = 0
    while stop < len(words):
        stop = max(bisect_right(ends, ends[start] + limit) - 1, stop + 1)
        yield Passage("text", words[start][1], tuple(word for word, _ in words[start:stop]))
        start = max(bisect_left(ends, ends[stop] - overlap), start + 1)


def _semantic(
    run: list[PageBlock], count: TokenCounter, limit: int, embed: Embed | None
) -> Iterator[Passage]:
    """Sentences stay together until the subject changes, or the window is full."""
    for section, blocks in groupby(run, key=lambda block: block.section):
        pieces: list[str] = []
        headings = ""
        for block in blocks:
            if block.kind == "heading":
                headings += f"{block.text}\n"
            else:
                first, *others = sentences(f"{block.text}\n")
                pieces, headings = [*pieces, headings + first, *others], ""
        pieces += [headings] * bool(headings)
        likeness = _likeness(pieces, count, limit, embed)
        low = np.percentile(likeness, _BREAK_PERCENTILE) if likeness else 0
        usual = max(likeness, default=0)
        breaks = [at for at, alike in enumerate(likeness, 1) if alike <= low and alike < usual]
        for start, stop in pairwise([0, *breaks, len(pieces)]):
            for packed in pack(pieces[start:stop], int(limit * PROSE_CHARACTERS)):
                yield Passage("text", section, packed)


def _likeness(
    pieces: list[str], count: TokenCounter, limit: int, embed: Embed | None
) -> list[float]:
    """The cosine of each sentence to the next: of their vectors, or else of their words."""
    if embed is None:
        words = [subject_words(piece.split()).keys() for piece in pieces]
        return [len(a & b) / max(len(a) * len(b), 1) ** 0.5 for a, b in pairwise(words)]
    openings = (fit([Passage("text", None, (piece,))], count, limit)[:1] for piece in pieces)
    vectors = embed([opening[0][0].text if opening else "" for opening in openings])
    return [float(a @ b) for a, b in pairwise(vectors)]
