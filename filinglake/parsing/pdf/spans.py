"""MuPDF's lines of styled spans as fragments of visible text."""

import re
from collections import defaultdict
from functools import lru_cache

from filinglake.parsing.layout.fragments import FIGURE_ENDINGS, SPACE_WIDTH, Fragment
from filinglake.parsing.layout.lines import SUPERSCRIPT_SIZE, as_footnote_mark
from filinglake.parsing.pdf.cells import Word, split_by_estimate, split_by_words
from filinglake.parsing.pdf.document import PdfPage, Span, is_unpainted
from filinglake.parsing.pdf.turns import turn_to_upright, turned
from filinglake.parsing.prose import SOFT_HYPHEN, ZERO_WIDTH

SMALLEST_SIZE = 1.5
"""In points. Smaller text is a spacer, or is there for search engines only."""
TABLE_FIGURES = 3
"""A page with this many lone figures has a table, and is worth asking for its word boxes."""
LABEL_SHARE = 0.25
"""Column headings start further across the page than this."""
CELL_CHARACTERS = 24
"""A longer line is no single cell of figures."""
UPRIGHT = 0.99
"""The cosine of a line's slope. A skewed scan stays above it."""
RAISED = 0.1
"""In ems. A superscript's baseline is at least this much higher."""

_ITALIC, _BOLD = 2, 16
_HEAVY_FONT = re.compile(r"bold|black|heavy|demi|medi", re.IGNORECASE)
_NEAR_WHITE = 0xF0F0F0
_UNPRINTED = re.compile(rf"[{ZERO_WIDTH}]|{SOFT_HYPHEN}(?!\s*$)")
_PLAIN = str.maketrans(dict.fromkeys("\u2010\u2011", "-") | dict.fromkeys(map(chr, range(32)), " "))


def read_fragments(page: PdfPage) -> dict[int, list[Fragment]]:
    """The visible text, by the clockwise turn of the page that sets it upright."""
    by_turn: dict[int, list[Fragment]] = defaultdict(list)
    upright = by_turn[0]
    # MuPDF runs cells together when they are less than a character apart.
    doubtful: list[tuple[Fragment, int, int, int]] = []
    maybe_headings: list[tuple[Fragment, int, int, int]] = []
    figures = 0
    labels_end = LABEL_SHARE * page.width
    for block_number, lines in enumerate(page.blocks):
        for line_number, line in enumerate(lines):
            spans = line["spans"]
            if len(spans) == 1 and spans[0]["text"].isspace():
                continue
            for span in spans:
                if (
                    span["color"] >= _NEAR_WHITE
                    or span["size"] < SMALLEST_SIZE
                    or is_unpainted(span)
                ):
                    spans = [span for span in spans if _is_visible(span, page)]
                    break
            turn = 0
            if line["dir"][0] < UPRIGHT:
                turn = turn_to_upright(line["dir"])
                spans = [_turned_span(span, turn, page) for span in spans]
            fragment = _whole_line(spans, page) if spans else None
            if fragment is None:
                continue
            text = fragment.text
            run = text.strip()
            numeric = run[-1] in FIGURE_ENDINGS
            figures += numeric and len(run) < CELL_CHARACTERS
            if (
                "  " in text
                or ".." in run
                or ". . " in run
                or (numeric and (" " in run or "$" in run[2:]))
                or (text[0] == " " and len(run) < CELL_CHARACTERS)
            ):
                doubtful.append((fragment, turn, block_number, line_number))
                continue
            if text[-1] == " ":
                fragment.right -= SPACE_WIDTH * fragment.size
            if text[0] == " ":
                fragment.left += SPACE_WIDTH * fragment.size
            fragment.text = run
            if fragment.left > labels_end and " " in run and not run[0].islower():
                maybe_headings.append((fragment, turn, block_number, line_number))
            else:
                (by_turn[turn] if turn else upright).append(fragment)
    measure = figures >= TABLE_FIGURES
    for fragment, turn, *place in doubtful:
        pieces = measure and split_by_words(fragment, _words(page, turn, *place))
        by_turn[turn] += pieces or split_by_estimate(fragment)
    for fragment, turn, *place in maybe_headings:
        pieces = measure and split_by_words(fragment, _words(page, turn, *place))
        by_turn[turn] += pieces or (fragment,)
    return {turn: fragments for turn, fragments in by_turn.items() if fragments}


def _words(page: PdfPage, turn: int, block: int, line: int) -> list[Word]:
    words = page.words_of(block, line)
    if turn:
        return [(*turned(word[:4], turn, page.width, page.height), word[4]) for word in words]
    return words


def _is_visible(span: Span, page: PdfPage) -> bool:
    """White text shows on a dark ground. Unpainted text stands for a picture of itself, if any."""
    text = span["text"].strip()
    if span["size"] < SMALLEST_SIZE:
        return False
    if not text:
        return True
    left, top, right, bottom = span["bbox"]
    # Some fonts state no height.
    box = (left, min(top, bottom - span["size"]), right, bottom)
    if is_unpainted(span):
        # Chromium draws a bold tick box as a shape, under an unpainted character.
        is_symbol = len(text) == 1 and not text.isalnum()
        return is_symbol or (not page.has_painted_text(box) and page.has_ink(box))
    return span["color"] & _NEAR_WHITE != _NEAR_WHITE or page.has_ink(box)


def _turned_span(span: Span, turn: int, page: PdfPage) -> Span:
    x, y = span["origin"]
    origin = turned((x, y, x, y), turn, page.width, page.height)
    return span | {"origin": origin, "bbox": turned(span["bbox"], turn, page.width, page.height)}


def _whole_line(spans: list[Span], page: PdfPage) -> Fragment | None:
    """One fragment, with the spaces around it."""
    main = spans[0]
    if len(spans) == 1:
        text, flags = main["text"], main["flags"]
        left, _, right, _ = main["bbox"]
    else:
        inked = [number for number, span in enumerate(spans) if not span["text"].isspace()]
        if not inked:
            return None
        main = spans[inked[0]]
        spans = spans[inked[0] : inked[-1] + 1]
        text, flags = main["text"], main["flags"]
        left, right = main["bbox"][0], spans[-1]["bbox"][2]
        if len(spans) > 1:
            main = max(spans, key=_weight)
            text, flags = _join_spans(spans, main), main["flags"]
            for span in spans:
                if flags & ~span["flags"] & (_BOLD | _ITALIC) and any(
                    map(str.isalpha, span["text"])
                ):
                    flags &= span["flags"]
    if not text.isprintable() or "\u2011" in text or "\u2010" in text:
        text = " ".join(re.split(r"\s", _UNPRINTED.sub("", text).translate(_PLAIN)))
    if not text or text.isspace():
        return None
    bold, italic = flags & _BOLD > 0, flags & _ITALIC > 0
    if not bold and _is_heavy(main["font"]) and main["font"] != page.body_font:
        bold = _is_heavy(spans[0]["font"]) and _is_heavy(spans[-1]["font"])
    return Fragment(text, left, right, main["origin"][1], main["size"], bold, italic)


@lru_cache(maxsize=1024)
def _is_heavy(font: str) -> bool:
    """Some fonts state their weight in their name alone."""
    return _HEAVY_FONT.search(font) is not None


def _weight(span: Span) -> float:
    """A line takes the style of its longest span, unless that is a superscript."""
    return span["size"] ** 4 * len(span["text"].strip())


def _join_spans(spans: list[Span], main: Span) -> str:
    pieces: list[str] = []
    small = SUPERSCRIPT_SIZE * main["size"]
    raised = main["origin"][1] - RAISED * main["size"]
    for span in spans:
        piece = span["text"]
        superscript = span["size"] < small and span["origin"][1] < raised
        if superscript and (mark := as_footnote_mark(piece.strip())):
            lead = " " if pieces and not pieces[-1].endswith(" ") else ""
            piece = lead + mark + (" " if piece[-1] == " " or not pieces else "")
        pieces.append(piece)
    return "".join(pieces)
