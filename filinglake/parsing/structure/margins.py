"""Takes running headers, footers and page numbers off the pages."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass

from filinglake.parsing.blocks import Block, BlockPage, TextBlock
from filinglake.parsing.pagination import PAGE_LABEL, PAGE_NUMBER
from filinglake.parsing.structure.statements import titled_statement
from filinglake.parsing.tables.scales import find_scale_note

_TOP_BLOCKS = 5
_BOTTOM_BLOCKS = 3
_LONGEST_LINE = 200
_MOST_ROWS = 2
# A line runs if it is at the edge of three pages within four of this one: that allows for
# headers that differ between left and right pages, and for sheets that overflow when printed.
_FEWEST_PAGES = 3
_REACH = 4

_EDGE_NUMBER = re.compile(
    rf"^({PAGE_LABEL})(?=[ |])|(?<=[ |])({PAGE_LABEL})(?:(?: of |/)\d{{1,4}})?$"
)
# In these, the number counts something other than pages.
_NUMBERED_HEADING = re.compile(
    r"(?:note|item|exhibit|schedule|table|article|section|part|figure|annex)\b ?\d*$", re.I
)
_NAVIGATION = re.compile(
    r"(?:(?:back|return) to |\()?(?:the )?(?:(?:financial )?table of )?(?:contents|index)"
    r"(?: to (?:consolidated )?financial statements)?\)?"
)
_ITEMS_ON_PAGE = re.compile(r"(?:part [iv]+ )?items? \d+[a-c]?(?:, ?\d+[a-c]?)*|part [iv]+")
# Column headings and a statement's last line repeat too, but they belong to a table.
_OF_A_TABLE = re.compile(r"\b(?:months|weeks|years?) ended|\d,\d{3}|\$|\d%")


@dataclass(slots=True)
class _Line:
    position: int
    key: str
    """The text without its page number. It is empty for a page number alone."""
    label: str | None


def strip_margins(pages: list[BlockPage]) -> list[str | None]:
    """Removes them in place, and returns each page's number as printed.

    A header stays on the first page of its run, where it may be the section's own title.
    """
    tops = [_edge(page, range(min(_TOP_BLOCKS, len(page.blocks)))) for page in pages]
    bottoms = [_edge(page, range(len(page.blocks))[::-1][:_BOTTOM_BLOCKS]) for page in pages]
    top_pages, bottom_pages = _pages_by_key(tops), _pages_by_key(bottoms)
    labels: list[str | None] = []
    for index, page in enumerate(pages):
        footer = _running(bottoms[index], index, bottom_pages)
        header = _running(tops[index], index, top_pages)
        numbered = sorted(
            (each for each in footer + header if each.label), key=lambda e: bool(e.key)
        )
        labels.append(numbered[0].label if numbered else None)
        dropped = {line.position for line in footer if index or line.label}
        dropped |= {line.position for line in header if not _opens_run(line, index, top_pages)}
        page.blocks = [
            block
            for position, block in enumerate(page.blocks)
            if position not in dropped or _tables_need(block)
        ]
    return labels


def _text(block: Block) -> str | None:
    if isinstance(block, TextBlock):
        return block.text
    if len(block.rows) > _MOST_ROWS:
        return None
    return " ".join(cell.text for row in block.rows for cell in row)


def _edge(page: BlockPage, positions: range) -> list[_Line]:
    lines = []
    for position in positions:
        text = _text(page.blocks[position])
        if text is None or len(text) > _LONGEST_LINE:
            break
        if number := PAGE_NUMBER.fullmatch(text):
            lines.append(_Line(position, "", number[1].replace(" ", "")))
        elif _NUMBERED_HEADING.match(text) or not (number := _EDGE_NUMBER.search(text)):
            lines.append(_Line(position, text.lower(), None))
        else:
            rest = (text[: number.start()] + text[number.end() :]).strip(" |")
            lines.append(_Line(position, rest.lower(), number[1] or number[2]))
    return lines


def _pages_by_key(edges: list[list[_Line]]) -> dict[str, list[int]]:
    pages = defaultdict(list)
    for index, lines in enumerate(edges):
        for key in {line.key for line in lines}:
            pages[key].append(index)
    return pages


def _running(lines: list[_Line], index: int, pages: dict[str, list[int]]) -> list[_Line]:
    """The lines that run, from the page's edge up to the first that does not."""
    running: list[_Line] = []
    for line in lines:
        found = pages[line.key]
        near = bisect_right(found, index + _REACH) - bisect_left(found, index - _REACH)
        if not line.key:
            # A second bare number further in is a table's.
            runs = all(other.key for other in running) and (not running or near >= _FEWEST_PAGES)
        elif running and _ITEMS_ON_PAGE.fullmatch(running[-1].key):
            runs = near >= _FEWEST_PAGES or _names_items(line)
        else:
            runs = near >= _FEWEST_PAGES
        if not runs:
            break
        running.append(line)
    return running


def _names_items(line: _Line) -> bool:
    return line.key.startswith("item") and _ITEMS_ON_PAGE.fullmatch(line.key) is not None


def _opens_run(line: _Line, index: int, pages: dict[str, list[int]]) -> bool:
    if line.label or _NAVIGATION.fullmatch(line.key) or _names_items(line):
        return False
    found = pages[line.key]
    return bisect_left(found, index - _REACH) == bisect_left(found, index)


def _tables_need(block: Block) -> bool:
    text = _text(block) or ""
    return bool(find_scale_note(text) or titled_statement(text) or _OF_A_TABLE.search(text.lower()))
