"""A line that may hold several cells, split into them."""

from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import Any

from filinglake.parsing.layout.fragments import Fragment, cell_ranges, character_edges

Word = tuple[Any, ...]
"""Left, top, right, bottom and text, as PyMuPDF lists them."""

# Lengths are in ems.
CELL_GAP = 0.48
"""Wider than a space in any proportional font."""
STRETCHED_SPACE = 0.7
"""Justified prose stretches a space no further."""
EVEN_SPACING = 1.6
"""A gap parts cells only if this many times the line's narrowest, as stretched gaps are even."""


def split_by_words(line: Fragment, words: list[Word]) -> list[Fragment] | None:
    """Exact. None if the words aren't the line's, which may have lost hidden text."""
    texts = line.text.split()
    if len(texts) != len(words):
        return None
    if len(texts) == 1 and ".." not in line.text and "$" not in texts[0][1:]:
        line.text, line.left, line.right = texts[0], words[0][0], words[0][2]
        return [line]
    gaps = [after[0] - before[2] for before, after in pairwise(words)]
    widest_space = CELL_GAP * line.size
    if len(gaps) > 1:
        widest_space = max(widest_space, min(EVEN_SPACING * min(gaps), STRETCHED_SPACE * line.size))
    spaces = ["  " if gap > widest_space else " " for gap in gaps]
    parts = [text + space for text, space in zip(texts, [*spaces, ""], strict=True)]
    starts = [0, *accumulate(map(len, parts))]

    def edge(offset: int) -> float:
        number = min(bisect_right(starts, offset), len(texts)) - 1
        left, _, right = words[number][:3]
        return float(left + (right - left) * (offset - starts[number]) / len(texts[number]))

    run = "".join(parts)
    return [_piece(line, run[start:end], edge(start), edge(end)) for start, end in cell_ranges(run)]


def split_by_estimate(line: Fragment) -> list[Fragment]:
    text = line.text
    run = text.strip()
    ranges = list(cell_ranges(run))
    if ranges == [(0, len(text))]:
        return [line]
    edges = character_edges(line)[text.index(run[0]) :]
    return [_piece(line, run[start:end], edges[start], edges[end]) for start, end in ranges]


def _piece(line: Fragment, text: str, left: float, right: float) -> Fragment:
    return Fragment(text, left, right, line.baseline, line.size, line.bold, line.italic)
