"""Finds where the parts and items of a form begin, and which pages only list them."""

import re
from dataclasses import replace

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.identity.forms import is_annual, is_current, is_quarterly
from filinglake.parsing.structure.headings import stands_out
from filinglake.parsing.structure.statements import PageBlocks
from filinglake.parsing.structure.vocabulary import ANNUAL_ITEMS, QUARTERLY_ITEMS, Item

Place = tuple[int, int]
"""A page's index, and a block's position on it."""

_LONGEST_TITLE = 160
_LONGEST_ENTRY = 250
# An entry's page numbers stand within this many characters of its end.
_REFERENCE_CHARS = 60
# A list without page numbers is the contents only this early. Later, Part III's items are as terse.
_FRONT_SHARE = 0.25
_FEWEST_ENTRIES = 4
# In a list, nearly every line is an entry. A page of text with a few such lines is no list.
_ENTRY_SHARE = 0.3
_STRAY_LINES = 2

PART = re.compile(r"part (iv|i{1,3}|[1-4])\b[\s.:,–—-]*", re.I)
ITEM = re.compile(
    r"items? ?(?:no\. )?(?P<number>\d\.\d\d|\d\d?(?: ?\.?[a-k](?![a-z'’])|\([a-c]\))?)(?![\d])"
    r"(?:\.?(?:,|,? and|,? &) \d\d?[a-c]?\b)*[\s.:|–—-]*",
    re.I,
)
_ROMAN = {"1": "I", "2": "II", "3": "III", "4": "IV"}
# How a sentence that merely cites an item goes on.
_CITATION = re.compile(
    r"[,;)”\"“]|[a-z]|.{0,160}?\b(?:of|in|to) (?:this|our|the company.s|its) "
    r"(?:\d{4} )?(?:annual|quarterly|form|report)|.{0,160}?\b(?:above|below|herein)\b"
)
_TITLE_END = re.compile(r"(?<!\bInc)(?<!\bU\.S)(?<!\bNo)[.:] (?=[A-Z(])")
_CONTINUED = re.compile(r"[\s(–—-]*\b(?:continued|cont.d)\W*$", re.I)
_PAGE_REFERENCE = re.compile(
    r"(?:(?<=[a-z).…] )|(?<=(?:19|20)\d\d ))"
    r"(?:pages? )?(?:[a-z]{1,2}-)?\d{1,3}(?: ?[-–,] ?\d{1,3})*$",
    re.I,
)
_LIST_HEADING = re.compile(r"(?:table of )?contents|index|page(?: no\.?| number)?", re.I)
_LAST_ENTRY = re.compile(r"signatures?|exhibit index|index to exhibits", re.I)
_CONTENTS_TITLE = re.compile(r"(?:table of )?contents$|index\b|.{0,20}cross.reference index", re.I)


def items_of(form: str | None) -> list[Item]:
    if is_quarterly(form):
        return QUARTERLY_ITEMS
    is_domestic = is_annual(form) and str(form).startswith("10-K")
    return ANNUAL_ITEMS if is_domestic or str(form).startswith("EX-13") else []


def find_contents(pages: list[PageBlocks]) -> dict[int, range]:
    """For each page that holds a table of contents or an index, the blocks that make it up."""
    contents = {}
    for index, page in enumerate(pages):
        lines = [block.text if isinstance(block, TextBlock) else "" for block in page]
        entries = [position for position, line in enumerate(lines) if _is_entry(line)]
        items = [
            p for p, line in enumerate(lines) if len(line) <= _LONGEST_ENTRY and ITEM.match(line)
        ]
        spread = entries[-1] - entries[0] if entries else 0
        if len(entries) < max(_FEWEST_ENTRIES, _ENTRY_SHARE * spread):
            entries = []
        elif not (items or any(map(_CONTENTS_TITLE.match, lines)) or index - 1 in contents):
            entries = entries if len(entries) > len(page) / 2 else []
        # A list with no page numbers shows itself by items that follow each other directly.
        adjacent = [p for p in items if p + 1 in items or p - 1 in items]
        if len(adjacent) >= 2 * _FEWEST_ENTRIES and index < _FRONT_SHARE * len(pages):
            entries += adjacent
        if entries:
            contents[index] = _whole_list(lines, min(entries), max(entries))
    return contents


def _whole_list(lines: list[str], first: int, last: int) -> range:
    """The entries, with the list's title and the entries around them that have no page number."""
    for position in reversed(range(first)):
        line = lines[position]
        if len(line) > _LONGEST_TITLE or first - position > _STRAY_LINES:
            break
        # Item 8 or 15 may open with an index to the statements, and is no entry of it.
        is_entry = (ITEM.match(line) or PART.match(line)) and any(
            map(ITEM.match, lines[first : last + 1])
        )
        if is_entry or _LIST_HEADING.fullmatch(line):
            first = position
    if all(map(_LAST_ENTRY.fullmatch, lines[last + 1 :])):
        last = len(lines) - 1
    return range(first, last + 1)


def _is_entry(line: str) -> bool:
    return (
        4 < len(line) <= _LONGEST_ENTRY
        and line[-1].isdigit()
        and _PAGE_REFERENCE.search(line, max(len(line) - _REFERENCE_CHARS, 0)) is not None
        and not ((item := ITEM.match(line)) and item.end() == len(line))
    )


def find_items(
    pages: list[PageBlocks], form: str | None, contents: dict[int, range]
) -> dict[Place, Item]:
    """The heading of each item. A part's own heading is an Item with no number."""
    known = items_of(form)
    found: dict[Place, Item] = {}
    plain: set[Place] = set()
    part: str | None = None
    for index, page in enumerate(pages):
        listed = contents.get(index, ())
        for position, block in enumerate(page):
            if not isinstance(block, TextBlock) or block.text[:1] not in "PI" or position in listed:
                continue
            text = block.text
            if (opening := PART.match(text)) and not is_current(form):
                text = text[opening.end() :]
                if len(text) <= _LONGEST_TITLE and not _CITATION.match(text or "A"):
                    part = _ROMAN.get(opening[1], opening[1].upper())
                    if not ITEM.search(text):
                        found[index, position] = Item(part, "", "")
                text = (
                    text[max(text.lower().find("item "), 0) :]
                    if len(text) < _LONGEST_ENTRY
                    else text
                )
            if item := _numbered(text, page[position + 1 : position + 2]):
                found[index, position] = item = _in_its_part(item, part, known)
                part = item.part
                if not stands_out(block):
                    plain.add((index, position))
    return _without_citations(found, plain)


def _numbered(text: str, following: PageBlocks) -> Item | None:
    match = ITEM.match(text)
    if match is None:
        return None
    title = text[match.end() :]
    if not title and following and isinstance(following[0], TextBlock):
        title = following[0].text if len(following[0].text) <= _LONGEST_TITLE else ""
    end = _TITLE_END.search(title, 0, 2 * _LONGEST_TITLE)
    title = _CONTINUED.sub("", title[: end.start() if end else 2 * _LONGEST_TITLE]).strip(" .:")
    if title and _CITATION.match(title):
        return None
    number = match["number"].upper()
    number = number if not number[-1].isalpha() else re.sub(r"\W", "", number)
    return Item(None, number, title if len(title) <= _LONGEST_TITLE else "")


def _in_its_part(item: Item, printed_part: str | None, known: list[Item]) -> Item:
    """A 10-Q uses each number twice, so there the title decides, and else the last part heading."""
    # "Item 1(a)" stands for Item 1A, but "Item 15(a)" is a paragraph of Item 15.
    if known and item.number.endswith(")"):
        joined = re.sub(r"\W", "", item.number)
        is_item = any(each.number == joined for each in known)
        item = replace(item, number=joined if is_item else item.number.partition("(")[0])
    same = [each for each in known if each.number == item.number]
    titled = [each for each in same if each.heading and each.heading.match(item.title.lower())]
    in_part = [each for each in same if each.part == printed_part]
    if not same:
        return replace(item, part=printed_part)
    standard = (titled or in_part or same)[0]
    # Until 2003 the exhibits were Item 14, in Part IV.
    part = "IV" if printed_part == "IV" and item.number == "14" else standard.part
    return replace(item, part=part, title=item.title or standard.title)


def _without_citations(found: dict[Place, Item], plain: set[Place]) -> dict[Place, Item]:
    """A plain line is no heading if the same item also has one that stands out."""
    headed = {item.key for place, item in found.items() if place not in plain}
    return {
        place: item for place, item in found.items() if place not in plain or item.key not in headed
    }


def is_item_number_alone(text: str) -> bool:
    return ITEM.fullmatch(text) is not None
