"""Places the main items of a report that has no item headings, by the pages in its index."""

import re
from collections.abc import Iterator

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.structure.items import ITEM, PART, Place
from filinglake.parsing.structure.statements import PageBlocks
from filinglake.parsing.structure.vocabulary import QUARTERLY_ITEMS, Item, ItemKey, discussion_of

# An index gives one page to several items. The first of these that claims it gets it.
_MAIN_ANNUAL = (("II", "8"), ("I", "1A"), ("II", "7"), ("I", "1"))
_MAIN_QUARTERLY = (("I", "1"), ("I", "2"))
_FEWEST_ITEMS = 4
_LONGEST_ENTRY = 300

_PAGES = re.compile(r"(?<![\w-])\d{1,3}(?:(?: ?[-–] ?|,(?: and)? | and )\d{1,3}){0,20}$")
_RANGE = re.compile(r"(\d+)(?: ?[-–] ?(\d+))?")

_Claim = tuple[ItemKey, int, int | None]
"""An item's part and number, its first printed page, and its last if the index gives one."""


def indexed_items(
    pages: list[PageBlocks], labels: list[str | None], known: list[Item], headed: set[ItemKey]
) -> dict[Place, Item]:
    """Where each run of pages begins, unless the discussion is among the `headed` items."""
    main = _MAIN_QUARTERLY if known is QUARTERLY_ITEMS else _MAIN_ANNUAL
    if not known or discussion_of(known) in headed:
        return {}
    indexes = (list(_claims(page, known)) for page in pages)
    claims = max(indexes, key=lambda claims: len({key for key, _, _ in claims}), default=[])
    if len({key for key, _, _ in claims}) < _FEWEST_ITEMS:
        return {}
    owners = _owners(claims, [key for key in main if key not in headed])
    items = {item.key: item for item in known}
    found: dict[Place, Item] = {}
    previous = None
    for index, label in enumerate(labels):
        # Each number counts once: exhibits number their pages from 1 again.
        if label and label.isdecimal() and int(label) in owners:
            owner = owners.pop(int(label))
            if owner != previous:
                found[index, 0] = items[owner]
            previous = owner
        elif label:
            previous = None
    return found


def _owners(claims: list[_Claim], keys: list[ItemKey]) -> dict[int, ItemKey]:
    """A table of contents gives only first pages, so there an entry runs until the next begins."""
    has_ranges = any(last for _, _, last in claims)
    firsts = sorted({first for _, first, _ in claims})
    before_next = dict(zip(firsts, [first - 1 for first in firsts[1:]], strict=False))
    owners: dict[int, ItemKey] = {}
    for wanted in keys:
        for key, first, last in claims:
            if key == wanted:
                end = last or (first if has_ranges else before_next.get(first, first))
                for number in range(first, end + 1):
                    owners.setdefault(number, key)
    return owners


def _claims(page: PageBlocks, known: list[Item]) -> Iterator[_Claim]:
    part, key = "I", None
    for line in _lines(page):
        if opening := PART.match(line):
            part, key = opening[1].upper(), None
            continue
        if item := ITEM.match(line):
            number, line = item["number"].upper(), line[item.end() :]
            parts = [each.part for each in known if each.number == number]
            key = (parts[0] if len(parts) == 1 else part, number)
        if key and (numbers := _PAGES.search(line)):
            for first, last in _RANGE.findall(numbers[0]):
                yield key, int(first), int(last) if last else None


def _lines(page: PageBlocks) -> Iterator[str]:
    for block in page:
        if not isinstance(block, TextBlock):
            if "Item" in block.markdown or "ITEM" in block.markdown:
                rows = (
                    " ".join(row.replace("|", " ").split()) for row in block.markdown.split("\n")
                )
                yield from (row for row in rows if len(row) <= _LONGEST_ENTRY)
        elif len(block.text) <= _LONGEST_ENTRY:
            yield block.text
