"""An open PDF. This is the only module that imports PyMuPDF, which is licensed under the AGPL."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from operator import itemgetter
from typing import Any

import pymupdf

from filinglake.errors import UnreadableInputError
from filinglake.parsing.blocks import Box

TextLine = dict[str, Any]
"""A line of PyMuPDF's `dict` output."""
Span = dict[str, Any]
"""A line's text in one style."""

INK_LEVEL = 230
"""Grey levels below this are not blank paper."""
THICKEST_RULE = 2.5
"""In points. Thicker bars are shading."""
INK_DOTS_PER_INCH = 54
"""Enough to tell whether the ground under a word is blank."""
MOST_PIXELS = 12_000_000
"""A letter page at 300 dots per inch has 8.4 million. Larger pages are drawn coarser."""
PAGES_PER_CACHE = 200
"""MuPDF would otherwise keep every font and image that it has decoded."""

# Ligatures are expanded and odd spaces become plain ones, unless a flag preserves them.
_TEXT_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
_PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
_PLACE = itemgetter(5, 6)
_FAILURES = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)
# MuPDF reports these and carries on with whatever came before the damage.
_LOST_CONTENT = re.compile(
    r"zlib error|read error; treating as end of file|premature end of data|too many syntax errors"
    r"|content stream is not a stream|cannot load object|cannot find page|non-page object"
)
_OBJECT_START = re.compile(rb"\d\s+obj\b")
_LINEARIZED_LENGTH = re.compile(rb"/Linearized\b[^>]{0,200}?/L\s+(\d+)")
_GET_AGAIN = "Download or export it again."


def is_unpainted(span: Span) -> bool:
    return not span["alpha"] or not span["char_flags"] & _PAINTED


def _is_inked(path: dict[str, Any]) -> bool:
    return bool(min(path.get("color") or path.get("fill") or (0,)) * 255 < INK_LEVEL)


class PdfPage:
    """Positions are in points on the page as stored, before its `rotation` is applied."""

    def __init__(self, page: pymupdf.Page) -> None:
        self._page = page
        self._grey: pymupdf.Pixmap | None = None
        self.rotation: int = page.rotation
        self._text = page.get_textpage(flags=_TEXT_FLAGS)
        content = self._text.extractDICT()
        self.width: float = content["width"]
        self.height: float = content["height"]
        self.blocks: list[list[TextLine]] = [block["lines"] for block in content["blocks"]]

    @cached_property
    def _words(self) -> list[tuple[Any, ...]]:
        return self._text.extractWORDS()

    def words_of(self, block: int, line: int) -> list[tuple[Any, ...]]:
        """The box and text of each word of a line. The first call on a page costs a third more."""
        start = bisect_left(self._words, (block, line), key=_PLACE)
        return self._words[start : bisect_right(self._words, (block, line), start, key=_PLACE)]

    def _spans(self) -> Iterator[Span]:
        return (span for lines in self.blocks for line in lines for span in line["spans"])

    @cached_property
    def painted(self) -> list[Span]:
        """The spans that put ink on the page, unlike the text that a scanner lays over it."""
        return [
            span for span in self._spans() if not is_unpainted(span) and not span["text"].isspace()
        ]

    @cached_property
    def body_font(self) -> str:
        characters: Counter[str] = Counter()
        for span in self._spans():
            characters[span["font"]] += len(span["text"])
        return max(characters, key=characters.__getitem__)

    def thin_shapes(self) -> Iterator[Box]:
        """The boxes of the lines that are drawn on the page, and of bars as thin as lines."""
        for path in self._page.get_cdrawings():
            left, top, right, bottom = box = path["rect"]
            if bottom - top <= THICKEST_RULE or right - left <= THICKEST_RULE:
                if _is_inked(path):
                    yield box
            elif len(items := path["items"]) > 1 and _is_inked(path):
                boxes = [item[1] for item in items if item[0] == "re"]
                if "s" in path["type"]:
                    boxes += [(*item[1], *item[2]) for item in items if item[0] == "l"]
                for x0, y0, x1, y1 in boxes:
                    if min(abs(x1 - x0), abs(y1 - y0)) <= THICKEST_RULE:
                        yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def paints_more_than(self, characters: int) -> bool:
        for span in self._spans():
            characters -= 0 if is_unpainted(span) else len(span["text"])
            if characters < 0:
                return True
        return False

    def has_painted_text(self, box: Box) -> bool:
        middle = (box[1] + box[3]) / 2
        return any(
            top < middle < bottom and left < box[2] - 1 and box[0] + 1 < right
            for left, top, right, bottom in (span["bbox"] for span in self.painted)
        )

    def has_ink(self, box: Box) -> bool:
        """Whether anything but blank paper shows in the box."""
        if self._grey is None:
            self._grey = self._draw(INK_DOTS_PER_INCH, turn=-self.rotation)
        grey = self._grey
        scale = grey.width / self.width
        left, top, right, bottom = (max(round(edge * scale), 0) for edge in box)
        # The middle half of the box is clear of the lines and rules above and below.
        inset = (bottom - top) // 4
        rows = range(top + inset, min(bottom - inset, grey.height))
        right = min(right, grey.width)
        samples, stride = grey.samples_mv, grey.stride
        return any(
            min(samples[row * stride + left : row * stride + right], default=255) < INK_LEVEL
            for row in rows
        )

    def picture_share(self) -> float:
        """The share of the page that images cover."""
        sheet = pymupdf.Rect(0, 0, self.width, self.height)
        boxes = (pymupdf.Rect(box) for kind, box in self._page.get_bboxlog() if "-im" in kind)
        return float(sum((box & sheet).get_area() for box in boxes) / max(sheet.get_area(), 1))

    def count_curves(self) -> int:
        """Text that was converted to outlines is thousands of curves."""
        paths = self._page.get_cdrawings()
        return sum(item[0] == "c" for path in paths for item in path.get("items", ()))

    def picture(self, dots_per_inch: int, turn: int) -> tuple[bytes, float]:
        """The stored page turned clockwise by `turn` degrees, as PGM, and its pixels per point."""
        grey = self._draw(dots_per_inch, turn - self.rotation)
        return grey.tobytes("pgm"), max(grey.width, grey.height) / max(self.width, self.height)

    def _draw(self, dots_per_inch: int, turn: int) -> pymupdf.Pixmap:
        scale = min(dots_per_inch / 72, (MOST_PIXELS / max(self.width * self.height, 1)) ** 0.5)
        matrix = pymupdf.Matrix(scale, scale).prerotate(turn)
        return self._page.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY)


@contextmanager
def open_pages(data: bytes) -> Iterator[Iterator[PdfPage]]:
    """The pages of a whole, readable PDF. MuPDF's failures inside the block get a clear message."""
    if not data.strip():
        raise UnreadableInputError(f"The PDF is empty. {_GET_AGAIN}")
    if _is_cut_off(data):
        raise UnreadableInputError(f"The PDF is truncated: its end is missing. {_GET_AGAIN}")
    # MuPDF would print these to standard output.
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
    try:
        document = pymupdf.open(stream=data, filetype="pdf")
    except _FAILURES as error:
        raise UnreadableInputError(f"The PDF is damaged ({error}). {_GET_AGAIN}") from error
    # Mending the height of each character's box is slow, and layout goes by baselines.
    skipped = pymupdf.TOOLS.unset_quad_corrections()
    pymupdf.TOOLS.unset_quad_corrections(True)
    try:
        if document.needs_pass:
            raise UnreadableInputError("The PDF is password-protected. Save a copy without one.")
        yield _pages(document)
    except pymupdf.mupdf.FzErrorBase as error:
        raise UnreadableInputError(f"The PDF is damaged ({error}). {_GET_AGAIN}") from error
    finally:
        document.close()
        pymupdf.TOOLS.unset_quad_corrections(skipped)
        pymupdf.TOOLS.store_shrink(100)
        pymupdf.TOOLS.mupdf_warnings(reset=True)


def draw_page(
    data: bytes, number: int, pixels: int
) -> tuple[bytes, tuple[float, float], list[tuple[Box, str]]]:
    """A page as a viewer shows it: a PNG `pixels` long, its size in points, and its words."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        with pymupdf.open(stream=data, filetype="pdf") as document:
            page = document.load_page(number - 1)
            width, height, turn = page.rect.width, page.rect.height, page.rotation_matrix
            scale = pixels / max(width, height, 1)
            picture = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).tobytes("png")
            words = page.get_text("words", flags=_TEXT_FLAGS)
            placed = [(tuple(pymupdf.Rect(word[:4]) * turn), word[4]) for word in words]
            return picture, (width, height), placed
    except _FAILURES as error:
        raise UnreadableInputError(f"The PDF is damaged on page {number} ({error}).") from error
    finally:
        pymupdf.TOOLS.store_shrink(100)
        pymupdf.TOOLS.mupdf_warnings(reset=True)


def _is_cut_off(data: bytes) -> bool:
    """MuPDF repairs such a file in silence, and the pages that it lost come out blank."""
    end = data.rfind(b"%%EOF")
    if end < 0 or _OBJECT_START.search(data, end):
        return b"%PDF" in data[:1024]
    stated = _LINEARIZED_LENGTH.search(data, 0, 1024)
    return stated is not None and len(data) < int(stated[1]) and data.count(b"%%EOF") == 1


def _pages(document: pymupdf.Document) -> Iterator[PdfPage]:
    number = 0
    try:
        count = document.page_count
        if not count:
            raise UnreadableInputError(f"The PDF has no pages. {_GET_AGAIN}")
        for number in range(count):
            pymupdf.TOOLS.mupdf_warnings(reset=True)
            page = PdfPage(document.load_page(number))
            if lost := _LOST_CONTENT.search(pymupdf.TOOLS.mupdf_warnings(reset=True)):
                raise ValueError(lost[0])
            yield page
            if number % PAGES_PER_CACHE == PAGES_PER_CACHE - 1:
                pymupdf.TOOLS.store_shrink(100)
    except _FAILURES as error:
        raise UnreadableInputError(
            f"The PDF is damaged on page {number + 1} ({error}). {_GET_AGAIN}"
        ) from error
