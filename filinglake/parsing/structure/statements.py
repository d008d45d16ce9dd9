"""Finds the pages of the primary financial statements."""

import re
from dataclasses import dataclass

from filinglake.parsing.blocks import TextBlock
from filinglake.parsing.identity.companies import LEGAL_WORDS
from filinglake.parsing.model import Table
from filinglake.parsing.structure.vocabulary import STATEMENTS

PageBlocks = list[TextBlock | Table]

_LONGEST_TITLE = 260
# A title can be the first rows of its own table.
_TITLE_ROWS = 5
_FEWEST_FIGURES = 6
# With no title to go by, a shorter table is a summary.
_FEWEST_ROWS = 14
# The statements are printed together, with at most an audit report between.
_WIDEST_GAP = 3
_LONGEST_STATEMENT = 4
# More prose than this above a table means that the page is not a statement's second.
_PROSE_CHARS = 250
# A long block with a figure for every so many characters is a table that was read as text.
_CHARS_PER_FIGURE = 40
# A filer's own set has the three main statements, and at least one of the others.
_KINDS_IN_FULL_SET = 4

_MAIN_KINDS = {"balance_sheet", "income_statement", "cash_flow"}

_CUE = re.compile(r"statement|balance sheet|consolidated (?:results|cash)|loss account")
_TITLE = re.compile("|".join(f"(?P<{kind}>{each.title})" for kind, each in STATEMENTS.items()))
_NAME_END = "|".join([*map(re.escape, sorted(LEGAL_WORDS)), "subsidiary", "subsidiaries"])
# What may stand before the title on its line: a company's name, then qualifiers.
_BEFORE_TITLE = re.compile(
    rf"(?:.{{0,100}}?(?:\b(?:{_NAME_END}|statements|contents|\d+)\b[.,)]*|[:–—-]) )?"
    r"(?:\(?(?:condensed|consolidated|combined|unaudited|interim|and|u\.s\.|gaap|preliminary|group"
    r"|comparative)\)?,? )*"
)
_AFTER_TITLE = re.compile(
    r"\W*(?:$|(?:and|&|unaudited|continued|cont|concluded|in|dollars|amounts|for|as|at|loss|income"
    r"|deficit|equity|earnings|usd|us|all|millions|thousands|expressed|years?|fiscal|three|six"
    r"|nine|twelve|quarters?|condensed|page|note|december|\d+|[a-z]+ \d)\b"
    rf"|[\w&.,'’ -]{{1,60}}\b(?:{_NAME_END})\b)"
)
_NOT_PRIMARY = re.compile(
    r"parent|consolidating|guarantor|pro forma|reconcil|non-gaap|selected|summary|supplement"
    r"|notes to|analysis|schedule [iv]+\b"
)
_FIGURE = re.compile(r"\d[,.]\d|\| \(?\$? ?\d")
_REVENUE_LINE = re.compile(
    r"^\| (?:total |net |operating )*(?:revenue|sales|interest income)", re.M
)
_EXPENSE_LINE = re.compile(r"expenses|cost of")
_NOTES = re.compile(r"notes to (?:[\w()]+ ){0,5}(?:financial )?statements")


@dataclass(slots=True)
class Found:
    kind: str
    page: int
    """Counts from 0."""
    position: int
    """Of the block that opens it on this page."""
    title: str
    continued: bool = False
    titled: bool = True


def titled_statement(line: str) -> str | None:
    """The kind of statement that this line is the title of."""
    if len(line) > _LONGEST_TITLE:
        return None
    lower = line.lower()
    title = _CUE.search(lower) and _TITLE.search(lower)
    if (
        title
        and _BEFORE_TITLE.fullmatch(lower, 0, title.start())
        and _AFTER_TITLE.match(lower, title.end())
        and not _NOT_PRIMARY.search(lower)
        and not line[0].islower()
    ):
        return title.lastgroup
    return None


def is_notes_title(line: str) -> bool:
    if len(line) > _LONGEST_TITLE:
        return False
    lower = line.lower()
    title = _NOTES.search(lower)
    return bool(
        title
        and _BEFORE_TITLE.fullmatch(lower, 0, title.start())
        and _AFTER_TITLE.match(lower, title.end())
        and not lower.endswith("statements.")
    )


def find_statements(pages: list[PageBlocks], contents: dict[int, range]) -> list[Found]:
    """Each page of each primary statement, in order."""
    found = [
        part
        for index in range(len(pages))
        for part in _titled_on(pages, index, contents.get(index, range(0)))
    ]
    titled = {part.page for part in found}
    found += [
        part
        for index, page in enumerate(pages)
        if index not in titled
        for part in _untitled_on(page, index)
    ]
    primary = _primary(found, pages)
    # A report has no statement of equity alone, but a single page of one can.
    return primary if len(pages) == 1 or any(part.kind in _MAIN_KINDS for part in primary) else []


def _untitled_on(page: PageBlocks, index: int) -> list[Found]:
    """Tables with all the lines of a statement. A title can be a picture, or oddly worded."""
    tables = [(position, block) for position, block in enumerate(page) if isinstance(block, Table)]
    body = "\n".join(table.markdown for _, table in tables).lower()
    if body.count("\n") < _FEWEST_ROWS or any(map(_is_prose, page[: tables[0][0]])):
        return []
    return [
        Found(kind, index, tables[0][0], statement.name, titled=False)
        for kind, statement in STATEMENTS.items()
        if statement.signature and all(line.search(body) for line in statement.signature)
    ]


def _titles(page: PageBlocks) -> list[tuple[int, str, str]]:
    titles: list[tuple[int, str, str]] = []
    for position, block in enumerate(page):
        if isinstance(block, TextBlock):
            lines = [block.text]
        else:
            top = block.markdown.split("\n", _TITLE_ROWS)[:_TITLE_ROWS]
            lines = [cell.strip() for row in top for cell in row.split("|")[1:3]]
            lines.append(block.title or "")
        for line in lines:
            if kind := titled_statement(line):
                if not titles or titles[-1][1] != kind:
                    titles.append((position, kind, line))
                break
    return titles


def _titled_on(pages: list[PageBlocks], index: int, listed: range) -> list[Found]:
    page = pages[index]
    titles = [title for title in _titles(page) if title[0] not in listed]
    found = []
    for number, (position, kind, title) in enumerate(titles):
        is_last = number == len(titles) - 1
        body = _body(page[position : None if is_last else titles[number + 1][0]])
        if _lists_statements(body):
            continue
        parts = [Found(kind, index, position, title)] if _has_figures(body) else []
        for following in range(index + 1, min(index + _LONGEST_STATEMENT, len(pages))):
            rest = _before_any_title(pages[following]) if is_last else []
            if not _continues(kind, title, body if parts else "", rest):
                break
            parts.append(Found(kind, following, 0, title, continued=bool(parts)))
            body += "\n" + _body(rest)
            is_last = len(rest) == len(pages[following])
        if kind == "comprehensive_income" and _starts_from_revenue(body):
            for part in parts:
                part.kind = "income_statement"
        if parts and _has_its_lines(parts[0].kind, title, body):
            found += parts
    return found


def _has_its_lines(kind: str, title: str, body: str) -> bool:
    """Under a title that is repeated on each page, only some of the lines stand."""
    is_repeated = "continued" in title.lower() or kind == "balance_sheet"
    return (any if is_repeated else all)(line.search(body) for line in STATEMENTS[kind].lines)


def _body(blocks: PageBlocks) -> str:
    """The tables, and the short lines of a table that was not recognised as one."""
    lines = (
        block.markdown if isinstance(block, Table) else block.text
        for block in blocks
        if not _is_prose(block)
    )
    return "\n".join(lines).lower()


def _is_prose(block: TextBlock | Table) -> bool:
    if isinstance(block, Table) or len(block.text) <= _PROSE_CHARS:
        return False
    return len(_FIGURE.findall(block.text)) * _CHARS_PER_FIGURE < len(block.text)


def _has_figures(body: str) -> bool:
    return len(_FIGURE.findall(body)) >= _FEWEST_FIGURES


def _lists_statements(body: str) -> bool:
    """An index to the statements has their titles as its rows, and page numbers as its figures."""
    rows = (row for row in body.split("\n") if row.startswith("|") and _CUE.search(row))
    return len({title.lastgroup for row in rows if (title := _TITLE.search(row))}) > 2


def _starts_from_revenue(body: str) -> bool:
    return bool(_REVENUE_LINE.search(body) and _EXPENSE_LINE.search(body))


def _before_any_title(page: PageBlocks) -> PageBlocks:
    titles = _titles(page)
    blocks = page[: titles[0][0]] if titles else page
    for position, block in enumerate(blocks):
        if isinstance(block, TextBlock) and (_is_prose(block) or is_notes_title(block.text)):
            return blocks[:position]
    return blocks


def _continues(kind: str, title: str, body: str, rest: PageBlocks) -> bool:
    """Whether the top of the next page is more of the statement that `body` begins."""
    table = next((block for block in rest if isinstance(block, Table)), None)
    if table is None:
        return False
    if not body:
        return True
    last = STATEMENTS[kind].last
    if last.search(body):
        return table.continues is not None
    # A statement in several accounts, such as an insurer's, gives each a title of its own.
    is_unfinished = not _has_its_lines(kind, title, body)
    return is_unfinished or table.continues is not None or bool(last.search(_body(rest)))


def _primary(found: list[Found], pages: list[PageBlocks]) -> list[Found]:
    """The runs of statements that hold the most kinds.

    A discussion or a note may print one or two under the same titles, for a segment or a parent.
    """
    runs: list[list[Found]] = []
    for part in sorted(found, key=lambda part: (part.page, part.position)):
        if runs and _are_together(pages, runs[-1][-1].page, part.page):
            runs[-1].append(part)
        else:
            runs.append([part])
    primary: list[Found] = []
    runs = list(map(_completed, runs))
    for run in sorted(runs, key=_strength, reverse=True):
        kinds = {part.kind for part in run}
        taken = {part.kind for part in primary}
        # Subsidiaries that file with their parent each have a full set.
        is_full_set = len(kinds) >= max(len(taken), _KINDS_IN_FULL_SET)
        primary += run if is_full_set else [part for part in run if part.kind not in taken]
    return sorted(primary, key=lambda part: (part.page, part.position))


def _are_together(pages: list[PageBlocks], first: int, second: int) -> bool:
    """Pages of nothing but tables part no statements: they are schedules, or statements too."""
    between = (block for page in pages[first + 1 : second] for block in page)
    return second - first <= _WIDEST_GAP or not any(map(_is_prose, between))


def _completed(run: list[Found]) -> list[Found]:
    """Untitled tables count only where they make a whole set, each for a kind that has no title."""
    titled = [part for part in run if part.titled]
    missing = _MAIN_KINDS - {part.kind for part in titled}
    first = {part.kind: part for part in reversed(run) if part.kind in missing}
    return [*titled, *first.values()] if first.keys() == missing else titled


def _strength(run: list[Found]) -> tuple[int, int]:
    return len({part.kind for part in run}), len({part.kind for part in run if part.titled})
