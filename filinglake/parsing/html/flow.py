"""Walks the element tree in reading order, with recursion only for tables and placed boxes."""

import re

from selectolax.lexbor import LexborNode

from filinglake.parsing.html.grids import GridBuilder
from filinglake.parsing.html.items import Content, Item, Mark
from filinglake.parsing.html.paragraph import Font, Paragraph, leading_space, without_zero_width
from filinglake.parsing.html.placed import place
from filinglake.parsing.html.preformatted import read_preformatted
from filinglake.parsing.html.styles import Style, parse_style

_BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2",
    "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "menu", "nav", "ol", "p", "pre",
    "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
})  # fmt: skip
_UNSEEN_TAGS = frozenset({
    "head", "iframe", "ix:header", "ix:hidden", "noscript", "script", "select", "style",
    "template", "title", "xml",
})  # fmt: skip
_TAG_STYLES = {
    "b": "font-weight:bold",
    "strong": "font-weight:bold",
    "th": "font-weight:bold",
    "i": "font-style:italic",
    "em": "font-style:italic",
    "sup": "vertical-align:super",
} | {f"h{level}": "font-weight:bold" for level in range(1, 7)}
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_FONT_TAG_POINTS = {"1": 7.5, "2": 10, "3": 12, "4": 13.5, "5": 18, "6": 24, "7": 36}
_TAG_MARKS = {"hr": Mark.RULE, "img": Mark.PICTURE, "page": Mark.PAGE_COMMENT}
_SPECIAL_TAGS = {"br", "table", "pre", "ix:nonfraction", *_TAG_MARKS, *_HEADING_LEVELS}
_PAGE_COMMENT = re.compile(r"\s*(?:page ?break|field: page;)", re.IGNORECASE)

# Filings nest tables and placed boxes a few deep. Deeper ones are read as plain containers, which
# bounds the recursion.
_MAX_DEPTH = 30


class FlowReader:
    def __init__(self, classes: dict[str, str]) -> None:
        self._classes = classes
        self._paragraph = Paragraph()
        self._fonts: dict[tuple[Font, Style], Font] = {}

    def read(self, root: LexborNode, font: Font, indent: float = 0.0, depth: int = 0) -> Content:
        """The content of an element whose own style is already in `font` and `indent`."""
        content = Content([])
        items = content.items
        paragraph = self._paragraph
        # For each open element: what follows it, and the state to go back to.
        opened: list[tuple[LexborNode | None, Font, float, bool, bool, bool]] = []
        side_by_side = seen_text = False
        spaces = 0.0
        node = root.first_child
        while True:
            if node is None:
                if not opened:
                    break
                node, font, indent, side_by_side, block, break_after = opened.pop()
                if block and paragraph.length:
                    items.append(paragraph.take())
                if break_after:
                    items.append(Mark.PAGE_BREAK)
                continue

            tag = node.tag
            if tag == "-text":
                text = node.text_content or ""
                if not text.isascii():
                    text = without_zero_width(text)
                    if not seen_text and text[:1].isspace():
                        spaces += leading_space(text)
                visible = text.strip()
                if visible and not font.invisible:
                    if not seen_text:
                        seen_text = True
                        content.indent = indent + spaces
                        content.raised = font.raised
                    elif not font.raised:
                        content.raised = False
                    if paragraph.line_ended:
                        paragraph.line_ended = False
                        # After a line break, a small letter shows that the sentence runs on.
                        if not visible[0].islower():
                            items.append(paragraph.take())
                    paragraph.add(text, visible, font)
                elif text and paragraph.length:
                    paragraph.parts.append(" ")
                node = node.next
                continue
            if tag == "-comment":
                if _PAGE_COMMENT.match(node.comment_content or ""):
                    self._end_paragraph(items)
                    items.append(Mark.PAGE_COMMENT)
                node = node.next
                continue

            attributes = node.attributes
            style = self._style(tag, attributes)
            if style.hidden or tag in _UNSEEN_TAGS:
                node = node.next
                continue
            block = tag in _BLOCK_TAGS if style.block is None else style.block
            block = (block and not side_by_side) or style.break_after
            if paragraph.length:
                if block or style.break_before:
                    items.append(paragraph.take())
                elif style.gap or side_by_side:
                    paragraph.parts.append(" ")
            if style.break_before:
                items.append(Mark.PAGE_BREAK)
            opened.append((node.next, font, indent, side_by_side, block, style.break_after))
            font = self._font(font, style)
            indent += style.indent
            side_by_side = style.side_by_side or (side_by_side and style.block is None)

            if style.position and depth < _MAX_DEPTH and tag not in _SPECIAL_TAGS:
                self._end_paragraph(items)
                inside = self.read(node, font, 0, depth + 1).items
                items += place(inside, *style.position, (node.parent or root).mem_id)
                node = None
            elif tag not in _SPECIAL_TAGS:
                node = node.first_child
            elif tag == "table" and depth < _MAX_DEPTH:
                self._end_paragraph(items)
                items += self._table(node, font, depth + 1)
                node = None
            elif tag == "pre":
                self._end_paragraph(items)
                items += read_preformatted(node.text())
                node = None
            else:
                if tag == "ix:nonfraction":
                    content.concept = content.concept or attributes.get("name")
                elif tag == "br" and paragraph.length:
                    if paragraph.line_ended:
                        items.append(paragraph.take())
                    else:
                        paragraph.line_ended = True
                        paragraph.parts.append(" ")
                elif tag in _HEADING_LEVELS:
                    font = font._replace(level=_HEADING_LEVELS[tag])
                elif tag in _TAG_MARKS:
                    if tag != "img":
                        self._end_paragraph(items)
                    items.append(_TAG_MARKS[tag])
                node = node.first_child
        self._end_paragraph(items)
        return content

    def _table(self, table: LexborNode, font: Font, depth: int) -> list[Item]:
        builder = GridBuilder()
        for group in table.iter():
            if group.tag == "caption":
                builder.add_items(self.read(group, font, 0, depth).items)
                continue
            style = self._style(group.tag, group.attributes)
            if not style.hidden:
                group_font = self._font(font, style)
                for row in group.iter():
                    if row.tag == "tr":
                        self._row(row, group_font, depth, builder)
        return builder.finish()

    def _row(self, row: LexborNode, font: Font, depth: int, builder: GridBuilder) -> None:
        row_style = self._style("tr", row.attributes)
        if row_style.hidden:
            return
        if row_style.break_before:
            builder.add_items([Mark.PAGE_BREAK])
        font = self._font(font, row_style)
        for cell in row.iter():
            attributes = cell.attributes
            # Most cells are spacers, which matter only for the columns that they take up.
            first = cell.first_child
            is_blank = first is None or (first.next is None and first.text_content == "\xa0")
            style = self._style(cell.tag, attributes)
            if style.hidden or not cell.is_element_node:
                continue
            content = None
            if not is_blank:
                content = self.read(cell, self._font(font, style), style.indent, depth)
            builder.add_cell(content, attributes.get("colspan"), attributes.get("rowspan"))
        builder.end_row()
        if row_style.break_after:
            builder.add_items([Mark.PAGE_BREAK])

    def _style(self, tag: str | None, attributes: dict[str, str | None]) -> Style:
        declarations = attributes.get("style") or ""
        if self._classes and (names := attributes.get("class")):
            inherited = ";".join(self._classes.get(name, "") for name in names.split())
            declarations = f"{inherited};{declarations}"
        if tag in _TAG_STYLES:
            declarations = f"{_TAG_STYLES[tag]};{declarations}"
        elif tag == "font" and (points := _FONT_TAG_POINTS.get(attributes.get("size") or "")):
            declarations = f"font-size:{points}pt;{declarations}"
        if "hidden" in attributes:
            declarations = f"display:none;{declarations}"
        return parse_style(declarations)

    def _font(self, outer: Font, style: Style) -> Font:
        font = self._fonts.get((outer, style))
        if font is None:
            font = self._fonts[outer, style] = Font(
                outer.bold if style.bold is None else style.bold,
                outer.italic if style.italic is None else style.italic,
                style.size or outer.size,
                outer.level,
                outer.raised or style.raised,
                outer.invisible if style.invisible is None else style.invisible,
            )
        return font

    def _end_paragraph(self, items: list[Item]) -> None:
        if self._paragraph.length:
            items.append(self._paragraph.take())
