"""Lays blocks out as Markdown pages, each with its section and kind."""

import re
from collections import Counter, defaultdict

from filinglake.parsing.model import Page, Span, Table
from filinglake.parsing.structure.items import find_contents
from filinglake.parsing.structure.outline import Placed, outline
from filinglake.parsing.structure.statements import PageBlocks, find_statements

_SEPARATOR = "\n\n"
_DEEPEST_HEADING = 6
# A paragraph that starts like this would read as a heading, a table row or code.
_MARKUP = re.compile(r"#+(?: |$)|\||```|~~~")
_MINOR_STATEMENTS = ("comprehensive_income", "equity")


def build_pages(
    blocks: list[PageBlocks], labels: list[str | None], form: str | None, cover: int | None
) -> tuple[list[Page], list[Table]]:
    """A document's pages, and its tables in order. `cover` is the index of the SEC cover."""
    contents = find_contents(blocks)
    statements = find_statements(blocks, contents)
    statements_on = defaultdict(list)
    for statement in statements:
        statements_on[statement.page].append(statement.kind)

    pages: list[Page] = []
    tables: list[Table] = []
    for index, places in enumerate(outline(blocks, labels, form, cover, contents, statements)):
        page = _page(index + 1, blocks[index], places, tables)
        page.label = labels[index]
        if not places and pages:
            page.section = pages[-1].section
        page.statements = list(dict.fromkeys(statements_on[index]))
        if page.statements:
            page.kind = min(page.statements, key=lambda kind: kind in _MINOR_STATEMENTS)
        elif index == cover:
            page.kind = "cover"
        pages.append(page)
    return pages, tables


def _page(number: int, blocks: PageBlocks, places: list[Placed], tables: list[Table]) -> Page:
    texts: list[str] = []
    spans: list[Span] = []
    by_path: Counter[tuple[str, ...]] = Counter()
    by_kind: Counter[str] = Counter()
    start = 0
    for block, place in zip(blocks, places, strict=True):
        span = Span("text", start, start, " > ".join(place.path) or None)
        if isinstance(block, Table):
            text, span.kind, span.table = block.markdown, "table", len(tables)
            tables.append(block)
        elif place.is_heading:
            depth = min(max(len(place.path), 1), _DEEPEST_HEADING)
            text, span.kind, span.box = f"{'#' * depth} {block.text}", "heading", block.box
        else:
            text = f"\\{block.text}" if _MARKUP.match(block.text) else block.text
            span.box = block.box
        span.end = start + len(text)
        start = span.end + len(_SEPARATOR)
        texts.append(text)
        spans.append(span)
        by_path[place.path] += len(text)
        by_kind[place.kind] += len(text)
    kind = max(by_kind, key=by_kind.__getitem__, default="text")
    return Page(number, _SEPARATOR.join(texts), spans, _main_section(by_path), kind)


def _main_section(lengths: Counter[tuple[str, ...]]) -> str | None:
    """From the outermost level inwards, the branch that holds most of the page's text."""
    path: tuple[str, ...] = ()
    while True:
        branches: Counter[tuple[str, ...]] = Counter()
        for each, length in lengths.items():
            if each and each[: len(path)] == path:
                branches[each[: len(path) + 1]] += length
        branch = max(branches, key=branches.__getitem__, default=path)
        if branch == path:
            return " > ".join(path) or None
        path = branch
