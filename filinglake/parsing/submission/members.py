"""Splits a full submission into its documents."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass

from filinglake.errors import UnreadableInputError

_DOCUMENT = re.compile(rb"<DOCUMENT>\s*(?=<TYPE>)")
# Only the pair ends a document: SVG has a </text> of its own, and XML may have a </DOCUMENT>.
_DOCUMENT_END = re.compile(rb"</TEXT>\s*</DOCUMENT>")
_FIELD = re.compile(rb"<(TYPE|FILENAME)>([^\r\n<]*)")
_ENVELOPE = re.compile(rb"<(SEC-DOCUMENT|IMS-DOCUMENT|SUBMISSION)>")
_WRAPPER = re.compile(rb"\s*<(XBRL|XML|PDF|JSON)>\s*")
_UU_BEGIN = re.compile(rb"\s*begin [0-7]{3,4} [^\n]*\n")
# A length mark, then 14 bytes as 20 characters.
_DOTTED_LINE_CHARS = 21
_ESCAPED_DASH = re.compile(rb"\n- (?=-)")
_PEM = b"-----BEGIN PRIVACY-ENHANCED MESSAGE-----"

# What EDGAR generates from a filing, and what no reader takes. EX-27 is a list of bare tags.
_BY_PRODUCT = re.compile(r"GRAPHIC|XML|JSON|ZIP|EXCEL|EX-(?:10[01]\.[A-Z]+|27(?:\..*)?)", re.I)


@dataclass(frozen=True, slots=True)
class Member:
    position: int
    """Counts from 1, by-products included."""
    type: str | None
    filename: str | None
    _body: memoryview
    _dashes_escaped: bool

    @property
    def by_product(self) -> bool:
        return _BY_PRODUCT.fullmatch(self.type or "") is not None

    def content(self) -> bytes:
        """The document as it was before EDGAR wrapped it."""
        body = bytes(self._body).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self._dashes_escaped:
            body = _ESCAPED_DASH.sub(b"\n", body)
        if wrapper := _WRAPPER.match(body):
            body = body[wrapper.end() :].rstrip().removesuffix(b"</%s>" % wrapper[1])
        if begin := _UU_BEGIN.match(body):
            return _uudecode(body[begin.end() :])
        return body


def split_submission(data: bytes) -> tuple[bytes, list[Member]]:
    """The header and the documents. No document is copied or decoded until it is asked for."""
    first = _DOCUMENT.search(data)
    header = data[: first.start()] if first else data
    members = list(_members(data, dashes_escaped=_PEM in header))
    envelope = _ENVELOPE.search(header)
    if envelope and data.rfind(b"</%s>" % envelope[1]) < data.rfind(b"</DOCUMENT>") + 1:
        raise _cut_off(f"</{envelope[1].decode()}> is missing")
    return header, members


def _members(data: bytes, dashes_escaped: bool) -> Iterator[Member]:
    view = memoryview(data)
    offset = position = 0
    while start := _DOCUMENT.search(data, offset):
        position += 1
        end = _DOCUMENT_END.search(data, start.end())
        text = data.find(b"<TEXT>", start.end(), end.start()) if end else -1
        if end is None or text < 0:
            raise _cut_off(f"document {position} is incomplete")
        fields = {
            tag: value.decode(errors="replace").strip() or None
            for tag, value in _FIELD.findall(data, start.end(), text)
        }
        body = view[text + len(b"<TEXT>") : end.start()]
        yield Member(position, fields.get(b"TYPE"), fields.get(b"FILENAME"), body, dashes_escaped)
        offset = end.end()


def _uudecode(encoded: bytes) -> bytes:
    decoded = bytearray()
    for line in encoded.split(b"\n"):
        if line.rstrip() == b"end":
            return bytes(decoded)
        if not line:
            continue
        # EDGAR doubles a leading dot, as mail does, and a dot is the length mark for 14 bytes.
        if line.startswith(b"..") and len(line) > _DOTTED_LINE_CHARS:
            line = line[1:]
        # A line's first character gives its length. Some encoders pad past it.
        length = (line[0] - 32) & 63
        try:
            decoded += binascii.a2b_uu(line[: 1 + (length * 4 + 2) // 3])
        except binascii.Error as error:
            raise UnreadableInputError(
                f"An encoded document is damaged ({error}). Download the submission again."
            ) from error
    raise _cut_off("an encoded document has no end")


def _cut_off(sign: str) -> UnreadableInputError:
    return UnreadableInputError(f"The submission is cut off: {sign}. Download it again.")
