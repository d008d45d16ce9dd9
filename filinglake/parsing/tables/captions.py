"""What the text around a table says about it: title, period, scale and footnotes."""

import re
from dataclasses import dataclass

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.tables.columns import without_marks
from filinglake.parsing.tables.figures import MARK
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
_MAX_SENTENCE_TITLE_CHARACTERS = 300
# Company, statement name, period, scale, "unaudited": a caption has a handful of lines.
MAX_CAPTION_BLOCKS = 7
# Only the end of a paragraph introduces the table after it.
_INTRODUCTION_CHARACTERS = 700


@dataclass(slots=True)
class Caption:
    title: str | None = None
    period: Phrase | None = None
    note: ScaleNote | None = None


def read_caption(before: list[TextBlock]) -> Caption:
    """From the blocks between the table and the one before it."""
    caption = Caption()
    periods: list[str] = []
    for block in reversed(before[-MAX_CAPTION_BLOCKS:]):
        text = block.text
        if is_prose(block):
            if _FOOTNOTE.match(text):
                break
            tail = text[-_INTRODUCTION_CHARACTERS:]
            caption.note = caption.note or find_scale_note(tail)
            sentences = _SENTENCE_END.split(tail)
            sentence = next(filter(_INTRODUCES.search, reversed(sentences)), None)
            if sentence:
                if not periods:
                    periods.append(sentence)
                if caption.title is None and len(sentence) <= _MAX_SENTENCE_TITLE_CHARACTERS:
                    caption.title = sentence.rstrip(":. ")
            break
        caption.note = caption.note or find_scale_note(text)
        names_period = is_only_period(text)
        if names_period or (caption.title is None and parse_period(text)):
            periods.insert(0, text)
        is_aside = names_period or is_only_scale_note(text) or _ASIDE.fullmatch(text)
        if caption.title is None and not is_aside:
            caption.title = without_marks(text)
    if caption.title is None:
        headings = (block for block in reversed(before) if block.bold and not is_prose(block))
        titles = (block.text for block in headings if not _ASIDE.fullmatch(block.text))
        caption.title = next((text for text in titles if not is_only_period(text)), None)
    caption.period = parse_period(" ".join(periods)) if periods else None
    return caption


def is_prose(block: TextBlock) -> bool:
    text = block.text
    if len(text) > _MAX_TITLE_CHARACTERS:
        return not is_only_scale_note(text)
    return text[-1] in ".:" and text.count(" ") > 5 and not is_only_scale_note(text)


def standing_note(before: list[TextBlock]) -> ScaleNote | None:
    """The last note on scale, in the blocks before a table, that is for all the tables to come.

    It says so, or it stands alone under a section's title, with prose before the next table.
    """
    prose_follows = False
    for block in reversed(before):
        text = block.text
        if "llions" in text or "sands" in text or "LLIONS" in text or "SANDS" in text:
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
