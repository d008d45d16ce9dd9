"""A document's bytes and its pictures, out of the file that its filing came in."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from filinglake.errors import UnreadableInputError
from filinglake.parsing.submission.header import is_submission
from filinglake.parsing.submission.members import split_submission
from filinglake_app.web.originals.words import Words


@dataclass(frozen=True, slots=True)
class Source:
    """Where a document is."""

    content_hash: str
    sequence: int
    name: str
    type: str | None
    format: str


def picture_bytes(data: bytes, names: Collection[str]) -> dict[str, bytes]:
    """Those of the pictures that came with the filing, and are whole."""
    pictures = {}
    for member in split_submission(data)[1] if is_submission(data) else ():
        if member.filename and member.filename in names:
            with suppress(UnreadableInputError):
                pictures[member.filename] = member.content()
    return pictures


def document_bytes(data: bytes, source: Source, pages: Sequence[str]) -> bytes:
    """`pages` is the lake's text, which tells apart exhibits of one type that have no names."""
    if not is_submission(data):
        return data
    typed = [member for member in split_submission(data)[1] if member.type == source.type]
    # The main document may go by the name of the whole file.
    named = [member for member in typed if member.filename == source.name] or typed
    if not named:
        raise UnreadableInputError(f"The submission has no document of type {source.type}.")
    if len(named) == 1 or source.sequence == 1:
        return named[0].content()
    ours = set(Words.of(" ".join(pages)).texts)

    def likeness(content: bytes) -> float:
        theirs = set(Words.of(content.decode(errors="replace")).texts)
        return len(ours & theirs) / (len(ours | theirs) or 1)

    return max((member.content() for member in named), key=likeness)
