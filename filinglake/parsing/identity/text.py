"""A document's blocks as plain lines, made only for the pages that are asked for."""

from functools import cached_property

from filinglake.parsing.blocks import BlockPage, texts_of


class PlainText:
    def __init__(self, pages: list[BlockPage]) -> None:
        self._pages = pages

    def __len__(self) -> int:
        return len(self._pages)

    def lines(self, start: int, stop: int) -> list[str]:
        """Each paragraph and each cell of these pages."""
        return [each.text for page in self._pages[start:stop] for each in texts_of(page.blocks)]

    def pages(self, start: int, stop: int) -> str:
        return " ".join(self.lines(start, stop))

    def starting_at(self, page: int) -> "PlainText":
        return PlainText(self._pages[page:])

    @cached_property
    def lower(self) -> str:
        return self.whole.lower()

    @cached_property
    def whole(self) -> str:
        return self.pages(0, len(self))
