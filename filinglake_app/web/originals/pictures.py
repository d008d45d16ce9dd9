"""A PDF page as a picture, and where on it some of the lake's text stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from filinglake.parsing.blocks import Box
from filinglake_app.web.originals.words import Range, Words, align

# Sharp at 800 CSS pixels wide on a screen of double density.
_LONGER_SIDE_PIXELS = 2000
# If less of a block's text is found among the page's words, as on a scan, all its box is lit.
_LEAST_FOUND = 0.5
_SLACK_POINTS = 2
_HEADING_OVERHANG_POINTS = 12


class Region(NamedTuple):
    """A block of the page's text, and its box."""

    start: int
    end: int
    box: Box


@dataclass(frozen=True, slots=True)
class Picture:
    png: bytes
    size: tuple[float, float]
    """In points."""
    words: list[tuple[Box, str]]

    def boxes(self, text: str, regions: Sequence[Region], ranges: Sequence[Range]) -> Iterator[Box]:
        """One for each printed line of these ranges of the page's `text`."""
        ours = Words.of(text)
        wanted = {at for each in ranges for at in ours.within(*each)}
        for region in regions:
            block = ours.within(region.start, region.end)
            if wanted.isdisjoint(block):
                continue
            inside = [
                (box, piece)
                for box, word in self.words
                if _holds(region.box, box)
                for piece in Words.of(word).texts
            ]
            own = ours.texts[block.start : block.stop]
            # A table may be painted column by column, and a sideways page has no lines to sort by.
            places, order = max(
                (
                    (align(own, [piece for _, piece in order]), order)
                    for order in (inside, _by_line(inside))
                ),
                key=lambda tried: len(tried[0]),
            )
            if len(places) < _LEAST_FOUND * len(block):
                yield region.box
            else:
                found = (order[j][0] for i, j in sorted(places.items()) if block[i] in wanted)
                yield from _lines(list(found))


def table_box(cells: Sequence[Sequence[float] | None], before: Sequence[Box]) -> Box | None:
    """Only cells have boxes. The headings are below the last block, and the labels to the left."""
    if not (boxes := list(filter(None, cells))):
        return None
    _, tops, rights, bottoms = zip(*boxes, strict=True)
    top = max((box[3] for box in before if box[3] <= min(tops) and box[0] < max(rights)), default=0)
    return 0, top, max(rights) + _HEADING_OVERHANG_POINTS, max(bottoms)


def draw(data: bytes, page: int) -> Picture:
    # Imported here, so that only the child process that calls this loads PyMuPDF.
    from filinglake.parsing.pdf.document import draw_page

    return Picture(*draw_page(data, page, _LONGER_SIDE_PIXELS))


def _holds(outer: Box, box: Box) -> bool:
    across, down = (box[0] + box[2]) / 2, _middle(box)
    return (
        outer[0] - _SLACK_POINTS <= across <= outer[2] + _SLACK_POINTS
        and outer[1] - _SLACK_POINTS <= down <= outer[3] + _SLACK_POINTS
    )


def _middle(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _by_line(words: list[tuple[Box, str]]) -> list[tuple[Box, str]]:
    lines: list[list[tuple[Box, str]]] = []
    for word in sorted(words, key=lambda word: _middle(word[0])):
        if lines and _middle(word[0]) < lines[-1][0][0][3]:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [word for line in lines for word in sorted(line, key=lambda word: word[0][0])]


def _lines(boxes: list[Box]) -> list[Box]:
    lines: list[Box] = []
    for box in boxes:
        if lines and lines[-1][1] < _middle(box) < lines[-1][3]:
            left, top, right, bottom = zip(lines[-1], box, strict=True)
            lines[-1] = min(left), min(top), max(right), max(bottom)
        else:
            lines.append(box)
    return lines
