"""What the text around a table says about it: title, period, scale and footnotes."""

import re
from dataclasses import dataclass

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.figures import MARK
from filinglake.parsing.structure.statements import titled_statement
from filinglake.parsing.tables.marks import without_marks
from filinglake.parsing.tables.period_phrases import Phrase, is_only_period, parse_period
from filinglake.parsing.tables.scales import ScaleNote, find_scale_note, is_only_scale_note

_ASIDE = re.compile(r"\(.*\)|unaudited|continued|[\W\d_]+|table of contents", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)%]{2}[.]) (?=[A-Z])")
_INTRODUCES = re.compile(r"\b(?:tables?|follow(?:s|ing)|below)\b|:$", re.IGNORECASE)
_FOOTNOTE = re.compile(rf"{MARK}|\(?[a-z\d]\) |\d{{1,2}}\.? ?[A-Z][a-z]|[a-z]\.? [A-Z]")
_SEPARATOR = re.compile(r"[\W_]+|notes?:?", re.IGNORECASE)
_STANDING = re.compile(
    r"^(?!.*(?:following table|table below)\b).*?(?:"
    r"unless otherwise|(?:except|unless) (?:as|where) (?:otherwise )?(?:noted|indicated|stated)"
    r"|tabular|\btables\b|\ball (?:\w+ ){0,2}(?:amounts|figures|dollars)|throughout"
    r"|\b(?:amounts|figures) (?:\w+ ){0,4}are (?:\w+ )?in\b)",
    re.IGNORECASE,
)
_MAX_TITLE_CHARACTERS = 160
# With more, a line that ends in a full stop or a colon is a sentence.
_MOST_TITLE_SPACES = 5
_MAX_SENTENCE_TITLE_CHARACTERS = 300
# Company, statement name, period, scale, "unaudited": a caption has a handful of lines.
_MAX_CAPTION_BLOCKS = 7
# A scale counts if it ends the paragraph, or stands in the sentence that introduces the table.
_INTRODUCTION_CHARACTERS = 700
_PARAGRAPH_CHARACTERS = 2500


@dataclass(slots=True)
class Caption:
    title: str | None = None
    period: Phrase | None = None
    note: ScaleNote | None = None
    statement: str | None = None
    """The kind of financial statement that the title names."""


def read_caption(before: list[TextBlock], stub: list[str]) -> Caption:
    """From the blocks between the table and the one before it, and the text over its labels."""
    caption = Caption()
    for text in stub:
        _take_statement(caption, text)
    periods: list[str] = []
    for block in reversed(before[-_MAX_CAPTION_BLOCKS:]):
        text = block.text
        _take_statement(caption, text)
        if is_prose(block) and caption.title != text:
            if _FOOTNOTE.match(text):
                break
            tail = text[-_INTRODUCTION_CHARACTERS:]
            sentences = _SENTENCE_END.split(text[-_PARAGRAPH_CHARACTERS:])
            sentence = next(filter(_INTRODUCES.search, reversed(sentences)), None)
            caption.note = caption.note or find_scale_note(sentence or "") or find_scale_note(tail)
            if sentence:
                if not periods:
                    periods.append(sentence)
                if caption.title is None and len(sentence) <= _MAX_SENTENCE_TITLE_CHARACTERS:
                    caption.title = sentence.rstrip(":. ")
            break
        caption.note = caption.note or find_scale_note(text)
        names_period = is_only_period(text)
        if names_period or (caption.title in (None, text) and parse_period(text)):
            periods.insert(0, text)
        if caption.title is None and not _is_aside(text):
            caption.title = without_marks(text)
    if caption.title is None:
        titles = (text for text in stub if text.count(" ") > 1 or text.isupper())
        caption.title = next((without_marks(text) for text in titles if not _is_aside(text)), None)
    if caption.title is None:
        headings = (block for block in reversed(before) if block.bold and not is_prose(block))
        caption.title = next((each.text for each in headings if not _is_aside(each.text)), None)
    caption.period = parse_period(" ".join(periods)) if periods else None
    return caption


def _take_statement(caption: Caption, text: str) -> None:
    """A statement's name is the title even when the company's or a remark stands nearer."""
    if caption.statement is None and (statement := titled_statement(text)):
        caption.statement, caption.title = statement, text


def _is_aside(text: str) -> bool:
    return is_only_period(text) or is_only_scale_note(text) or bool(_ASIDE.fullmatch(text))


def is_prose(block: TextBlock) -> bool:
    text = block.text
    if is_only_period(text):
        return False
    if len(text) > _MAX_TITLE_CHARACTERS:
        return not is_only_scale_note(text)
    return (
        text[-1] in ".:" and text.count(" ") > _MOST_TITLE_SPACES and not is_only_scale_note(text)
    )


def standing_note(before: list[TextBlock]) -> ScaleNote | None:
    """The last note on scale, in the blocks before a table, that is for all the tables to come.

    It says so, or it stands alone under a section's title, with prose before the next table.
    """
    prose_follows = False
    for block in reversed(before):
        text = block.text
        # A quick look, as all of the document's prose passes here. It is full of "$5 million".
        is_plural = "llions" in text or "sands" in text or "LLIONS" in text or "SANDS" in text
        if is_plural or (prose_follows and "in million" in text[:_MAX_TITLE_CHARACTERS]):
            note = find_scale_note(text)
            stands_alone = prose_follows and is_only_scale_note(text)
            if note and note.amounts and (stands_alone or _STANDING.search(note.text)):
                return note
        prose_follows = prose_follows or is_prose(block)
    return None


def read_footnotes(after: list[TextBlock]) -> list[str]:
    footnotes = []
    for block in after:
        if _SEPARATOR.fullmatch(block.text):
            continue
        if not _FOOTNOTE.match(block.text) or (block.bold and block.text[0].isdigit()):
            break
        footnotes.append(block.text)
    return footnotes
