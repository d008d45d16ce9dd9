"""A table's lines as a grid of cells, with wrapped cells joined."""

from itertools import pairwise

from filinglake.parsing.blocks import Grid, GridCell
from filinglake.parsing.figures import without_padding
from filinglake.parsing.layout.columns import Columns
from filinglake.parsing.layout.fragments import Fragment, bounds
from filinglake.parsing.layout.headings import TABLE_NOTE, read_headings
from filinglake.parsing.layout.lines import Line
from filinglake.parsing.layout.paragraphs import join_wrapped, word_would_fit
from filinglake.parsing.layout.rules import Rules
from filinglake.parsing.prose import breaks_off

MOST_HEADING_LINES = 14
"""With one word to a line. More lines before the first figure are rows of words."""
WRAP_PITCH = 1.45
"""In ems. The lines of one cell are no further apart."""
INDENT = 3.0
"""In ems. The most by which a cell's later lines are set in."""
STRADDLE = 0.8
"""In ems. Values centred on a label of two lines stand less than this from either."""
PADDED_ROWS = 1.3
"""In ems. Rows this far apart have padding, which the lines of one cell lack."""
RAGGED_LABELS = 2.0
"""In ems. Slack in judging whether a word would have fitted in the labels' column."""
TIGHTER = 0.9
"""Lines closer than this share of the distance between rows are in one cell."""
MUCH_TIGHTER = 0.8
"""The same where the first line did not have to wrap."""

Row = dict[int, list[Fragment]]
"""The lines of each cell, by column."""


def read_grid(lines: list[Line], rules: Rules) -> Grid:
    headed = _count_heading_lines(lines)
    body = lines[headed:]
    columns = Columns(body)
    rows = read_headings(lines[:headed], columns, rules) if headed else []
    rows += (_as_cells(row, columns) for row in _join_rows(body, columns))
    return Grid(rows)


def _count_heading_lines(lines: list[Line]) -> int:
    rows = [number for number, line in enumerate(lines) if len(line.fragments) > 1]
    first = next((number for number in rows if lines[number].has_figures), len(lines))
    if first > min(MOST_HEADING_LINES, rows[-1]):
        first = next((n for n in rows if not lines[n].fragments[-1].bold), 0)
        return first if first > rows[0] else 0
    label_start = min(line.fragments[0].left for line in lines[first:])
    values_start = min(lines[n].fragments[1].left for n in rows if n >= first)
    headed = 0
    for number, line in enumerate(lines[:first]):
        cells = line.fragments
        labelled = cells[0].left < (label_start + values_start) / 2
        if labelled and len(cells) == 1:
            continue
        if labelled and headed and _is_worded_row(line, lines[headed - 1]):
            break
        headed = number + 1
    return headed


def _is_worded_row(line: Line, above: Line) -> bool:
    """A labelled row without figures is already the body if the headings plainly ended above."""
    last, heading = line.fragments[-1], above.fragments[-1]
    if TABLE_NOTE.search(last.text):
        return False
    if line.fragments[0].text[0] == "(" or last.bold or len(above.fragments) == 1:
        return False
    return heading.bold or (heading.figure and last.text[0].isdigit())


def _place(line: Line, columns: Columns) -> Row:
    row: Row = {}
    cells = line.fragments
    if columns.is_label(cells[0]):
        row[0] = cells[:1]
        cells = cells[1:]
    for cell in cells:
        column = columns.at(cell.right - 1) if cell.figure else columns.covered(cell)[0]
        if column in row:
            row[column][0].absorb(cell)
        else:
            row[column] = [cell]
    return row


def _join_rows(body: list[Line], columns: Columns) -> list[Row]:
    pitches = sorted(
        after.baseline - before.baseline
        for before, after in pairwise(body)
        if before.has_figures and after.has_figures
    )
    row_pitch = pitches[len(pitches) // 4] if pitches else 0.0
    # Where wrapped labels go on in lower case, a capital after a word or two starts a new row.
    sentence_case = any(line.fragments[0].text[0].islower() for line in body)
    rows: list[Row] = []
    has_figures = False
    for number, line in enumerate(body):
        placed = _place(line, columns)
        figures = line.has_figures or (line.fragments[0].figure and 0 not in placed)
        pitch = line.baseline - body[number - 1].baseline
        if (
            rows
            and not (figures and has_figures)
            and not (has_figures and _starts_label(body[number : number + 2]))
            and not (sentence_case and _is_subheading(body[number - 1], line))
            and (pitch < WRAP_PITCH * line.size or _finishes_label(rows[-1], placed))
            and _continues(rows[-1], placed, pitch, row_pitch, columns)
        ):
            for column, fragments in placed.items():
                rows[-1].setdefault(column, []).extend(fragments)
            has_figures |= figures
        else:
            rows.append(placed)
            has_figures = figures
    return rows


def _starts_label(lines: list[Line]) -> bool:
    """Whether the first line is a label that the second finishes, along with its figures."""
    first, second = lines[0].fragments, lines[-1].fragments
    return (
        len(first) == 1 < len(second) and first[0].text[0].isupper() and second[0].text[0].islower()
    )


def _is_subheading(line: Line, below: Line) -> bool:
    text = line.fragments[0].text
    return (
        len(line.fragments) == 1
        and text.count(" ") < 2
        and text[0].isupper()
        and below.fragments[0].text[0].isupper()
        and not breaks_off(text)
    )


def _finishes_label(row: Row, placed: Row) -> bool:
    if len(row) > 1 or 0 not in row or 0 not in placed:
        return False
    return placed[0][0].text[0].islower() and row[0][-1].text[-1] not in ":."


def _continues(row: Row, placed: Row, pitch: float, row_pitch: float, columns: Columns) -> bool:
    for column, (fragment,) in placed.items():
        if column and column in row and (fragment.figure or row[column][-1].figure):
            return False
    if 0 not in placed:
        if any(c in row and not _is_under(cell, row[c][-1]) for c, (cell,) in placed.items()):
            return False
        spanning = any(len(set(columns.covered(cell))) > 1 for (cell,) in placed.values())
        return not spanning
    if 0 not in row:
        return pitch < STRADDLE * placed[0][0].size
    before, after = row[0][-1], placed[0][0]
    if before.text[-1] == ":" and not after.text[0].islower():
        return False
    if after.text[0].islower() and (len(row) == 1 or len(placed) == 1):
        return True
    if len(row) > 1 and len(placed) > 1:
        return after.text[0].islower()
    if before.bold != after.bold or after.left < before.left - 1:
        return False
    if breaks_off(before.text):
        return True
    margin = columns.all[0].right - RAGGED_LABELS * before.size
    if word_would_fit(before, after, margin) or before.right < columns.all[1].left / 2:
        return pitch < MUCH_TIGHTER * row_pitch
    if row_pitch > PADDED_ROWS * before.size or len(row) > 1:
        return pitch < TIGHTER * row_pitch
    return not (before.text.isupper() and not after.text.isupper())


def _is_under(line: Fragment, above: Fragment) -> bool:
    """The lines of a cell share an edge or their middle, give or take an indent."""
    return line.misalignment(above) < INDENT * line.size


def _as_cells(row: Row, columns: Columns) -> list[GridCell]:
    cells = []
    order = sorted(row)
    for position, column in enumerate(order):
        fragments = row[column]
        first = fragments[0]
        text = first.text if len(fragments) == 1 else join_wrapped(fragments)
        span, indent = 1, 0.0
        if not column:
            indent = round(first.left - columns.all[0].left)
        elif first.figure:
            text = without_padding(text)
        else:
            following = order[position + 1] if position + 1 < len(order) else len(columns.all)
            span = max(min(columns.covered(first)[1] + 1, following) - column, 1)
        cells.append(GridCell(text, column, span, 1, first.bold, indent, None, bounds(fragments)))
    return cells
