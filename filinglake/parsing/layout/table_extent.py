"""Which lines of a column of the page form tables."""

import re
from collections.abc import Collection, Iterator

from filinglake.parsing.dates import MONTH, YEAR
from filinglake.parsing.layout.fragments import Fragment
from filinglake.parsing.layout.lines import BLANK_LINE, HALF_LINE, NEXT_LINE, Line

# Lengths are in ems, between baselines.
LARGEST_ROW_GAP = 5.0
"""Three blank lines end a table."""
HEADING_GAP = 2.6
"""A heading stands at most one blank line above the next."""
ALIGNED = 1.2
"""Right edges of one column differ by a closing parenthesis or a percent sign."""
TITLE_SIZE = 1.4
"""Type this many times the size of a table's is no column heading."""
WRAP_GAP = 1.4
"""The lines of one cell are no further apart."""
OVERHANG = 2.0
"""A label may reach this far into the values. A line that goes further is prose."""
CENTRED = 2.0
"""A title's middle is this near to its table's."""
HEADING_OVERHANG = 3.0
"""A heading's middle lies at most this far left of the first values."""
MOST_LABEL_LINES = 8
"""More lines in a row without a second cell are prose between two tables."""
MOST_WRAPPED_LINES = 2
"""A label, or a caption between two rows, takes no more lines before the one with figures."""
MOST_RUNNING_PARTS = 3
"""A header or footer has a left, a middle and a right part."""
SENTENCE_CHARACTERS = 60
"""A longer line that ends in a full stop is prose."""
STUB_SHARE = 0.2
"""Row labels start within this share of the width."""

PERIOD = re.compile(
    rf"\b(?:{YEAR}|ended|ending|as of|fiscal|quarters?|months|weeks|years?|{MONTH} \d\d?)\b",
    re.IGNORECASE,
)


def find_tables(lines: list[Line], left: float, right: float) -> Iterator[tuple[int, int]]:
    """The start and end of each table in `lines`, whose text runs from `left` to `right`."""
    stub_limit = left + STUB_SHARE * (right - left)
    floor = position = 0
    while position < len(lines):
        if len(lines[position].fragments) == 1 or _is_running_line(lines, position):
            position += 1
            continue
        end = _find_end(lines, position, stub_limit)
        start = _find_start(lines, position, end, floor, stub_limit)
        if _is_table(lines[start:end], headed=start < position):
            yield start, end
            floor = end
        position = end


def _is_running_line(lines: list[Line], position: int) -> bool:
    """The first or last line of a page, set apart, with a left and a right part."""
    line = lines[position]
    if len(lines) < 2 or 0 < position < len(lines) - 1 or len(line.fragments) > MOST_RUNNING_PARTS:
        return False
    neighbour = lines[position - 1 if position else 1]
    if abs(line.baseline - neighbour.baseline) < BLANK_LINE * line.size:
        return False
    if position:
        rights = [cell.right for cell in neighbour.fragments[1:]]
        return not (neighbour.has_figures and _lines_up(line, rights, len(neighbour.fragments)))
    return not all(PERIOD.search(cell.text) for cell in line.fragments[1:])


def _is_table(lines: list[Line], headed: bool) -> bool:
    rows = [line for line in lines if len(line.fragments) > 1]
    if len(rows) > 1:
        return True
    figures = sum(cell.figure for cell in rows[0].fragments[1:])
    return rows[0].has_figures and (headed or figures > 1)


def _values_start(line: Line, stub_limit: float) -> float:
    first = line.fragments[0]
    return first.left if first.left > stub_limit else line.fragments[1].left


def _find_end(lines: list[Line], first: int, stub_limit: float) -> int:
    last = lines[first]
    figures = last if last.has_figures else None
    values_start = _values_start(last, stub_limit)
    end = first + 1
    rights = {round(cell.right) for cell in last.fragments[1:]} if figures else set()
    crossing = labels = 0
    for position in range(first + 1, len(lines)):
        line = lines[position]
        gap = (line.baseline - lines[position - 1].baseline) / max(line.size, last.size)
        if gap > LARGEST_ROW_GAP:
            break
        if len(line.fragments) == 1:
            only = line.fragments[0]
            if only.size > TITLE_SIZE * last.size and not figures:
                break
            if (
                only.left < values_start - line.size
                and only.right > values_start + OVERHANG * line.size
            ):
                crossing += 1
                if crossing > MOST_WRAPPED_LINES or (
                    only.text[-1] == "." and len(only.text) > SENTENCE_CHARACTERS
                ):
                    break
            if end == position and _ends_row(only, gap, last, values_start):
                end += 1
            elif (labels := labels + 1) > MOST_LABEL_LINES:
                break
            continue
        if _is_running_line(lines, position):
            break
        if line.has_figures:
            interrupted = crossing or gap > HEADING_GAP or labels > MOST_WRAPPED_LINES
            if figures and interrupted and not _lines_up(line, rights, len(figures.fragments)):
                break
            rights.update([round(cell.right) for cell in line.fragments[1:]])
            start = _values_start(line, stub_limit)
            values_start = min(values_start, start) if figures else start
            figures = line
        elif crossing or (figures and _heads_new_table(line, gap, figures, stub_limit)):
            break
        elif not figures:
            values_start = min(values_start, _values_start(line, stub_limit))
        last, end = line, position + 1
        crossing = labels = 0
    return end


def _ends_row(only: Fragment, gap: float, row: Line, values_start: float) -> bool:
    """Whether a lone fragment under a row is its total or the rest of one of its cells."""
    if only.figure:
        return gap < HEADING_GAP and any(
            cell.figure and abs(cell.right - only.right) < ALIGNED * only.size
            for cell in row.fragments[1:]
        )
    if gap > WRAP_GAP:
        return False
    if only.left < values_start - only.size:
        return only.right < values_start and (only.text[0].islower() or gap < HALF_LINE)
    return any(not cell.figure and _overlap(cell, only) for cell in row.fragments[1:])


def _overlap(one: Fragment, other: Fragment) -> bool:
    return one.left < other.right and other.left < one.right


def _lines_up(line: Line, rights: Collection[float], cells_above: int) -> bool:
    """Whether two thirds of a row's values end where those of earlier rows do."""
    slack = ALIGNED * line.size
    values = line.fragments[1:]
    matched = sum(any(abs(cell.right - right) < slack for right in rights) for cell in values)
    return 3 * matched >= 2 * min(len(values), cells_above - 1)


def _heads_new_table(line: Line, gap: float, figures: Line, stub_limit: float) -> bool:
    """Whether words under a row of figures are new headings rather than values or wrapped text."""
    cells = line.fragments
    labelled = cells[0].left <= stub_limit
    values = cells[labelled:]
    worded = [cell for cell in figures.fragments[1:] if not cell.figure]
    if gap < BLANK_LINE and all(any(_overlap(cell, peer) for peer in worded) for cell in values):
        return False
    if all(cell.figure or cell.bold for cell in values):
        return True
    if all(cell.text[0].isdigit() or cell.text[0] in "$(" for cell in values):
        return False
    return not labelled or gap > BLANK_LINE or cells[0].text[0] == "("


def _tops_heading(only: Fragment, below: Line) -> bool:
    """Whether a line is the first of one column's heading."""
    under = [cell for cell in below.fragments if _overlap(cell, only)]
    return (
        len(under) == 1 < len(below.fragments)
        and abs(under[0].middle - only.middle) < only.size / 2
        and below.baseline - only.baseline < NEXT_LINE * only.size
    )


def _find_start(lines: list[Line], first: int, end: int, floor: int, stub_limit: float) -> int:
    """Take in the headings above the first row that stand alone on their lines."""
    rows = [line for line in lines[first:end] if len(line.fragments) > 1]
    rows = [line for line in rows if line.has_figures] or rows
    values_start = min(_values_start(line, stub_limit) for line in rows)
    left = min(line.fragments[0].left for line in rows)
    right = max(line.fragments[-1].right for line in rows)
    start = first
    for position in range(first - 1, max(floor, first - MOST_LABEL_LINES) - 1, -1):
        line = lines[position]
        only = line.fragments[0]
        gap = lines[position + 1].baseline - line.baseline
        if len(line.fragments) > 1 or gap > HEADING_GAP * line.size:
            break
        if only.size > TITLE_SIZE * rows[0].size:
            break
        if only.left <= stub_limit and only.right < values_start:
            if start - position > MOST_WRAPPED_LINES:
                break
            continue
        off_values = abs(only.middle - (values_start + right) / 2)
        off_table = abs(only.middle - (left + right) / 2)
        is_centred = off_table < min(CENTRED * line.size, off_values)
        if is_centred and not _tops_heading(only, lines[position + 1]):
            break
        if only.left <= stub_limit or only.middle < values_start - HEADING_OVERHANG * line.size:
            break
        if position == 0 and gap > BLANK_LINE * line.size and not PERIOD.search(only.text):
            break
        start = position
    return start
