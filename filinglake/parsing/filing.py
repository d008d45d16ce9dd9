"""From the bytes of one file to its filing data, pages and tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from filinglake.errors import SkippedInputError, UnreadableInputError
from filinglake.parsing import formats
from filinglake.parsing.blocks import BlockDocument, BlockPage, TextBlock
from filinglake.parsing.identity.cover import find_cover
from filinglake.parsing.identity.file_name import read_file_name
from filinglake.parsing.identity.overrides import apply_overrides
from filinglake.parsing.identity.reading import read_filing_data
from filinglake.parsing.identity.text import PlainText
from filinglake.parsing.model import Document, FilingData, ParsedFiling
from filinglake.parsing.structure.margins import strip_margins
from filinglake.parsing.structure.pages import build_pages
from filinglake.parsing.submission.header import Header, is_notice, is_submission, read_header
from filinglake.parsing.submission.members import Member, split_submission
from filinglake.parsing.tables.reading import read_tables
from filinglake.settings.parsing import ParsingSettings

_POWER_OF_ATTORNEY = "EX-24"
_TEXT_OF_A_PDF = "TEXT-EXTRACT"


@dataclass(slots=True)
class _Source:
    name: str
    type: str | None
    format: formats.Format
    blocks: BlockDocument


def parse_filing(
    data: bytes, name: str, settings: ParsingSettings, overrides: Mapping[str, Any] | None = None
) -> ParsedFiling:
    """Parses one unpacked file. `name` is what people call it.

    Raises UnreadableInputError if it is empty, damaged or in no filing format, and
    SkippedInputError if it is sound but has no pages to index.
    """
    if len(data) > settings.max_file_mb * 2**20:
        raise UnreadableInputError(
            f"It is larger than {settings.max_file_mb} MB. Raise parsing.max_file_mb."
        )
    unread: list[str] = []
    if formats.is_passage(data):
        filing, sources = _read_passage(data, name)
    else:
        if is_submission(data):
            header, sources, unread = _read_submission(data, name, settings)
        else:
            header, sources = Header(), [_read_file(data, name, settings)]
        filing = read_filing_data(header, [(each.type, each.blocks) for each in sources], name)
    filing = apply_overrides(filing, overrides or {})
    documents: list[Document] = []
    while sources:
        # Taking each source off the list frees its blocks once it is laid out.
        documents.append(_lay_out(sources.pop(0), len(documents) + 1, filing))
    return ParsedFiling(filing, documents, unread)


def _read_file(data: bytes, name: str, settings: ParsingSettings) -> _Source:
    format_, text = formats.detect_format(data, name)
    if format_ == "html":
        formats.check_whole_page(text)
    blocks = _read_blocks(format_, data, text, settings)
    if not _has_content(blocks):
        raise UnreadableInputError("It holds no text. Download or export it again.")
    return _Source(name, None, format_, blocks)


def _read_submission(
    data: bytes, name: str, settings: ParsingSettings
) -> tuple[Header, list[_Source], list[str]]:
    """The header, the documents, and what is wrong with each exhibit that cannot be read."""
    if is_notice(data):
        raise SkippedInputError("It is EDGAR's notice of a correction, not a filing.")
    head, members = split_submission(data)
    header = read_header(formats.plain(head.decode(errors="replace")))
    sources: list[_Source] = []
    unread: list[str] = []
    for member in members:
        if member.by_product or (sources and member.type == _TEXT_OF_A_PDF):
            continue
        # A document saved alone keeps its envelope, but people know it by the file's name.
        is_the_file = not sources and not (member.filename and head.strip())
        own_name = member.filename or member.type or name
        try:
            source = _read_member(member, name if is_the_file else own_name, settings)
        except SkippedInputError:
            continue
        except UnreadableInputError as error:
            unread.append(f"Document {member.position} ({own_name}): {error}")
            if member.position == 1:
                break
            continue
        if source:
            sources.append(source)
    if unread and not sources:
        raise UnreadableInputError(unread[0])
    if all((source.type or "").startswith(_POWER_OF_ATTORNEY) for source in sources):
        form = f"form {header.form}" if header.form else "submission"
        raise SkippedInputError(f"This {form} holds only XML data or pictures, with no pages.")
    return header, sources, unread


def _read_member(member: Member, name: str, settings: ParsingSettings) -> _Source | None:
    content = member.content()
    if not content.strip():
        return None
    format_, text = formats.detect_format(content, member.filename or "")
    # EDGAR takes no Markdown, so what looks like it is a rule or a footnote mark.
    format_ = "text" if format_ == "markdown" else format_
    blocks = _read_blocks(format_, content, text, settings)
    return _Source(name, member.type, format_, blocks) if _has_content(blocks) else None


def _read_passage(data: bytes, name: str) -> tuple[FilingData, list[_Source]]:
    """A corpus row is one page. Its name is an id that can leak labels, so it is no hint."""
    from filinglake.parsing.markdown import read_markdown

    title, text = formats.read_passage(data)
    title = "" if title == name else " ".join(title.split())
    blocks = [block for page in read_markdown(text).pages for block in page.blocks]
    page = BlockPage([TextBlock(title, level=1), *blocks] if title else blocks)
    return read_file_name(title), [_Source(name, None, "passage", BlockDocument([page]))]


def _read_blocks(
    format_: formats.Format, data: bytes, text: str, settings: ParsingSettings
) -> BlockDocument:
    # Each reader is imported on first use: PyMuPDF alone takes a tenth of a second.
    if format_ == "pdf":
        from filinglake.parsing.pdf.reader import read_pdf

        return read_pdf(data, settings)
    if format_ == "html":
        from filinglake.parsing.html.reader import read_html

        return read_html(text)
    if format_ == "markdown":
        from filinglake.parsing.markdown import read_markdown

        return read_markdown(text)
    from filinglake.parsing.text.reader import read_text

    return read_text(text)


def _has_content(document: BlockDocument) -> bool:
    return any(page.blocks or page.scanned for page in document.pages)


def _lay_out(source: _Source, sequence: int, filing: FilingData) -> Document:
    block_pages = source.blocks.pages
    is_passage = source.format == "passage"
    labels: list[str | None] = [None] if is_passage else strip_margins(block_pages)
    form = filing.form if sequence == 1 else source.type
    cover = find_cover(PlainText(block_pages))
    pages, tables = build_pages(read_tables(block_pages, filing), labels, form, cover)
    for page, block_page in zip(pages, block_pages, strict=True):
        page.scanned = block_page.scanned
    return Document(sequence, source.name, source.type, source.format, pages, tables)
