"""Markdown as blocks, including the loose pipe tables of converted filings."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from filinglake.parsing.blocks import Block, BlockDocument, Grid, GridCell, TextBlock
from filinglake.parsing.html.reader import read_html
from filinglake.parsing.layout.fragments import is_figure
from filinglake.parsing.layout.lines import YEAR_HEADING
from filinglake.parsing.pagination import paginate

WRAPPED_LINE = 60
"""A line of this many characters that stops in mid-sentence was wrapped."""

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r" {0,3}(```|~~~)")
_RULE = re.compile(r"-{3,}|={3,}|\*{3,}|_{3,}")
_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_TABLE_START = re.compile(r"\s*<table[\s>]", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ \t-] .*\n){1,100}---\n")
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\((?:[a-z]+:|[./#]|[\w-]+[./][a-zA-Z])[^()]{0,2000}\)")
_SUPERSCRIPT = re.compile(r"<sup>\(?(\w{1,2})\)?</sup>(?<!st</sup>)(?<![nr]d</sup>)(?<!th</sup>)")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:a|b|i|u|p|em|strong|su[bp]|span|div|img|mark)(?:\s[^<>]{0,500})?>")
_EMPHASIS = re.compile(r"(?<![\w*\\])(\*{1,3}|_{1,3}|`)(?=[^\s*_])([^*_`]{1,2000}?)(?<=\S)\1(?!\w)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w{1,10};")
_ECHOED_NEGATIVE = re.compile(
    r"(?:(?P<currency>\$) )?-(?P<digits>[\d.,]+) \( (?P=digits) \) ?(?P<percent>%?)(?: \( % \))?"
)
_ECHOED_PERCENT = re.compile(r"(?P<figure>[^%]{1,20}%(?: \))?) \( (?:-?[\d.,]+ )?% \)")
_MARKUP = re.compile(r"[*_`<\[\\&]")


def read_markdown(text: str) -> BlockDocument:
    """Form feeds break pages. Otherwise they are cut between blocks."""
    text = _FRONT_MATTER.sub("", text.removeprefix("\ufeff").replace("\r\n", "\n"))
    sheets = _COMMENT.sub("", text).split("\f")
    return BlockDocument(
        [page for sheet in sheets for page in paginate(list(_blocks(sheet.splitlines())))]
    )


def _blocks(lines: list[str]) -> Iterator[Block]:
    position = 0
    while position < len(lines):
        line, start = lines[position], position
        position += 1
        if not line.strip() or _RULE.fullmatch(line.replace(" ", "")):
            continue
        if fence := _FENCE.match(line):
            position = _after(lines, position, fence[1])
            code = (line for line in lines[start + 1 : position] if not _FENCE.match(line))
            yield from (TextBlock(" ".join(line.split())) for line in code if line.strip())
        elif _TABLE_START.match(line):
            position = _after(lines, start, "</table>")
            pages = read_html("\n".join(lines[start:position])).pages
            yield from (block for page in pages for block in page.blocks)
        elif heading := _HEADING.match(line):
            yield from _text(heading[2].rstrip().rstrip("#"), level=len(heading[1]))
        elif _starts_table(lines, start):
            while position < len(lines) and "|" in lines[position]:
                position += 1
            yield from _table(lines[start:position])
        elif level := _underlined_level(lines, start):
            yield from _text(line, level)
        else:
            while position < len(lines) and _continues(lines, position):
                position += 1
            yield from _text(" ".join(line.lstrip("> ") for line in lines[start:position]))


def _after(lines: list[str], start: int, closing: str) -> int:
    closers = (n + 1 for n in range(start, len(lines)) if closing in lines[n].lower())
    return next(closers, len(lines))


def _starts_table(lines: list[str], position: int) -> bool:
    """A lone line with a pipe in it is text, such as `Apple Inc. | 2022 Form 10-K | 11`."""
    line, following = lines[position], lines[position + 1 : position + 2]
    if "|" not in line or not following or "|" not in following[0]:
        return False
    return (
        _is_delimiter(following[0])
        or line.lstrip().startswith("|")
        or line.count("|") == following[0].count("|")
    )


def _is_delimiter(line: str) -> bool:
    return "-" in line and not line.strip("|-: \t")


def _underlined_level(lines: list[str], position: int) -> int | None:
    under = lines[position + 1].strip() if position + 1 < len(lines) else ""
    return {"=": 1, "-": 2}.get(under[0]) if _RULE.fullmatch(under) else None


def _continues(lines: list[str], position: int) -> bool:
    """Converted text puts headings and paragraphs on adjacent lines, so only sentences go on."""
    before, line = lines[position - 1].strip(), lines[position].strip().lstrip("> ")
    if not line or before[-1] in ".:!?" or _LIST_ITEM.match(line) or line[0] in "#`~<":
        return False
    if _starts_table(lines, position) or _RULE.fullmatch(line):
        return False
    unfinished = before[-1].isalpha() or before[-1] in ",;"
    return line[0].islower() or (unfinished and len(before) >= WRAPPED_LINE)


def _text(source: str, level: int | None = None) -> Iterator[TextBlock]:
    source = source.strip()
    if source[:2] in ("* ", "+ ", "- "):
        source = "• " + source[2:]
    text, stress = _plain(source)
    if text:
        yield TextBlock(text, bold=stress >= 2, italic=stress % 2 == 1, level=level)


def _plain(source: str) -> tuple[str, int]:
    """The text without its markup, and how many marks of emphasis enclose all of it."""
    stress = 0
    if _MARKUP.search(source):
        source = _SUPERSCRIPT.sub(r" (\1)", _LINK.sub(r"\1", source))
        source = _TAG.sub("", _LINE_BREAK.sub(" ", source)).strip()
        for _ in range(2):  # Bold may enclose italic.
            if (whole := _EMPHASIS.fullmatch(source)) and whole[1] != "`":
                stress |= len(whole[1])
            source = _EMPHASIS.sub(r"\2", source)
        source = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", source))
    return " ".join(source.split()), stress


def _table(lines: list[str]) -> Iterator[Grid]:
    # Without outer pipes, a line that starts with one has an empty first cell.
    bordered = all(line.lstrip().startswith("|") for line in lines)
    rows = []
    for number, line in enumerate(lines):
        if _is_delimiter(line) and (number == 1 or "----" in line):
            continue
        row = []
        for column, source in enumerate(_CELL_BORDER.split(line)[bordered:]):
            text, stress = _plain(source.strip())
            if text:
                row.append(GridCell(_without_echo(text), column, bold=stress >= 2))
        if row:
            rows.append(row)
    if rows:
        _span_headings(rows)
        yield Grid(rows)


def _without_echo(cell: str) -> str:
    """Some converters print a number twice: `-150 ( 150 )`, `12% ( 12 % )`, `( 3 )% ( % )`."""
    if cell[-1] != ")":
        return cell
    if negative := _ECHOED_NEGATIVE.fullmatch(cell):
        return f"{negative['currency'] or ''}({negative['digits']}){negative['percent']}"
    echoed = _ECHOED_PERCENT.fullmatch(cell)
    return echoed["figure"] if echoed else cell


def _span_headings(rows: list[list[GridCell]]) -> None:
    """Markdown has no spans: a converter leaves a heading in one of its columns."""
    for row, below in pairwise(rows):
        headings = [cell for cell in row if cell.column]
        under = [cell for cell in below if cell.column]
        if not headings or any(map(_is_amount, headings + under)):
            return
        if len(under) <= len(headings) or len(under) % len(headings):
            continue
        width = len(under) // len(headings)
        shares = [
            (under[n].column, under[n + width - 1].column) for n in range(0, len(under), width)
        ]
        pairs = list(zip(headings, shares, strict=True))
        if all(first <= cell.column <= last for cell, (first, last) in pairs):
            for cell, (first, last) in pairs:
                cell.column, cell.column_span = first, last - first + 1


def _is_amount(cell: GridCell) -> bool:
    return is_figure(cell.text) and not YEAR_HEADING.fullmatch(cell.text)
