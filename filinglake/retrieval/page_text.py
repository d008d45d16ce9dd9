"""A stored page as search terms, in the shapes that ranking compares."""

import re
from functools import cached_property

from filinglake.index.interface import IndexedChunk, IndexedPage
from filinglake.index.terms import joined_terms

_ROW_LABEL = re.compile(r"^\|([^|\n]*[^\W\d][^|\n]*)\|[^\n]*\d", re.MULTILINE)
_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\((?:\w|notes? [^)]*)\)", re.IGNORECASE)


def spaced(text: str) -> str:
    """Its terms with a space on either side, so that `in` finds whole terms and phrases."""
    return f" {joined_terms(text)} "


class PageText:
    def __init__(self, page: IndexedPage) -> None:
        self.page = page

    def chunk(self, number: int | None) -> IndexedChunk | None:
        return next((chunk for chunk in self.page.chunks if chunk.number == number), None)

    def passage(self, number: int | None) -> str:
        """One chunk's text; without a number, the whole page's."""
        chunk = self.chunk(number)
        return chunk.text if chunk else "\n".join(chunk.text for chunk in self.page.chunks)

    @cached_property
    def chunks(self) -> list[str]:
        return [spaced(chunk.text) for chunk in self.page.chunks]

    @cached_property
    def whole(self) -> str:
        return "".join(self.chunks)

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.whole.split())

    @cached_property
    def headings(self) -> list[str]:
        """Each heading on the page or above it, and each table's title."""
        titles = (self.page.section or "").split(" > ")
        for chunk in self.page.chunks:
            titles += (chunk.section or "").split(" > ")
            if chunk.kind == "table":
                titles += chunk.text.partition("|")[0].splitlines()
            else:
                titles += _HEADING.findall(chunk.text)
        return [spaced(title) for title in dict.fromkeys(titles) if title]

    @cached_property
    def rows(self) -> list[list[str]]:
        """For each chunk, the labels of its table rows that hold figures."""
        return [
            [spaced(_FOOTNOTE_MARK.sub("", label)) for label in _ROW_LABEL.findall(chunk.text)]
            for chunk in self.page.chunks
        ]
