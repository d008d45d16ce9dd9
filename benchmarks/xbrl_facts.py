"""Ground truth from inline XBRL: the numbers that a filing tags as table cells.

Nothing here uses filinglake's readers. A fact is an amount, a share count or a per-share figure
that stands alone in a table cell. Dashes are left out, as any parser gets them right by luck.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from math import isclose
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from filinglake.parsing.model import Cell, Table

_NUMBER = re.compile(r"[\d,]*\.?\d+")
_AROUND_A_NUMBER = re.compile(r"\(\w{1,2}(?:, ?\w{1,2})*\)|[\s$€£()*†‡,+\-−–\u200b]")
_AMOUNT = re.compile(r"([^\w.]*)([\d,]*\.?\d+)\W*(?:\(\w\)\W*)*")
_MINUS_SIGNS = frozenset("(-−–")
_UNIT = re.compile(r"iso4217:|(?:^|:)shares$", re.IGNORECASE)
_HEADER = re.compile(r"<ix:header>.*?</ix:header>", re.DOTALL | re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?ix:[^>]*>", re.IGNORECASE)
_NUMBER_TAG = re.compile(r"<ix:nonfraction\b", re.IGNORECASE)
_EMPTY_TAG = re.compile(r"<((?:ix:\w+|div|span|a|p|title))\b([^<>]*)/>", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Fact:
    number: int
    """Which of the document's `ix:nonFraction` tags it is, from 0."""
    table: int
    """The same for all the facts of one `<table>`."""
    concept: str
    value: float
    """As printed: negative in parentheses."""
    scale: float
    period_start: date | None
    period_end: date


class Verdict(NamedTuple):
    """Each of these includes those before it."""

    value: bool
    """With its printed sign."""
    scale: bool
    period_end: bool


def read_facts(html: str) -> list[Fact]:
    """In the order of the document."""
    tree = LexborHTMLParser(_EMPTY_TAG.sub(r"<\1\2></\1>", _number_tags(html)))
    periods = {context.id: _period(context) for context in tree.css(r"xbrli\:context")}
    units = {
        unit.id
        for unit in tree.css(r"xbrli\:unit")
        if _UNIT.search(unit.css_first("xbrli\\:measure").text(strip=True))
    }
    facts = []
    tables: dict[int, int] = {}
    cells_seen = set()
    for tag in tree.css(r"ix\:nonfraction"):
        attributes, printed = tag.attributes, tag.text(strip=True)
        cell = _ancestor(tag, "td", "th")
        if cell is None or attributes["unitref"] not in units or not _NUMBER.fullmatch(printed):
            continue
        before, _, after = cell.text().partition(printed)
        value = float(printed.replace(",", ""))
        if not value or _AROUND_A_NUMBER.sub("", before + after) or cell.mem_id in cells_seen:
            continue
        cells_seen.add(cell.mem_id)
        facts.append(
            Fact(
                int(attributes["data-fact"]),
                tables.setdefault(_ancestor(cell, "table").mem_id, len(tables)),
                attributes["name"],
                -value if _printed_negative(cell, before) else value,
                10.0 ** int(attributes.get("scale") or 0),
                *periods[attributes["contextref"]],
            )
        )
    return facts


def strip_tags(html: str) -> str:
    """The filing as it would be without inline XBRL."""
    return _INLINE_TAG.sub("", _HEADER.sub("", html))


def printed_amount(cell: str) -> float | None:
    """The number in a cell that a peer left as text, read generously."""
    amount = _AMOUNT.fullmatch(cell)
    if amount is None:
        return None
    return float(amount[2].replace(",", "")) * (1 if _MINUS_SIGNS.isdisjoint(amount[1]) else -1)


def locate(facts: list[Fact], tables: list[Table]) -> list[Cell | None]:
    """For each fact the cell that prints its digits, for parsers that keep no trace of the tags.

    Each source table is paired with one parsed table (with its continuations), both in document
    order. Within a pair the numbers are aligned in order, and a cell serves one fact at most.
    """
    parsed: list[list[Cell]] = []
    for position, table in enumerate(tables):
        cells = [cell for cell in table.cells if cell.value]
        if parsed and table.continues == position - 1:
            parsed[-1] += cells
        else:
            parsed.append(cells)
    sources: dict[int, list[Fact]] = defaultdict(list)
    for fact in facts:
        sources[fact.table].append(fact)
    found: dict[Fact, Cell] = {}
    groups = list(sources.values())
    for group, position in zip(groups, _pair_in_order(groups, parsed), strict=True):
        cells = parsed[position]
        wanted = [abs(fact.value) for fact in group]
        printed = [abs(cell.value or 0) for cell in cells]
        used = 0
        for first, at, size in SequenceMatcher(None, wanted, printed, False).get_matching_blocks():
            found.update(zip(group[first : first + size], cells[at : at + size], strict=True))
            used = at + size if size else used
        parsed[position] = cells[used:]
    return [found.get(fact) for fact in facts]


def judge(fact: Fact, cell: Cell | None) -> Verdict:
    if cell is None or cell.value is None or not isclose(cell.value, fact.value):
        return Verdict(False, False, False)
    scale = cell.scale is not None and isclose(cell.scale, fact.scale)
    return Verdict(True, scale, scale and cell.period_end == fact.period_end)


def _pair_in_order(sources: list[list[Fact]], parsed: list[list[Cell]]) -> list[int]:
    """The parsed table for each source table, never going back, that shares the most numbers."""
    if not parsed:
        parsed.append([])
    holdings = [Counter(abs(cell.value or 0) for cell in cells) for cells in parsed]
    totals = [0] * len(parsed)
    choices = []
    for source in sources:
        wanted = Counter(abs(fact.value) for fact in source)
        best, came_from, reached = 0, [], []
        for position, held in enumerate(holdings):
            best = position if totals[position] > totals[best] else best
            came_from.append(best)
            reached.append(totals[best] + (wanted & held).total())
        totals = reached
        choices.append(came_from)
    position = totals.index(max(totals))
    pairs = []
    for came_from in reversed(choices):
        pairs.append(position)
        position = came_from[position]
    return pairs[::-1]


def _number_tags(html: str) -> str:
    first, *rest = _NUMBER_TAG.split(html)
    tags = (f'<ix:nonFraction data-fact="{number}"{text}' for number, text in enumerate(rest))
    return first + "".join(tags)


def _period(context: LexborNode) -> tuple[date | None, date | None]:
    days = {
        node.tag: date.fromisoformat(node.text(strip=True)[:10])
        for node in context.traverse()
        if node.tag in ("xbrli:startdate", "xbrli:enddate", "xbrli:instant")
    }
    return days.get("xbrli:startdate"), days.get("xbrli:enddate") or days.get("xbrli:instant")


def _ancestor(node: LexborNode | None, *tags: str) -> LexborNode | None:
    while node is not None and node.tag not in tags:
        node = node.parent
    return node


def _printed_negative(cell: LexborNode, before: str) -> bool:
    if not before.strip():
        left = cell.prev
        while left is not None and not left.is_element_node:
            left = left.prev
        return left is not None and left.text(strip=True).lstrip("$ ") == "("
    return not _MINUS_SIGNS.isdisjoint(before)
