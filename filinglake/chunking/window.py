"""Packing pieces of text into passages that fit a window of tokens."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

TokenCounter = Callable[[Sequence[str]], list[int]]

# Counting tokens costs more than all the rest of chunking. So passages are packed by these
# slightly low figures for characters per token, counted once, and halved if they overflow.
PROSE_CHARACTERS = 4.4
TABLE_CHARACTERS = 2.8

_WORD_PIECE = re.compile(r"[^\W\d\u2e80-\ud7ff]{1,12}|\d{1,3}|\S")


def estimate_tokens(texts: Sequence[str]) -> list[int]:
    """Stands in for a tokenizer in a lake without an encoder."""
    return [len(_WORD_PIECE.findall(text)) for text in texts]


@dataclass(frozen=True, slots=True)
class Passage:
    kind: str
    section: str | None
    pieces: tuple[str, ...]
    """Sentences or table rows, each with the white space that follows it."""
    prefix: str = ""
    """Repeated in each part, if the passage has to be halved."""

    @property
    def text(self) -> str:
        return (self.prefix + "".join(self.pieces)).strip()


def pack(pieces: Iterable[str], characters: int) -> Iterator[tuple[str, ...]]:
    """Runs of whole pieces. Only a piece that is too long by itself exceeds `characters`."""
    run: list[str] = []
    length = 0
    for piece in pieces:
        if run and length + len(piece) > characters:
            yield tuple(run)
            run, length = [], 0
        run.append(piece)
        length += len(piece)
    if run:
        yield tuple(run)


def fit(passages: list[Passage], count: TokenCounter, limit: int) -> list[tuple[Passage, int]]:
    """The passages with their token counts, those past the limit cut until they fit."""
    fitted = []
    for passage, tokens in zip(passages, count([p.text for p in passages]), strict=True):
        if tokens > limit:
            fitted += fit(_cut(passage, tokens // limit + 1), count, limit)
        elif passage.text:
            fitted.append((passage, tokens))
    return fitted


def _cut(passage: Passage, parts: int) -> list[Passage]:
    pieces = passage.pieces
    if len(pieces) == 1:
        # One sentence or row is cut between words, and one word between letters.
        pieces = tuple(re.findall(r"\S+\s*", pieces[0]))
        pieces = pieces if len(pieces) > 1 else tuple(passage.pieces[0].strip())
    if len(pieces) <= 1 or (
        len(passage.pieces) == 1 and len(passage.prefix) > len(passage.text) / 2
    ):
        # It is the prefix that leaves no room.
        alone = [(passage.prefix,), passage.pieces] if passage.prefix else []
        return [replace(passage, pieces=part, prefix="") for part in alone]
    size = -(-len(pieces) // parts)
    return [
        replace(passage, pieces=pieces[start : start + size])
        for start in range(0, len(pieces), size)
    ]
