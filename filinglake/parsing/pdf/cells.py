"""A line that may hold several cells, split into them."""

from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import Any

from filinglake.parsing.layout.fragments import Fragment, cell_ranges

Word = tuple[Any, ...]
"""Left, top, right, bottom and text, as PyMuPDF lists them."""

# Lengths are in ems.
SPACE_WIDTH = 0.26
CELL_GAP = 0.48
"""Wider than a space in any proportional font."""
EVEN_SPACING = 1.6
"""A gap parts cells only if this many times the line's narrowest, as stretched gaps are even."""

_WIDTHS = (
    dict.fromkeys(" .,:;'iljtfI", SPACE_WIDTH)
    | dict.fromkeys("()-r", 0.33)
    | dict.fromkeys("%—…MWm", 0.9)
)
"""Near enough in every proportional font. Other characters are half an em wide."""


def split_by_words(line: Fragment, words: list[Word]) -> list[Fragment] | None:
    """Exact. None if the words aren't the line's, which may have lost hidden text."""
    texts = line.text.split()
    if len(texts) != len(words):
        return None
    if len(texts) == 1 and ".." not in line.text:
        line.text, line.left, line.right = texts[0], words[0][0], words[0][2]
        return [line]
    gaps = [after[0] - before[2] for before, after in pairwise(words)]
    widest_space = CELL_GAP * line.size
    if len(gaps) > 1:
        widest_space = max(widest_space, min(EVEN_SPACING * min(gaps), 0.7 * line.size))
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
    offsets = [0.0, *accumulate([_WIDTHS.get(character, 0.5) for character in text])]
    scale = (line.right - line.left) / offsets[-1]
    offsets = offsets[text.index(run[0]) :]
    return [
        _piece(
            line, run[start:end], line.left + scale * offsets[start], line.left + scale * offsets[end]
        )
        for start, end in ranges
    ]


def _piece(line: Fragment, text: str, left: float, right: float) -> Fragment:
    return Fragment(text, left, right, line.baseline, line.size, line.bold, line.italic)
