"""MuPDF's lines of styled spans as fragments."""

import re
from collections import defaultdict
from itertools import accumulate

from filinglake.parsing.layout.fragments import FIGURE_ENDINGS, Fragment, cell_ranges
from filinglake.parsing.layout.lines import SUPERSCRIPT_SIZE, as_footnote_mark
from filinglake.parsing.pdf.document import PdfPage, Span, is_unpainted
from filinglake.parsing.pdf.turns import turn_to_upright, turned

SMALLEST_SIZE = 1.5
"""In points. Smaller text is a spacer, or is there for search engines only."""
_NEAR_WHITE = 0xF0F0F0
_UNPRINTED = re.compile(r"[\x00-\x1f\u200b-\u200f\u202a-\u202e\u2060\ufeff]|\xad(?!\s*$)")
_PLAIN_HYPHENS = str.maketrans("\u2010\u2011", "--")

_ITALIC, _MONOSPACED, _BOLD = 2, 8, 16
_NARROW = dict.fromkeys(" .,:;'iljtfI", 0.26) | dict.fromkeys("()-r", 0.33)
_WIDTHS = _NARROW | dict.fromkeys("%—…MWm", 0.9)
"""In ems, near enough in every proportional font. Other characters are half an em wide."""


def read_fragments(page: PdfPage) -> dict[int, list[Fragment]]:
    """The visible text, by the clockwise turn of the page that sets it upright."""
    by_turn: dict[int, list[Fragment]] = defaultdict(list)
    upright = by_turn[0]
    for line in page.lines:
        spans = line["spans"]
        if len(spans) == 1 and spans[0]["text"].isspace():
            continue
        for span in spans:
            if span["color"] >= _NEAR_WHITE or span["size"] < SMALLEST_SIZE or is_unpainted(span):
                spans = [span for span in spans if _is_visible(span, page)]
                break
        if not spans:
            continue
        if line["dir"][0] > 0.99:
            _add_line(spans, upright)
        else:
            turn = turn_to_upright(line["dir"])
            _add_line([_turned_span(span, turn, page) for span in spans], by_turn[turn])
    return {turn: fragments for turn, fragments in by_turn.items() if fragments}


def _is_visible(span: Span, page: PdfPage) -> bool:
    """White text shows on a dark ground. Unpainted text stands for a picture of itself, if any."""
    text = span["text"].strip()
    if not text:
        return True
    if span["size"] < SMALLEST_SIZE:
        return False
    if is_unpainted(span):
        # Chromium draws a bold tick box as a shape, under an unpainted character.
        is_symbol = len(text) == 1 and not text.isalnum()
        return is_symbol or (not page.has_painted_text(span["bbox"]) and page.has_ink(span["bbox"]))
    return span["color"] & _NEAR_WHITE != _NEAR_WHITE or page.has_ink(span["bbox"])


def _turned_span(span: Span, turn: int, page: PdfPage) -> Span:
    origin = turned((*span["origin"], *span["origin"]), turn, page.width, page.height)
    return span | {"origin": origin, "bbox": turned(span["bbox"], turn, page.width, page.height)}


def _add_line(spans: list[Span], fragments: list[Fragment]) -> None:
    main = spans[0]
    left, _, right, _ = main["bbox"]
    if len(spans) == 1:
        text, flags = main["text"], main["flags"]
    else:
        inked = [span for span in spans if not span["text"].isspace()]
        if not inked:
            return
        main = max(inked, key=_weight) if len(inked) > 1 else inked[0]
        flags = main["flags"]
        for span in inked:
            if flags & ~span["flags"] & (_BOLD | _ITALIC) and any(map(str.isalpha, span["text"])):
                flags &= span["flags"] | _MONOSPACED
        text = _join_spans(spans, main)
        right = spans[-1]["bbox"][2]
    if not text.isascii() and (not text.isprintable() or "\u2011" in text or "\u2010" in text):
        text = _UNPRINTED.sub("", text).translate(_PLAIN_HYPHENS)
    run = text.strip()
    if not run:
        return
    baseline, size = main["origin"][1], main["size"]
    bold, italic = flags & _BOLD > 0, flags & _ITALIC > 0
    if "  " in run or ".." in run or ". . " in run or (run[-1] in FIGURE_ENDINGS and " " in run):
        ranges = list(cell_ranges(run))
        if ranges != [(0, len(run))]:
            edges = _character_edges(text, left, right, flags)[text.index(run[0]) :]
            for start, end in ranges:
                piece = run[start:end]
                fragments.append(
                    Fragment(piece, edges[start], edges[end], baseline, size, bold, italic)
                )
            return
    if padding := len(text) - len(run):
        space = (right - left) / len(text) if flags & _MONOSPACED else 0.26 * size
        leading = text.index(run[0])
        left += leading * space
        right = max(left, right - (padding - leading) * space)
    fragments.append(Fragment(run, left, right, baseline, size, bold, italic))


def _weight(span: Span) -> float:
    """A line takes the style of its longest span, unless that is a superscript."""
    return span["size"] ** 4 * len(span["text"])


def _join_spans(spans: list[Span], main: Span) -> str:
    text = ""
    small, raised = SUPERSCRIPT_SIZE * main["size"], main["origin"][1] - 0.1 * main["size"]
    for span in spans:
        piece = span["text"]
        superscript = span["size"] < small and span["origin"][1] < raised
        if superscript and (mark := as_footnote_mark(piece.strip())):
            lead = " " if text[-1:].strip() else ""
            piece = lead + mark + (" " if piece[-1] == " " or not text else "")
        text += piece
    return text


def _character_edges(text: str, left: float, right: float, flags: int) -> list[float]:
    """Estimated, because asking MuPDF for each character's box triples the time a page takes."""
    widths = {} if flags & _MONOSPACED else _WIDTHS
    offsets = [0.0, *accumulate([widths.get(character, 0.5) for character in text])]
    scale = (right - left) / offsets[-1]
    return [left + offset * scale for offset in offsets]
