"""Pieces of positioned text, and how to tell a figure from words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from filinglake.parsing.blocks import Box
from filinglake.parsing.figures import CURRENCIES, CURRENCY_SYMBOLS, POINTS

ASCENT = 0.85
"""The share of the font size that stands above the baseline."""
SPACE_WIDTH = 0.26
_WIDTHS = (
    dict.fromkeys(" .,:;'’iljtfI", SPACE_WIDTH)
    | dict.fromkeys("()-r", 0.33)
    | dict.fromkeys("%—…MWm", 0.9)
    | dict.fromkeys("ABCDEGHKNOQRTUVXYw", 0.68)
)
"""In ems, near enough in every proportional font. Other characters are half an em wide."""

OPENERS = frozenset([*(sign for sign in CURRENCIES if sign[-1] in CURRENCY_SYMBOLS), "($", "$("])
"""Signs that may stand apart, before their number."""
_POINTS = "|".join(sorted(POINTS))
_MARKS = r"(?:\s?(?:\([a-z0-9]{1,2}\)|\([a-z](?:,\s?[a-z])+\)|[a-z]/|[*†‡]),?){0,4}"
_NUMBER = (
    rf"[(+−–-]?\s?(?:[A-Z]{{0,2}}[{CURRENCY_SYMBOLS}]\s*)?[(+−–-]?\s*"
    r"(?:\d[\d,]*(?<!,)(?:\.\d+)?|\.\d+|[—–―−-]{1,3})"
    rf"\s?%?\s?\)?\s?(?:%|x|{_POINTS})?"
)
_LONGEST_FIGURE = 36
# A bullet, sign or footnote mark is about this short, and its style is not that of the words.
_SIGN_CHARACTERS = 4
_FIGURE = re.compile(
    rf"{_NUMBER}{_MARKS}|(?:[Nn]/[AaMm]|N[AM]|nm|[Nn]\.[AaMm]\.){_MARKS}|\*{{1,3}}"
)
FIGURE_ENDINGS = frozenset(f"0123456789)%{CURRENCY_SYMBOLS}—–-")
"""The last characters of a run that may hold several cells a single space apart."""

_RANGE = re.compile(r"\$?[\d.,]+%? [–-] \$?[\d.,]+%?|(?:19|20)\d\d [–-]\d+")
_WIDE_GAP = r"\s{2,}"
_LEADER = r"(?:\s?\.){3,}\s*|\s?…[….]+\s*"
_SEPARATOR = re.compile(f"{_LEADER}|{_WIDE_GAP}")
_INNER_BORDER = re.compile(rf" |[\d)][{CURRENCY_SYMBOLS}]")
_TOKEN = re.compile(rf"[{CURRENCY_SYMBOLS}]|[^\s{CURRENCY_SYMBOLS}]+")
_FIGURE_TOKEN = re.compile(
    rf"[{CURRENCY_SYMBOLS}%(]|\)%?|\(?-?\.?\d[\d,.]*(?<![,.])%?\)?%?|[—–-]{{1,3}}%?"
)


@dataclass(slots=True)
class Fragment:
    """Text on one baseline with no wide gap in it. Lengths are in points, from the top left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    italic: bool = False
    figure: bool = False
    """Set where the fragment's line is assembled."""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def misalignment(self, other: "Fragment") -> float:
        """How near the two come to sharing their left edge, their middle or their right edge."""
        offsets = (self.left - other.left, self.middle - other.middle, self.right - other.right)
        return min(map(abs, offsets))

    def absorb(self, following: "Fragment", separator: str = " ") -> None:
        """Append the next fragment on the line. Emphasis stays only if all the words have it."""
        if len(self.text) < _SIGN_CHARACTERS and not self.text.isalpha():
            self.bold, self.italic = following.bold, following.italic
            self.size, self.baseline = following.size, following.baseline
        elif len(following.text) > _SIGN_CHARACTERS or following.text.isalpha():
            self.bold &= following.bold
            self.italic &= following.italic
        self.text += separator + following.text
        self.right = max(self.right, following.right)


def is_figure(text: str) -> bool:
    """Whether the text is what a table prints in a column of numbers.

    It goes by looks: unlike `parse_figure`, it takes "N/A" and "12)", but not "3." or "5 years".
    """
    return len(text) <= _LONGEST_FIGURE and _FIGURE.fullmatch(text) is not None


def cell_ranges(run: str) -> Iterator[tuple[int, int]]:
    """Where a stripped run of characters divides: at wide gaps, leaders and between figures."""
    start = 0
    for separator in _SEPARATOR.finditer(run):
        end, following = separator.span()
        if run[following - 1] == "." and run[following : following + 1].isdigit():
            # A leader may run right up to a number, so only a detached dot is a decimal point.
            following -= run[following - 2] == " " and run[following - 3] == "."
        if end > start:
            yield from _figure_ranges(run, start, end)
        start = following
    if start < len(run):
        yield from _figure_ranges(run, start, len(run))


def _figure_ranges(run: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if run[end - 1] in FIGURE_ENDINGS and _INNER_BORDER.search(run, start + 1, end):
        if all(_FIGURE_TOKEN.fullmatch(token[0]) for token in _TOKEN.finditer(run, start, end)):
            if not is_figure(run[start:end]) and not _RANGE.fullmatch(run, start, end):
                yield from (token.span() for token in _TOKEN.finditer(run, start, end))
                return
        elif run[end - 1] in CURRENCY_SYMBOLS and run[end - 2] == " ":
            yield from ((start, end - 2), (end - 1, end))
            return
    yield start, end


def character_offsets(text: str) -> list[float]:
    """About where each character starts and the last one ends, in ems from the first."""
    return [0.0, *accumulate([_WIDTHS.get(character, 0.5) for character in text])]


def character_edges(fragment: Fragment) -> list[float]:
    """The same in points, fitted to the fragment's own edges."""
    offsets = character_offsets(fragment.text)
    scale = (fragment.right - fragment.left) / offsets[-1]
    return [fragment.left + scale * offset for offset in offsets]


def bounds(fragments: Sequence[Fragment]) -> Box:
    """The box around fragments that are in reading order."""
    first, last = fragments[0], fragments[-1]
    # This runs for every cell, and a loop is quicker than `min` and `max`.
    left, right = first.left, first.right
    for fragment in fragments:
        if fragment.left < left:
            left = fragment.left
        if fragment.right > right:
            right = fragment.right
    top = first.baseline - ASCENT * first.size
    return left, top, right, last.baseline + (1 - ASCENT) * last.size
