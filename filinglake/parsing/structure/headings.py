"""Tells headings, note titles and speakers from running text."""

import re
from collections import Counter
from collections.abc import Iterable

from filinglake.parsing.blocks import TextBlock

Rank = tuple[int, float, bool, bool]
"""Orders headings by their look. The greater rank is the outer heading."""

_LONGEST_HEADING = 120
_MOST_WORDS_OF_A_LABEL = 6
# A longer leap in the numbers is a reference to a later note.
_MOST_NOTES_MISSED = 8
# Without the word "Note", a number is more often a list's.
_MOST_BARE_NOTES_MISSED = 2
_LONGEST_NOTE_TITLE = 160
# Smaller differences in size are rounding.
_LARGER = 1.12

_NOT_A_HEADING = re.compile(
    r"^[(\[•●▪*$☐☒\"“]|^/s/|continued\W*$|^(?:by|name|title|dated?):|^none\b|^not applicable"
    r"|\b(?:months|weeks|years?) ended|^(?:as of|at) \w+ \d|^see |^table of contents$|[,;]$"
    r"|^in (?:millions|thousands|billions)|^unaudited$|^pages?$|\d,\d{3}",
    re.I,
)
_WORD = re.compile(r"[^\W\d_]{3}")
_NOTE = re.compile(
    r"(?:(?P<named>note) ?(?P<label>\d\d?|(?<= )[A-Z](?![a-z]))\b[\s.:)–—-]*"
    r"|\(?(?P<number>\d\d?)(?:[.):]|(?= ))[\s–—-]*)(?=[^\W\d]|$)",
    re.I,
)
_RUN_IN_END = re.compile(r"[.:](?: |$)| [–—-] (?=[A-Z][a-z]* [a-z])|\W*\(?continued\)?$", re.I)
_PERSON = r"[A-Z][\w.'’-]*(?: (?:[A-Z][\w.'’-]*|van|von|de|der|la)){1,3}"
_SPEAKER = re.compile(rf"(Operator|OPERATOR|{_PERSON})(?:$|:| ?(?:--|[–—]) ?| - |, (?=[A-Z]))")


def body_size(blocks: Iterable[TextBlock]) -> float:
    """The font size of most of the text, or 0 where the format has none."""
    sizes: Counter[float] = Counter()
    for block in blocks:
        sizes[block.size or 0] += len(block.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def stands_out(block: TextBlock) -> bool:
    return block.bold or block.level is not None or block.text[:_LONGEST_HEADING].isupper()


def heading_rank(block: TextBlock, body: float) -> Rank | None:
    text = block.text
    if block.level is not None and len(text) <= 2 * _LONGEST_HEADING:
        return (7 - block.level, 0, False, False)
    if len(text) > _LONGEST_HEADING:
        return None
    size = block.size or body
    capitals = text.isupper()
    if not (block.bold or block.italic or capitals or (body and size > _LARGER * body)):
        return None
    is_sentence = text.endswith(".") and text.count(" ") >= _MOST_WORDS_OF_A_LABEL
    if is_sentence or text[0].islower() or not _WORD.search(text) or _NOT_A_HEADING.search(text):
        return None
    return (0, round(size), capitals and (block.bold or not body), block.bold and not block.italic)


def note_title(block: TextBlock, previous: int, body: float) -> tuple[int, str] | None:
    """The number and title of the note that this block opens, if it follows note `previous`."""
    match = _NOTE.match(block.text)
    if match is None:
        return None
    # A note's title can stand on the line below its number.
    first_letter = block.text[match.end() : match.end() + 1]
    if not (first_letter.isupper() if first_letter else match["named"]):
        return None
    label = (match["label"] or match["number"]).upper()
    number = int(label) if label.isdigit() else ord(label) - ord("A") + 1
    rest = block.text[match.end() : match.end() + 2 * _LONGEST_HEADING]
    end = _RUN_IN_END.search(rest)
    title = rest[: end.start()] if end else rest
    styled = stands_out(block) or title.isupper() or (body > 0 and (block.size or 0) > body)
    is_alone = len(block.text) <= _LONGEST_HEADING and not block.text.endswith(".")
    # A table's footnotes are numbered too, but they are plain sentences.
    if match["named"]:
        is_near = previous < number <= previous + _MOST_NOTES_MISSED + 1
        opens = number == previous + 1 or (is_near and (styled or is_alone))
    else:
        opens = (styled and previous < number <= previous + _MOST_BARE_NOTES_MISSED + 1) or (
            is_alone and number == previous + 1 and title.istitle()
        )
    if not opens or len(title) > _LONGEST_NOTE_TITLE:
        return None
    return number, f"Note {label}. {title}".rstrip(". ")


def speaker(block: TextBlock) -> str | None:
    """Who speaks, if the block is a speaker's line or opens with a name and a colon."""
    match = _SPEAKER.match(block.text)
    if match is None:
        return None
    is_own_line = len(block.text) <= _LONGEST_HEADING and block.text[-1] not in "?!,"
    is_own_line = is_own_line and (block.text[-1] != "." or block.text.endswith(("Inc.", "Co.")))
    return match[1] if is_own_line or match[0].endswith(":") else None
