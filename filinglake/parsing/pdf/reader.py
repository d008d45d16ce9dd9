"""A PDF as pages of blocks."""

import pymupdf

from filinglake.errors import UnreadableInputError
from filinglake.parsing.blocks import BlockDocument, BlockPage
from filinglake.parsing.layout.fragments import Fragment
from filinglake.parsing.layout.page import read_blocks
from filinglake.parsing.pdf.spans import add_fragments
from filinglake.settings.parsing import ParsingSettings


def read_pdf(data: bytes, settings: ParsingSettings) -> BlockDocument:
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        document = pymupdf.open(stream=data, filetype="pdf")
    except RuntimeError as error:
        raise UnreadableInputError(f"The PDF is damaged ({error}). Download it again.") from error
    pages = []
    with document:
        for page in document:
            fragments: list[Fragment] = []
            for block in page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP).extractDICT()[
                "blocks"
            ]:
                for line in block["lines"]:
                    add_fragments(line, fragments)
            pages.append(BlockPage(read_blocks(fragments)))
    return BlockDocument(pages)
