"""Scales that a table leaves unsaid, settled against the rest of its document."""

import re
from collections import Counter
from dataclasses import dataclass, field
from statistics import median_high

from filinglake.parsing.model import Cell

_NET_INCOME = re.compile(r"\bnet \(?(?:income|earnings|loss)", re.IGNORECASE)
# A smaller figure with the same label may be another one by chance.
_DISTINCTIVE = 100
# Where nearly every table states a scale, larger unscaled figures are whole dollars, such as pay.
_WHOLE_DOLLARS = 100_000
# Fewer tables than this show no habit.
_FEWEST_STATED_TABLES = 5
# No listed company has this many shares.
_MAX_SHARES = 5e10
# Authorised and treasury shares exceed those outstanding, but a wrong scale does so 1000-fold.
_SHARE_HEADROOM = 20


@dataclass(slots=True)
class Scaled:
    """One table's numbers, by how sure their scale is."""

    statement: str | None
    has_own_note: bool
    stated: list[Cell] = field(default_factory=list)
    amounts: list[Cell] = field(default_factory=list)
    """Amounts that no note covers."""
    shares: list[Cell] = field(default_factory=list)
    """Share counts that have the scale of a note which does not mention shares."""


def settle_scales(tables: list[Scaled]) -> None:
    _settle_amounts(tables)
    _settle_shares(tables)


def _settle_amounts(tables: list[Scaled]) -> None:
    """A figure that another table prints under the same label has that table's scale."""
    unscaled = [table for table in tables if table.amounts]
    if not unscaled:
        return
    wanted = {cell.value for table in unscaled for cell in table.amounts}
    known = {
        _identity(cell): cell.scale
        for table in tables
        for cell in table.stated
        if cell.value in wanted and abs(cell.value or 0) >= _DISTINCTIVE and cell.scale != 1
    }
    stating = sum(any(cell.scale != 1 for cell in table.stated) for table in tables)
    silent = sum(any(cell.unit for cell in table.amounts) for table in unscaled)
    states_by_habit = stating >= max(_FEWEST_STATED_TABLES, 2 * silent)
    for table in unscaled:
        votes = Counter(known[key] for key in map(_identity, table.amounts) if key in known)
        if votes:
            _set_scale(table.amounts, votes.most_common(1)[0][0])
        elif states_by_habit and _may_be_scaled(table):
            _set_scale(table.amounts, None)


def _may_be_scaled(table: Scaled) -> bool:
    values = [abs(cell.value) for cell in table.amounts if cell.value] or [0.0]
    has_cents = any(round(value, 1) != value for value in values)
    is_money = table.statement or any(cell.unit for cell in table.amounts)
    return bool(is_money) and not has_cents and median_high(values) < _WHOLE_DOLLARS


def _settle_shares(tables: list[Scaled]) -> None:
    """Net income over earnings per share says how many shares there are, and so their scale."""
    incomes = [table for table in tables if table.statement == "income_statement"]
    count = max(map(_implied_shares, incomes), default=0)
    most = min(count * _SHARE_HEADROOM or _MAX_SHARES, _MAX_SHARES)
    printed = [
        abs(cell.value or 0)
        for table in incomes
        for cell in (*table.stated, *table.shares)
        if cell.unit == "shares"
    ]
    prints_whole_shares = bool(count) and max(printed, default=0) * _SHARE_HEADROOM > count
    for table in tables:
        # A note over a table of nothing but shares can only be meant for them.
        is_for_shares = table.has_own_note and not any(cell.scale != 1 for cell in table.stated)
        if (prints_whole_shares and not is_for_shares) or any(
            abs(cell.value or 0) * (cell.scale or 1) > most for cell in table.shares
        ):
            _set_scale(table.shares, 1.0)


def _implied_shares(income: Scaled) -> float:
    earnings: dict[tuple[str, ...], float] = {}
    per_share: dict[tuple[str, ...], float] = {}
    for cell in (*income.stated, *income.amounts):
        if not (cell.value and cell.row):
            continue
        column, size = tuple(cell.column), abs(cell.value) * (cell.scale or 1)
        if (cell.unit or "").endswith("share"):
            if "dividend" not in " ".join(cell.row).lower():
                per_share[column] = max(per_share.get(column, 0), size)
        elif cell.unit not in ("shares", "percent") and _NET_INCOME.search(cell.row[-1]):
            earnings[column] = max(earnings.get(column, 0), size)
    return max((earnings[key] / per_share[key] for key in earnings.keys() & per_share), default=0)


def _identity(cell: Cell) -> tuple[str, float | None, bool]:
    return cell.row[-1].lower() if cell.row else "", cell.value, cell.unit == "shares"


def _set_scale(cells: list[Cell], scale: float | None) -> None:
    for cell in cells:
        cell.scale = scale
