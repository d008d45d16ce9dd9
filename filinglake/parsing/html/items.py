"""What the content of an element comes to, before it is cut into pages."""

from dataclasses import dataclass
from enum import Enum, auto

from filinglake.parsing.blocks import Block, TextBlock


class Mark(Enum):
    PAGE_BREAK = auto()
    PAGE_COMMENT = auto()
    """A comment or tag by which the authoring tool notes a new page."""
    RULE = auto()
    """A horizontal line, which older filings draw between pages."""
    PICTURE = auto()


@dataclass(slots=True)
class Placed:
    """A line at coordinates, in points, within the element that `container` identifies."""

    line: TextBlock
    left: float
    top: float
    container: int


Item = Block | Mark | Placed


@dataclass(slots=True)
class Content:
    items: list[Item]
    indent: float = 0.0
    """Of the first text, in points."""
    concept: str | None = None
    """The inline XBRL concept of the first tagged number."""
    raised: bool = False
    """All the text is superscript."""
