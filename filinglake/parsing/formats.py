"""Tells a file's format from its content, and refuses what no reader takes."""

import json
import re
import unicodedata
from pathlib import PurePosixPath
from typing import Literal

from charset_normalizer import from_bytes

from filinglake.errors import SkippedInputError, UnreadableInputError

Format = Literal["pdf", "html", "text", "markdown", "passage"]

FORMATS_READ = "PDF, HTML, EDGAR submissions, plain text and Markdown"

_PASSAGE_OPENING = b'{"passage": '
# PDF viewers accept a header anywhere in the first kilobyte.
_PDF = re.compile(rb"%PDF-\d")
_PDF_HEADER_WINDOW = 1024
_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP", re.S)
_OFFICE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf")

# Inline XBRL opens with comments and namespaces, so the first real tag can come late.
_HEAD_CHARS = 65_536
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Random bytes are one tenth control characters; old filings hold a stray few.
_MAX_CONTROL_SHARE = 0.02
_HTML_ROOT = re.compile(r"<(?:!doctype\s+html|(?:\w{1,10}:)?html|body)[\s>]", re.I)
_HTML_END = re.compile(r"</(?:\w{1,10}:)?(?:html|body)\s*>", re.I)
# Plain-text filings have <TABLE>, <CAPTION>, <S> and <PAGE>, but none of these.
_HTML_TAG = re.compile(r"<(?:p|div|font|span|tr|td|br|h[1-6]|pre)(?:\s[^<>]*)?/?>", re.I)
_XML = re.compile(r"\s*<(?:\?xml|svg|xbrl|edgarSubmission|ownershipDocument|[\w:]+\s+xmlns)")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_MARKDOWN = re.compile(r"^(?:#{1,6} +[\w*]|\|? ?:?-{3,}:? ?\||\| ?:?-+:? ?\||\*\*\w)", re.M)
_FIXED_WIDTH_TAG = re.compile(r"<(?:PAGE|S|CAPTION)>")
_SEC_COVER = re.compile(r"securities\s+and\s+exchange\s+commission", re.I)
_XBRL_VIEWER_PAGE = re.compile(r"Show\.showAR\(|class=\"report\"[^<>]{0,80}id=\"id")
_EDGAR_REFUSAL = re.compile(
    r"<title>[^<]{0,80}(Request Rate Threshold Exceeded|Undeclared Automated Tool)", re.I
)

# Text with no mark of any format is taken at its name's word.
_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".idx", ".js", ".css", ".xsd", ".xml"}
_BINARY_SUFFIXES = {".pdf", ".zip", ".tar", ".tgz", ".bin", ".exe", ".doc", ".docx", ".xlsx"}
_SPREADSHEET_SUFFIXES = {".xls", ".xlsx"}


def passage_bytes(row_id: str, title: str, text: str) -> bytes:
    """A corpus row as a file. The id keeps rows of equal text apart, and is never read back."""
    return json.dumps({"passage": {"id": row_id, "title": title, "text": text}}).encode()


def is_passage(data: bytes) -> bool:
    return data.startswith(_PASSAGE_OPENING)


def read_passage(data: bytes) -> tuple[str, str]:
    """The title and text of a corpus row."""
    try:
        row = json.loads(data)["passage"]
        title, text = (row[key].encode(errors="replace").decode() for key in ("title", "text"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SkippedInputError("It is JSON data, not a filing.") from error
    return title, text


def decode(data: bytes) -> str:
    """Text in the encodings that filings and spreadsheets are saved in."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(data, cp_isolation=encodings, threshold=1, preemptive_behaviour=False)
    # Bytes are all but never valid UTF-8 by chance, however odd the text that they make.
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is not None:
        return unicodedata.normalize("NFC", str(match))
    # One stray byte fits no encoding, and must not cost the whole file.
    text = data.decode(errors="replace")
    _refuse_binary(text[:_HEAD_CHARS])
    return unicodedata.normalize("NFC", text)


def plain(text: str) -> str:
    """Text without the no-break spaces and padding that copying and exporting leave in it."""
    return text.replace("\xa0", " ").replace("\0", "")


def detect_format(data: bytes, name: str) -> tuple[Format, str]:
    """The format of one document, and its text unless it is a PDF."""
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    if _PDF.search(data, 0, _PDF_HEADER_WINDOW):
        return "pdf", ""
    if _PICTURE.match(data):
        raise SkippedInputError("It is a picture. To index a scan, save it as a PDF.")
    if _OFFICE.match(data):
        if suffix in _SPREADSHEET_SUFFIXES:
            raise SkippedInputError("It is a spreadsheet, not a filing.")
        raise UnreadableInputError("It is an office document. Save it as PDF or HTML.")
    text = decode(data)
    if not text or text.isspace():
        raise UnreadableInputError("The file is empty. Download or export it again.")
    format_ = _text_format(text[:_HEAD_CHARS], suffix)
    return format_, text if format_ == "html" else plain(text)


def check_whole_page(html: str) -> None:
    """Refuses a web page that was saved in part, or in place of the filing."""
    if refusal := _EDGAR_REFUSAL.search(html, 0, _HEAD_CHARS):
        raise UnreadableInputError(
            f'It is EDGAR\'s "{refusal[1]}" page, not the filing. Download it again.'
        )
    opened = _HTML_ROOT.search(html, 0, _HEAD_CHARS)
    if opened and not (_HTML_END.search(html[-_HEAD_CHARS:]) or _HTML_END.search(html)):
        raise UnreadableInputError("The HTML is cut off: </html> is missing. Download it again.")


def _text_format(head: str, suffix: str) -> Format:
    _refuse_binary(head)
    if _JSON.match(head):
        raise SkippedInputError("It is JSON data. A BEIR corpus must be named corpus.jsonl.")
    is_markdown = _MARKDOWN.search(plain(head)) and not _FIXED_WIDTH_TAG.search(head)
    has_root = _HTML_ROOT.search(head)
    if not has_root and _XML.match(head):
        raise SkippedInputError("It is XML data, with no pages to read.")
    if has_root or (_HTML_TAG.search(head) and not is_markdown):
        if _XBRL_VIEWER_PAGE.search(head):
            raise SkippedInputError("It is a page of EDGAR's XBRL viewer, not the filing.")
        return "html"
    if not _SEC_COVER.search(head):
        if suffix in _DATA_SUFFIXES:
            raise SkippedInputError(f"It is a {suffix} file, not a filing.")
        if suffix in _BINARY_SUFFIXES:
            raise UnreadableInputError(
                f"It is named {suffix} but holds only plain text. Download it again, or rename it."
            )
    return "markdown" if is_markdown or suffix in (".md", ".markdown") else "text"


def _refuse_binary(head: str) -> None:
    if len(_CONTROL.findall(head)) > _MAX_CONTROL_SHARE * len(head):
        raise UnreadableInputError(f"It is in no filing format. filinglake reads {FORMATS_READ}.")
