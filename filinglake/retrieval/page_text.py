"""A stored page as search terms, in the shapes that ranking compares. Each is made when needed."""

import re
from functools import cached_property, lru_cache

from filinglake.index.interface import IndexedChunk, IndexedPage
from filinglake.index.terms import joined_terms

_ROW_LABEL = re.compile(r"^\|([^|\n]+)\|[^\n\d]*\d", re.MULTILINE)
_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\((?:\w|notes? [^)]*)\)", re.IGNORECASE)


def spaced(text: str) -> str:
    """Its terms with a space on either side, so that `in` finds whole terms and phrases."""
    return f" {joined_terms(text)} "


@lru_cache(maxsize=20_000)
def spaced_label(label: str) -> str:
    """For titles and row labels, which recur from page to page and from year to year."""
    return spaced(_FOOTNOTE_MARK.sub("", label))


class PageText:
    def __init__(self, page: IndexedPage) -> None:
        self.page = page
        self._terms: dict[int, str] = {}

    def chunk(self, number: int | None) -> IndexedChunk | None:
        return next((chunk for chunk in self.page.chunks if chunk.number == number), None)

    def section(self, number: int | None) -> str | None:
        """One chunk's, or else the page's."""
        chunk = self.chunk(number)
        return (chunk and chunk.section) or self.page.section

    def passage(self, number: int | None) -> str:
        """One chunk's text; without a number, the whole page's."""
        chunk = self.chunk(number)
        return chunk.text if chunk else "\n".join(chunk.text for chunk in self.page.chunks)

    def terms(self, chunk: IndexedChunk) -> str:
        if chunk.number not in self._terms:
            self._terms[chunk.number] = spaced(chunk.text)
        return self._terms[chunk.number]

    @cached_property
    def whole(self) -> str:
        return "".join(map(self.terms, self.page.chunks))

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
            elif "#" in chunk.text:
                titles += _HEADING.findall(chunk.text)
        return [spaced_label(title) for title in dict.fromkeys(titles) if title]

    @cached_property
    def rows(self) -> dict[int, list[str]]:
        """The labels of the table rows that hold figures, by chunk."""
        return {
            chunk.number: list(map(spaced_label, _ROW_LABEL.findall(chunk.text)))
            for chunk in self.page.chunks
            if chunk.kind == "table"
        }
