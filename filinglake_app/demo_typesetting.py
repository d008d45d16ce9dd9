"""Sets the demo's sources as HTML or PDF, in the manner of real filings.

A source is Markdown with `---` between pages. `#` is a centred heading, `##` a heading at the
margin and `^` a centred line. In a table, a heading spans the empty cells to its right.
"""

import re
import textwrap
from dataclasses import dataclass
from html import escape

import pymupdf


@dataclass(frozen=True)
class Paragraph:
    text: str
    bold: bool
    centred: bool


@dataclass(frozen=True)
class Table:
    headings: list[list[tuple[str, int]]]
    """Each level's texts, with the columns that each spans."""
    rows: list[list[str]]

    @property
    def has_figures(self) -> bool:
        return any(re.fullmatch(r"[$ (]*[0-9,.]+\)?", row[-1]) for row in self.rows)


Page = list[Paragraph | Table]

# In points, on US Letter.
_WIDTH, _HEIGHT, _MARGIN = 612, 792, 54
_FONT_SIZE, _LEADING, _FIGURE_COLUMN, _GUTTER = 10, 13, 72, 12
_CHARACTERS_PER_LINE = 112
_RULED = re.compile(r"Total |Net cash|Gross profit|Operating income|Income before")


def read_pages(source: str) -> list[Page]:
    pages = source.strip().split("\n\n---\n\n")
    return [[_block(text) for text in page.split("\n\n")] for page in pages]


def _block(text: str) -> Paragraph | Table:
    if text.startswith("|"):
        return _table([[c.strip() for c in line[1:-1].split("|")] for line in text.splitlines()])
    mark, _, rest = text.partition(" ")
    if mark in ("#", "##", "^"):
        return Paragraph(rest, bold=mark != "^", centred=mark != "##")
    return Paragraph(" ".join(text.split()), bold=False, centred=False)


def _table(lines: list[list[str]]) -> Table:
    rule = next(index for index, cells in enumerate(lines) if cells[0] == "---")
    headings = []
    for cells in lines[:rule]:
        starts = [index for index, text in enumerate(cells) if text or index == 0]
        ends = [*starts[1:], len(cells)]
        headings.append([(cells[a], b - a) for a, b in zip(starts, ends, strict=True)])
    return Table(headings, lines[rule + 1 :])


def to_html(pages: list[Page]) -> str:
    bodies = [
        "\n".join(_html_block(block) for block in _numbered(page, number))
        for number, page in enumerate(pages, start=1)
    ]
    body = '\n<hr style="page-break-after:always">\n'.join(bodies)
    return (
        '<html><head><meta charset="utf-8"></head>\n'
        f'<body style="font:10pt Times New Roman,serif">\n{body}\n</body></html>\n'
    )


def _numbered(page: Page, number: int) -> Page:
    return page if number == 1 else [*page, Paragraph(str(number), bold=False, centred=True)]


def _html_block(block: Paragraph | Table) -> str:
    if isinstance(block, Paragraph):
        style = "font-weight:700;" * block.bold + "text-align:center;" * block.centred
        return f'<p style="{style}">{escape(block.text)}</p>'
    align = "right" if block.has_figures else "left"
    rows = [
        "".join(
            f'<td colspan="{span}" style="text-align:{align}"><b>{escape(text)}</b></td>'
            for text, span in level
        )
        for level in block.headings
    ]
    for label, *cells in block.rows:
        style = f"text-align:{align};" + "border-top:1px solid;" * bool(_RULED.match(label))
        values = "".join(f'<td style="{style}">{escape(text)}</td>' for text in cells)
        rows.append(f"<td>{escape(label)}</td>{values}")
    return "\n".join(['<table style="width:100%">', *(f"<tr>{r}</tr>" for r in rows), "</table>"])


def to_pdf(pages: list[Page]) -> bytes:
    with pymupdf.open() as pdf:
        for number, page in enumerate(pages, start=1):
            sheet = _Sheet(pdf.new_page(width=_WIDTH, height=_HEIGHT))
            for block in page:
                sheet.add(block)
            sheet.finish(number)
        # A new id would be random.
        return bytes(pdf.tobytes(garbage=3, deflate=True, no_new_id=True))


class _Sheet:
    """One PDF page, filled from the top."""

    def __init__(self, page: pymupdf.Page) -> None:
        self._shape = page.new_shape()
        self._y = float(_MARGIN)

    def add(self, block: Paragraph | Table) -> None:
        if isinstance(block, Table):
            self._table(block)
        else:
            for line in textwrap.wrap(block.text, _CHARACTERS_PER_LINE, break_on_hyphens=False):
                self._y += _LEADING
                x, anchor = (_WIDTH / 2, 0.5) if block.centred else (_MARGIN, 0)
                self._write(line, x, anchor, bold=block.bold)
        self._y += _LEADING * 0.7

    def finish(self, number: int) -> None:
        if self._y > _HEIGHT - _MARGIN:
            raise ValueError(f"Page {number} of a demo filing is too long. Split it.")
        if number > 1:
            self._y = _HEIGHT - _MARGIN / 2
            self._write(str(number), _WIDTH / 2, 0.5)
        self._shape.commit()

    def _table(self, table: Table) -> None:
        columns = len(table.rows[0])
        width = _FIGURE_COLUMN if table.has_figures else (_WIDTH - 2 * _MARGIN) / columns
        rights = [_WIDTH - _MARGIN - width * (columns - 1 - index) for index in range(columns)]
        for level in table.headings:
            self._y += _LEADING + 2
            column = 0
            for text, span in level:
                left, right = rights[column] - width + _GUTTER, rights[column + span - 1]
                if not table.has_figures:
                    self._write(text, left, 0, bold=True)
                elif text:
                    self._write(text, (left + right) / 2, 0.5, bold=True)
                    self._rule(left, right, self._y + 3)
                column += span
        for row in table.rows:
            self._y += _LEADING + 2
            if table.has_figures:
                self._figures(row, rights)
            else:
                for text, right in zip(row, rights, strict=True):
                    self._write(text, right - width + _GUTTER, 0)

    def _figures(self, row: list[str], rights: list[float]) -> None:
        self._write(row[0], _MARGIN, 0)
        for text, right in zip(row[1:], rights[1:], strict=True):
            left = right - _FIGURE_COLUMN + _GUTTER
            if text.startswith("$"):
                self._write("$", left, 0)
            self._write(text.lstrip("$ "), right, 1)
            if _RULED.match(row[0]):
                self._rule(left, right, self._y - _FONT_SIZE)

    def _write(self, text: str, x: float, anchor: float, *, bold: bool = False) -> None:
        """`anchor` is the share of the text that lies left of `x`."""
        font = "tibo" if bold else "tiro"
        text = text.replace("—", "-")  # The standard fonts are written in Latin-1.
        x -= anchor * pymupdf.get_text_length(text, font, _FONT_SIZE)
        self._shape.insert_text((x, self._y), text, fontname=font, fontsize=_FONT_SIZE)

    def _rule(self, left: float, right: float, y: float) -> None:
        self._shape.draw_line((left, y), (right, y))
        self._shape.finish(width=0.5)
