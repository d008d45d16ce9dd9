"""Lines of prose joined into paragraphs and headings."""

import re
from itertools import pairwise

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.layout.fragments import Fragment, bounds
from filinglake.parsing.layout.lines import LIST_MARK, Line
from filinglake.parsing.prose import SOFT_HYPHEN

# Lengths are in ems.
SINGLE_SPACING = 1.55
"""The most between the baselines of a paragraph, where nothing else says that it goes on."""
DOUBLE_SPACING = 2.5
"""The most where a sentence plainly goes on."""
RAGGED_EDGE = 2.5
"""Slack in judging whether a word would have fitted: margins are only known from the text."""
FIRST_LINE_INDENT = 0.6
"""Less is the side bearing of a letter or a hanging quotation mark."""
APART = 4.0
"""Fragments of a line this far apart are separate blocks, as in a running header."""
OTHER_SIZE = 0.15
"""Type that differs by more is another font, not an error of measure."""
WIDER_PITCH = 1.25
"""A gap this many times a paragraph's own line spacing ends it."""
WRAPPED_CHARACTERS = 50
"""Shorter lines that wrap are row labels."""

_SENTENCE_ENDS = frozenset('.:!?”"')
_SUSPENDED = re.compile(r"(?:and|or|to)\b")
_LAST_WORD = re.compile(r"[A-Za-z]+-$")
_FIRST_WORD = re.compile(r"[a-z]+")
_WORD_ENDING = re.compile(
    r"[a-z]{0,2}[st]ions?(?:al)?|ments?|[a-z]?ings?|i?t(?:y|ies)|ly|[a-z]?(?:ed|ers?)|[ae]n(?:ce|t)s?"
    r"|ous|[st]?ives?|tures?|[ct]ial|ated|ary|i?ble|ness|ized|i?cal|(?:pa)?n(?:y|ies)|tory"
)
# Both bound the search for a broken word: two printed pages, and the longest word.
_CONTEXT_LINES = 150
_LONGEST_WORD = 30


def prose_margin(lines: list[Line]) -> float | None:
    """Where lines wrap, if any do. Tables and running headers may reach further."""
    firsts = [line.fragments[0] for line in lines]
    wrapped = [
        before.right
        for before, after in pairwise(firsts)
        if len(before.text) > WRAPPED_CHARACTERS and after.text[0].islower()
    ]
    return max(wrapped) if len(wrapped) > 1 else None


def read_paragraphs(lines: list[Line], margin: float) -> list[TextBlock]:
    """`margin` is the right edge of the column that the lines stand in."""
    paragraphs: list[list[Fragment]] = []
    paragraph: list[Fragment] = []
    for line in lines:
        fragment = line.fragments[0]
        if len(line.fragments) > 1:
            fragment, *others = _join_near(line.fragments)
            if others:
                paragraphs += ([piece] for piece in (fragment, *others))
                paragraph = []
                continue
        if paragraph and _continues(paragraph, fragment, margin):
            paragraph.append(fragment)
        else:
            paragraph = [fragment]
            paragraphs.append(paragraph)
    return [_as_block(paragraph, lines) for paragraph in paragraphs]


def join_wrapped(fragments: list[Fragment], context: list[Line] | None = None) -> str:
    """The text of consecutive lines. `context` shows how the words around are spelled."""
    parts = [fragments[0].text]
    for fragment in fragments[1:]:
        before, text = parts[-1], fragment.text
        if before[-1] == SOFT_HYPHEN:
            parts[-1] = before[:-1]
        elif before[-1] != "-" or not before[-2:-1].isalnum() or _SUSPENDED.match(text):
            parts.append(" ")
        elif context and _is_broken_word(before, text, context):
            parts[-1] = before[:-1]
        parts.append(text)
    return "".join(parts).replace(SOFT_HYPHEN, "-")


def word_would_fit(before: Fragment, after: Fragment, margin: float) -> bool:
    """Whether the first word of `after` had room on the line before, so that it didn't wrap."""
    length = after.text.find(" ") + 1 or len(after.text) + 1
    return before.right + (after.right - after.left) * length / len(after.text) < margin


def _is_broken_word(before: str, after: str, context: list[Line]) -> bool:
    """Most filings break lines only at real hyphens, so one stays unless the word is known."""
    head, tail = _LAST_WORD.search(before[-_LONGEST_WORD:]), _FIRST_WORD.match(after)
    if not head or not tail:
        return False
    if _WORD_ENDING.fullmatch(tail[0]):
        return True
    whole = head[0][:-1] + tail[0]
    return any(whole in line.fragments[0].text for line in context[:_CONTEXT_LINES])


def _join_near(fragments: list[Fragment]) -> list[Fragment]:
    joined = [fragments[0]]
    for fragment in fragments[1:]:
        if fragment.left - joined[-1].right < APART * fragment.size:
            joined[-1].absorb(fragment)
        else:
            joined.append(fragment)
    return joined


def _continues(paragraph: list[Fragment], after: Fragment, margin: float) -> bool:
    before = paragraph[-1]
    size = before.size
    pitch = after.baseline - before.baseline
    if pitch > DOUBLE_SPACING * size or abs(after.size - size) > OTHER_SIZE * size:
        return False
    if after.left > before.right or after.right < before.left:
        return False
    ended = before.text[-1] in _SENTENCE_ENDS
    if after.text[0].islower() and not ended:
        return not LIST_MARK.match(after.text)
    if len(paragraph) > 1:
        if pitch > WIDER_PITCH * (before.baseline - paragraph[-2].baseline):
            return False
        if ended and abs(after.left - before.left) > FIRST_LINE_INDENT * size:
            return False
        margin = min(margin, max(paragraph[0].right, paragraph[-2].right))
    elif pitch > SINGLE_SPACING * size:
        return False
    if before.bold != after.bold and (ended or after.bold):
        return False
    slack = RAGGED_EDGE * size if before.bold == after.bold else 0
    if word_would_fit(before, after, margin - slack):
        return False
    if mark := LIST_MARK.match(after.text):
        return not ended and before.text[-1] != ";" and mark[0][-1] in ".)"
    if after.figure and before.text[-1] != ",":
        return not ended and abs(after.left - before.left) < size
    return True


def _as_block(paragraph: list[Fragment], context: list[Line]) -> TextBlock:
    first = paragraph[0]
    return TextBlock(
        join_wrapped(paragraph, context),
        first.bold and paragraph[-1].bold,
        first.italic and paragraph[-1].italic,
        round(first.size, 1),
        None,
        bounds(paragraph),
    )
