"""MuPDF's lines of styled spans as fragments."""

from itertools import accumulate
from typing import Any

from filinglake.parsing.layout.fragments import FIGURE_ENDINGS, Fragment, cell_ranges
from filinglake.parsing.layout.lines import SUPERSCRIPT_SIZE, as_footnote_mark

TextLine = dict[str, Any]
"""A line of PyMuPDF's `dict` output."""
Span = dict[str, Any]

_ITALIC, _MONOSPACED, _BOLD = 2, 8, 16
_NARROW = dict.fromkeys(" .,:;'iljtfI", 0.26) | dict.fromkeys("()-r", 0.33)
_WIDTHS = _NARROW | dict.fromkeys("%—…MWm", 0.9)
"""In ems, near enough in every proportional font. Other characters are half an em wide."""


def add_fragments(line: TextLine, fragments: list[Fragment]) -> None:
    spans = line["spans"]
    main = spans[0]
    if len(spans) == 1:
        text = main["text"]
        if text.isspace():
            return
        flags = main["flags"]
        left, _, right, _ = main["bbox"]
    else:
        spans = [span for span in spans if not span["text"].isspace()]
        if not spans:
            return
        main = max(spans, key=_length)
        flags = main["flags"]
        for span in spans:
            if flags & ~span["flags"] & (_BOLD | _ITALIC) and any(map(str.isalpha, span["text"])):
                flags &= span["flags"] | _MONOSPACED
        text = _join_spans(line["spans"], main)
        left, _, right, _ = line["bbox"]
    baseline, size = main["origin"][1], main["size"]
    bold, italic = flags & _BOLD > 0, flags & _ITALIC > 0
    run = text.strip()
    if not run or size <= 0:
        return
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


def _length(span: Span) -> float:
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
