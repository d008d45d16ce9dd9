"""A PDF as pages of blocks."""

from functools import partial

from filinglake.parsing.blocks import Block, BlockDocument, BlockPage, Box
from filinglake.parsing.layout.fragments import Fragment
from filinglake.parsing.layout.lines import join_phrases
from filinglake.parsing.layout.page import read_blocks
from filinglake.parsing.layout.rules import Rules
from filinglake.parsing.pdf import ocr
from filinglake.parsing.pdf.document import PdfPage, open_pages
from filinglake.parsing.pdf.spans import read_fragments
from filinglake.parsing.pdf.turns import turn_boxes, turned
from filinglake.settings.parsing import ParsingSettings

STAMP_CHARACTERS = 200
"""A scanned page may carry this much real text: a running header, a stamp, a page number."""
SCAN_SHARE = 0.25
"""Pictures that cover less of a page are logos and signatures."""
OUTLINE_CURVES = 1000
"""About two lines of text converted to outlines."""
_UNMAPPED = "\ufffd"


def read_pdf(data: bytes, settings: ParsingSettings) -> BlockDocument:
    """Raises UnreadableInputError if the file is empty, truncated, damaged or locked."""
    recognise = settings.ocr and ocr.is_installed()
    with open_pages(data) as pages:
        return BlockDocument([_read_page(page, recognise) for page in pages])


def _read_page(page: PdfPage, recognise: bool) -> BlockPage:
    by_turn = read_fragments(page)
    text = "".join([fragment.text for fragments in by_turn.values() for fragment in fragments])
    if 2 * text.count(_UNMAPPED) > len(text):
        # The fonts don't say which characters they draw, so only the picture can be read.
        by_turn, text, scanned = {}, "", True
    else:
        scanned = _is_picture(page, len(text))
    if scanned and recognise and len(text) <= STAMP_CHARACTERS:
        words = ocr.recognise(page)
        if sum(len(word.text) + 1 for turn in words for word in words[turn]) > len(text):
            by_turn = words
    if scanned:
        by_turn = {turn: join_phrases(words) for turn, words in by_turn.items()}
    return BlockPage(_lay_out(by_turn, page), scanned)


def _is_picture(page: PdfPage, characters: int) -> bool:
    if characters > STAMP_CHARACTERS and page.paints_more_than(STAMP_CHARACTERS):
        return False
    return page.picture_share() > SCAN_SHARE or (
        not characters and page.count_curves() > OUTLINE_CURVES
    )


def _rules(page: PdfPage, turn: int) -> list[Box]:
    boxes = page.thin_shapes()
    if turn:
        boxes = (turned(box, turn, page.width, page.height) for box in boxes)
    return [box for box in boxes if box[2] - box[0] > box[3] - box[1]]


def _lay_out(by_turn: dict[int, list[Fragment]], page: PdfPage) -> list[Block]:
    """Text that runs another way than most, such as the label of a chart's axis, comes last."""
    blocks: list[Block] = []
    for turn in sorted(by_turn, key=lambda turn: -len(by_turn[turn])):
        laid_out = read_blocks(by_turn[turn], Rules(partial(_rules, page, turn)))
        if turn != page.rotation:
            size = (page.height, page.width) if turn % 180 else (page.width, page.height)
            turn_boxes(laid_out, page.rotation - turn, *size)
        blocks += laid_out
    return blocks
