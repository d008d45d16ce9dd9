"""Cuts the flow of an HTML document into its pages."""

from filinglake.parsing.blocks import Block, BlockPage, TextBlock
from filinglake.parsing.html.items import Item, Mark
from filinglake.parsing.pagination import PAGE_NUMBER, block_size, pages_of_stretch

# One numbered rule may be chance; this many are the filing's way of marking pages.
_MIN_NUMBERED_RULES = 3
# Without rules, it takes more: lists and footnotes count up too, but closer together.
_MIN_NUMBERED_PAGES = 5
_SHORTEST_PAGE_CHARACTERS = 100


def cut_pages(items: list[Item]) -> list[BlockPage]:
    """Follow the surest kind of break that the document has."""
    breaks = (
        _positions(items, Mark.PAGE_BREAK)
        or _positions(items, Mark.PAGE_COMMENT)
        or _rules_between_pages(items)
        or _after_page_numbers(items)
    )
    pages: list[BlockPage] = []
    for start, end in zip([0, *breaks], [*breaks, len(items)], strict=True):
        stretch = items[start:end]
        blocks: list[Block] = [item for item in stretch if isinstance(item, Block)]
        if not blocks and _positions(stretch, Mark.PICTURE):
            pages.append(BlockPage([], scanned=True))
        pages += pages_of_stretch(blocks, has_breaks=bool(breaks))
    return pages


def _positions(items: list[Item], mark: Mark) -> list[int]:
    return [position for position, item in enumerate(items) if item is mark]


def _rules_between_pages(items: list[Item]) -> list[int]:
    """The horizontal rules that come right after a page number."""
    rules = [
        position
        for position in _positions(items, Mark.RULE)
        if position
        and isinstance(before := items[position - 1], TextBlock)
        and PAGE_NUMBER.fullmatch(before.text)
    ]
    return rules if len(rules) >= _MIN_NUMBERED_RULES else []


def _after_page_numbers(items: list[Item]) -> list[int]:
    """The places after lone numbers that count up by one, a page apart. Counts may restart."""
    # Both are keyed by the number that would come next.
    runs: dict[int, list[int]] = {}
    reached: dict[int, int] = {}
    size = 0
    for position, item in enumerate(items):
        if not isinstance(item, Block):
            continue
        size += block_size(item)
        match = isinstance(item, TextBlock) and PAGE_NUMBER.fullmatch(item.text)
        # "3." opens a list's item.
        if match and match[1].isdecimal() and not match[0].endswith("."):
            number = int(match[1])
            is_next = size - reached.get(number, size) >= _SHORTEST_PAGE_CHARACTERS
            run = runs.pop(number, []) if is_next else []
            run.append(position + 1)
            if len(run) > len(runs.get(number + 1, ())):
                runs[number + 1], reached[number + 1] = run, size
    return sorted(end for run in runs.values() if len(run) >= _MIN_NUMBERED_PAGES for end in run)
