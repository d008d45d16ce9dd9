"""A Markdown table's text as passages that each carry the title, headings and scale."""

import re

from filinglake.chunking.window import TABLE_CHARACTERS, Passage, pack

CELL_BORDER = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[|:\s-]+")
_WORD = re.compile(r"[^\W\d]{2}|[\u2e80-\ud7ff]|^(?:19|20)\d\d$")
# The repeated part may take this much of the window; the rest is for rows.
_PREFIX_SHARE = 0.55
# A token of headings covers this many times the characters that a token of figures does.
_WORD_THRIFT = 1.4


def table_lines(markdown: str) -> tuple[str, list[str]]:
    """The heading line and the rows, without the rule between them."""
    heading, *rows = markdown.split("\n")
    return heading, rows[1:] if rows and _RULE.fullmatch(rows[0]) else rows


def labels(lines: list[str]) -> list[str]:
    """The distinct cells that are words or years rather than figures."""
    cells = (cell.strip() for line in lines for cell in CELL_BORDER.split(line))
    return list(dict.fromkeys(cell for cell in cells if _WORD.search(cell)))


def table_passages(markdown: str, caption: str, section: str | None, limit: int) -> list[Passage]:
    heading, rows = table_lines(markdown)
    characters = int(limit * TABLE_CHARACTERS)
    room = int(characters * _PREFIX_SHARE * _WORD_THRIFT)
    prefix = f"{caption}\n{heading}\n".lstrip()
    passages = []
    if len(prefix) > room or not rows:
        # Wide stacked headings are kept whole once, and repeated without their repetitions.
        passages.append(Passage("table", section, (prefix,)))
        headings = " ".join(dict.fromkeys(" ".join(labels([heading])).split()))[: room // 2]
        # The caption ends with the scale, so a long one loses its beginning.
        prefix = f"{caption[len(headings) - room :]}\n{headings}\n".lstrip()
    runs = pack((f"{row}\n" for row in rows), characters - int(len(prefix) / _WORD_THRIFT))
    return passages + [Passage("table", section, run, prefix) for run in runs]
