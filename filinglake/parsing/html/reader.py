"""Reads an HTML or inline XBRL document into pages of blocks."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from filinglake.parsing.blocks import BlockDocument
from filinglake.parsing.html.flow import FlowReader
from filinglake.parsing.html.nesting import check_nesting
from filinglake.parsing.html.pages import cut_pages
from filinglake.parsing.html.paragraph import Font
from filinglake.parsing.html.placed import lay_out_placed
from filinglake.parsing.html.preformatted import protect_typewritten
from filinglake.parsing.html.styles import class_declarations

# Inline XBRL is XHTML, where `<div/>` is an empty element. To an HTML parser it opens one.
_SELF_CLOSED = re.compile(r"<(?!td|br|hr|img|col)([a-zA-Z][\w:-]*+)[^<>]*+(?<=/)>")


def parse_html(text: str) -> LexborHTMLParser:
    text = _SELF_CLOSED.sub(lambda tag: f"{tag[0]}</{tag[1]}>", protect_typewritten(text))
    check_nesting(text)
    return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)


def read_html(text: str) -> BlockDocument:
    """The text that a browser would show, and the cover facts that inline XBRL tags."""
    tree = parse_html(text)
    if tree.body is None:
        return BlockDocument([])
    classes = class_declarations("".join(sheet.text() for sheet in tree.tags("style")))
    content = FlowReader(classes).read(tree.body, Font())
    return BlockDocument(
        cut_pages(lay_out_placed(content.items)), _cover_facts(tree) if "dei:" in text else {}
    )


def _cover_facts(tree: LexborHTMLParser) -> dict[str, list[str]]:
    facts: dict[str, list[str]] = {}
    for fact in tree.css('[name^="dei:"]'):
        if value := " ".join(fact.text().split()):
            name = (fact.attributes["name"] or "").removeprefix("dei:")
            facts.setdefault(name, []).append(value)
    return facts
