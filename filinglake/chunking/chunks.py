"""A page's chunks: they follow sentences and sections, and never leave the page."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from filinglake.chunking.table_text import labels, table_passages
from filinglake.chunking.window import PROSE_CHARACTERS, Passage, TokenCounter, fit, pack

# Raise this when a change here, in the cards or in the gist gives other text.
CHUNKER_VERSION = 2

_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\b(?:Co|No|Mr|Ms|Dr|vs))(?<!\b(?:Inc|Ltd|Mrs))(?<!\bCorp)
        [.!?]["”’)]?\ +(?=["“(]?[A-Z])
      | [。！？]""",
    re.VERBOSE,
)


class PageBlock(NamedTuple):
    kind: str
    text: str
    section: str | None
    caption: str | None = None
    """A table's title and scale."""


class Chunk(NamedTuple):
    kind: str
    section: str | None
    text: str
    tokens: int
    encoder_text: str


def sentences(text: str) -> Iterator[str]:
    """Pieces that join back into the text."""
    start = 0
    for end in _SENTENCE_END.finditer(text):
        yield text[start : end.end()]
        start = end.end()
    if start < len(text):
        yield text[start:]


def chunk_page(blocks: Sequence[PageBlock], count: TokenCounter, limit: int) -> list[Chunk]:
    passages = list(_passages(blocks, limit))
    return [
        Chunk(
            passage.kind,
            passage.section,
            passage.text,
            tokens,
            encoder_text(passage.kind, passage.text),
        )
        for passage, tokens in fit(passages, count, limit)
    ]


def _passages(blocks: Sequence[PageBlock], limit: int) -> Iterator[Passage]:
    for run in _runs(blocks):
        last = run[-1]
        if last.kind == "table":
            titles = (block.text.lstrip("# ") for block in run[:-1])
            caption = last.caption or ""
            caption = "\n".join([*(title for title in titles if title not in caption), caption])
            yield from table_passages(last.text, caption.strip(), last.section, limit)
        else:
            pieces = (piece for block in run for piece in sentences(f"{block.text}\n"))
            for packed in pack(pieces, int(limit * PROSE_CHARACTERS)):
                yield Passage("text", last.section, packed)


def _runs(blocks: Sequence[PageBlock]) -> Iterator[list[PageBlock]]:
    """Headings with what they head: the paragraphs of one section, or one table."""
    run: list[PageBlock] = []
    for block in blocks:
        last = run[-1] if run else None
        if last and last.kind != "heading":
            same_prose = last.kind == block.kind == "text" and last.section == block.section
            if not same_prose:
                yield run
                run = []
        run.append(block)
    if run:
        yield run


def encoder_text(kind: str, text: str) -> str:
    """Figures cost many tokens and mean little to an encoder; keyword search still finds them."""
    return " ".join(labels(text.split("\n"))) if kind == "table" else text
