"""Runs of inline text, gathered into one block."""

import re
from functools import lru_cache
from typing import NamedTuple

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.prose import SOFT_HYPHEN, ZERO_WIDTH

_FOOTNOTE_MARK = re.compile(r"(?:\d{1,2}|[a-zA-Z])(?:, ?(?:\d{1,2}|[a-zA-Z]))*")
_UNPRINTED = re.compile(f"[{ZERO_WIDTH}{SOFT_HYPHEN}]")
_SPACE_POINTS = {"\xa0": 2.5, "\u2002": 5.0, "\u2003": 10.0, "\u2007": 5.0}

# A heading stays bold with a plain full stop or footnote mark after it.
_STYLED_SHARE = 0.85


class Font(NamedTuple):
    bold: bool = False
    italic: bool = False
    size: float | None = None
    level: int | None = None
    raised: bool = False
    invisible: bool = False


class Paragraph:
    """The text since the last block boundary."""

    __slots__ = ("bold", "font", "italic", "length", "line_ended", "longest", "parts", "raised")

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.font = Font()
        """That of the longest run."""
        self.length = self.longest = self.bold = self.italic = self.raised = 0
        self.line_ended = False

    def add(self, text: str, visible: str, font: Font) -> None:
        """Add a run; `visible` is its text without the white space around it."""
        length = len(visible)
        if font.raised:
            self.raised += length
            text = self._superscript(text, visible)
        self.parts.append(text)
        self.length += length
        if font.bold:
            self.bold += length
        if font.italic:
            self.italic += length
        if length > self.longest:
            self.longest = length
            self.font = font

    def take(self) -> TextBlock:
        """The block so far. The paragraph starts afresh."""
        most = self.length * _STYLED_SHARE
        block = TextBlock(
            " ".join("".join(self.parts).split()),
            self.bold >= most,
            self.italic >= most,
            self.font.size,
            self.font.level,
        )
        self.parts = []
        self.length = self.longest = self.bold = self.italic = self.raised = 0
        self.line_ended = False
        return block

    def _superscript(self, text: str, visible: str) -> str:
        """Set a footnote mark apart, or "1,234" with note 5 would read as 12,345."""
        if self.raised > len(visible) and self.parts[-1].endswith(("(", ",")):
            return text
        if _FOOTNOTE_MARK.fullmatch(visible):
            return f" ({visible}) " if text[-1].isspace() or not self.length else f" ({visible})"
        if visible[0] != "(":
            return text
        return f" {text}" if self.length or visible[-1] != ")" else f"{text} "


def without_zero_width(text: str) -> str:
    return _UNPRINTED.sub("", text)


def leading_space(text: str) -> float:
    """The width, in points, of the fixed spaces that indent a text."""
    return _width(text[: len(text) - len(text.lstrip())])


@lru_cache(maxsize=256)
def _width(spaces: str) -> float:
    return sum(spaces.count(space) * points for space, points in _SPACE_POINTS.items())
