"""The headings of each row, outermost first, from label-only rows and indentation."""

import re
from dataclasses import dataclass

from filinglake.parsing.prose import breaks_off
from filinglake.parsing.tables.frame import Row
from filinglake.parsing.tables.marks import without_marks
from filinglake.parsing.tables.period_phrases import is_only_period
from filinglake.parsing.tables.scales import is_only_scale_note

_NET_CASH = re.compile(
    r"(?:net |total )?cash .{0,50}?\b(operat|invest|financ)(?:ing(?: activities)?|ions)$"
)
_TOTAL = re.compile(r"(?:sub-?)?totals?\b|(?:net )?cash (?:flows? )?.{0,40}activities")
_SIDES = ("assets", "liabilities")
_EMPTY_LINE_ITEM = re.compile(r"commitments|contingenc", re.IGNORECASE)
# Indents that differ by less are one level.
_INDENT_POINTS = 3.0
# These bound the work on a grid that is no real table.
_MAX_LEVELS = 8
_MAX_LABEL_CHARACTERS = 600


@dataclass(slots=True)
class _Level:
    row: Row
    text: str
    until: int
    """The row of the total that repeats its words, if there is one. Only that row ends it."""
    has_children: bool = False
    has_deeper_children: bool = False
    lists_totals: bool = False
    """It starts with a total, as selected data do, so its totals sum up nothing above them."""


def join_wrapped_labels(rows: list[Row]) -> list[Row]:
    """A label that wraps over rows becomes one label, whichever of them has the values."""
    joined: list[Row] = []
    for row in rows:
        above = joined[-1] if joined else None
        if above and above.header is row.header and _wraps(above, row):
            above.label, above.values = f"{above.label} {row.label}", above.values or row.values
            continue
        joined.append(row)
    return joined


def row_paths(rows: list[Row]) -> list[list[str]]:
    paths = []
    levels: list[_Level] = []
    header = rows[0].header
    texts = [without_marks(row.label) if row.label else "" for row in rows]
    totals = _own_totals(rows, texts)
    for position, (row, text) in enumerate(zip(rows, texts, strict=True)):
        if row.header is not header:
            header, levels = row.header, []
        if not text:
            paths.append([level.text for level in levels if not level.row.values])
            continue
        lower = text.lower()
        is_total = bool(row.values and (_TOTAL.match(lower) or _NET_CASH.match(lower)))
        if is_total and levels and not levels[-1].has_children and levels[-1].until < position:
            levels[-1].lists_totals = True
        is_total = is_total and not (
            levels and levels[-1].lists_totals and _compare(row, levels[-1].row) == 0
        )
        closed = _close_levels(levels, row, position, lower if is_total else None)
        paths.append([*(level.text for level in levels), text])
        if levels:
            levels[-1].has_children = True
            levels[-1].has_deeper_children |= _compare(row, levels[-1].row) > 0
        if closed is not None:
            del levels[closed:]
        elif len(levels) < _MAX_LEVELS and not is_total and _can_head(row):
            levels.append(_Level(row, text, totals.get(position, -1)))
    return paths


def _own_totals(rows: list[Row], texts: list[str]) -> dict[int, int]:
    """From the row "Current assets" to the row "Total current assets"."""
    headings: dict[str, int] = {}
    totals = {}
    for position, (row, text) in enumerate(zip(rows, texts, strict=True)):
        lower = text.lower()
        if not row.values:
            headings[f"total {lower}"] = position
        elif lower in headings:
            totals[headings.pop(lower)] = position
    return totals


def _wraps(upper: Row, lower: Row) -> bool:
    above, label = upper.label, lower.label
    if not above or not label or lower.repeats_label or len(above) > _MAX_LABEL_CHARACTERS:
        return False
    if above.endswith(":") or is_only_period(above):
        return False
    if upper.values and (lower.values or label.endswith(":") or is_only_scale_note(label)):
        return False
    starts_small = label[0].islower() and not label[1:2].isupper()
    return starts_small or breaks_off(above) or above.count("(") > above.count(")")


def _can_head(row: Row) -> bool:
    if row.values:
        # Subtotals are indented too, so only a label that announces parts heads what follows.
        return row.label.endswith((":", "of which"))
    return not is_only_scale_note(row.label) and not (
        _EMPTY_LINE_ITEM.match(row.label) and not row.label.endswith(":")
    )


def _compare(row: Row, other: Row) -> int:
    """Positive where the row is indented further than the other."""
    if row.depth[0] != other.depth[0]:
        return row.depth[0] - other.depth[0]
    difference = row.depth[1] - other.depth[1]
    return (difference >= _INDENT_POINTS) - (difference <= -_INDENT_POINTS)


def _close_levels(levels: list[_Level], row: Row, position: int, total: str | None) -> int | None:
    """Drop the levels that the row is not under. For a total, the level that it ends."""
    if total:
        activity = _NET_CASH.match(total)
        for depth, level in enumerate(levels):
            if level.until == position or (activity and activity[1] in level.text.lower()):
                del levels[depth + 1 :]
                return depth
        side = total.removeprefix("total ")
        if side in _SIDES and levels and levels[-1].text.lower().endswith(f" {side}"):
            # "Total liabilities" follows the long-term ones, and is not one of them.
            levels.pop()
            return None
    while levels and levels[-1].until < position and not _is_under(row, levels[-1], bool(total)):
        levels.pop()
    return len(levels) - 1 if total and levels and levels[-1].until < position else None


def _is_under(row: Row, level: _Level, is_total: bool) -> bool:
    order = _compare(row, level.row)
    if level.row.values:
        return order > 0 and not is_total
    if order > 0 or not level.has_children:
        return True
    if order < 0:
        return False
    if row.values:
        return is_total or not level.has_deeper_children
    return level.row.bold and not row.bold and not level.has_deeper_children
