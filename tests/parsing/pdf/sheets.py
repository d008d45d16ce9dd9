"""PDFs made to order, and what the parser makes of them."""

import pymupdf

from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings

SIZE, PITCH = 9, 13


class Sheet:
    """A letter page that is written from the top down."""

    def __init__(self, pdf=None, width=612, height=792):
        self.pdf = pymupdf.open() if pdf is None else pdf
        self.page = self.pdf.new_page(width=width, height=height)
        self.y = 80

    def put(self, x, text, align=0.0, bold=False, size=SIZE, rise=0, **style):
        """`align` is the share of the text that stands left of `x`."""
        font = "hebo" if bold else "helv"
        left = x - align * pymupdf.get_text_length(text, font, size)
        self.page.insert_text((left, self.y - rise), text, fontname=font, fontsize=size, **style)
        return self

    def down(self, lines=1):
        self.y += lines * PITCH
        return self

    def line(self, text, x=60, **style):
        return self.put(x, text, **style).down()

    def row(self, label, *cells, rights=(340, 410, 480, 550), x=60, **style):
        """A `$` stands at the left of its cell, and a `)` hangs past the digits."""
        if label:
            self.put(x, label, **style)
        for right, cell in zip(rights, cells, strict=False):
            if cell.startswith("$"):
                self.put(right - 58, "$", **style)
            if cell:
                self.put(right + 3 * cell.endswith(")"), cell.lstrip("$"), align=1, **style)
        return self.down()

    def rule(self, left, right):
        self.page.draw_line((left, self.y + 2.5), (right, self.y + 2.5), width=0.5)
        return self

    def statement(self, **place):
        self.line("Consolidated Statements of Income", bold=True).line("(in millions)")
        self.row("", "2023", "2022", bold=True, **place)
        self.row("Net sales", "$12,450", "$11,980", **place)
        self.row("Cost of sales", "(7,310)", "(7,025)", **place)
        return self.row("Gross profit", "$5,140", "$4,955", **place)

    def read(self, **settings):
        return read(self.pdf.tobytes(), **settings)


STATEMENT = {
    ("Net sales", "2023"): 12450,
    ("Net sales", "2022"): 11980,
    ("Cost of sales", "2023"): -7310,
    ("Cost of sales", "2022"): -7025,
    ("Gross profit", "2023"): 5140,
    ("Gross profit", "2022"): 4955,
}


def read(data, **settings):
    return parse_filing(data, "file.pdf", ParsingSettings(**settings)).documents[0]


def values(*tables):
    """Each number by its row's label and its column's headings."""
    return {
        (cell.row[-1] if cell.row else "", " > ".join(cell.column)): cell.value
        for table in tables
        for cell in table.cells
        if cell.value is not None
    }
