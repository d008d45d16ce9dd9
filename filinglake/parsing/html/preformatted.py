"""Typewritten text inside HTML, which the plain-text reader lays out."""

import re

from filinglake.parsing.html.items import Item, Mark
from filinglake.parsing.pagination import SHEET_BREAK
from filinglake.parsing.text.reader import read_text

_PRE = re.compile(r"<pre\b.*?(?:</pre>|\Z)", re.IGNORECASE | re.DOTALL)
_EDGAR_TAG = re.compile(r"<(?=/?(?:table|caption|s|c|fn|page)>)", re.IGNORECASE)
_CELL = re.compile(r"<td\b", re.IGNORECASE)
_LAYOUT_TAG = re.compile(r"<(?:p|br|td|pre|li|h[1-6]|span|font)\b", re.IGNORECASE)
_SHELL_TAG = re.compile(r"</?(?:html|body|div)\b[^<>]*>", re.IGNORECASE)
# With fewer lines than this to each tag, it is the tags that lay the text out.
_LINES_PER_SHELL_TAG = 20


def protect_typewritten(html: str) -> str:
    """Keep EDGAR's plain-text tags as text: to an HTML parser, `<TABLE>` would reorder it."""
    if not _LAYOUT_TAG.search(html):
        text, shell_tags = _SHELL_TAG.subn("", html)
        if text.count("\n") > _LINES_PER_SHELL_TAG * max(shell_tags, 1):
            html = f"<pre>{text}"
    return _PRE.sub(_escape_edgar_tags, html)


def read_preformatted(text: str) -> list[Item]:
    items: list[Item] = []
    for number, sheet in enumerate(SHEET_BREAK.split(text)):
        if number:
            items.append(Mark.PAGE_BREAK)
        items += [block for page in read_text(sheet).pages for block in page.blocks]
    return items


def _escape_edgar_tags(pre: re.Match[str]) -> str:
    return pre[0] if _CELL.search(pre[0]) else _EDGAR_TAG.sub("&lt;", pre[0])
