"""The cells of one filing that hold a line item."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from filinglake.answering.figures.headings import column_words, label_words
from filinglake.answering.figures.lines import line_items, name_of, rule_for
from filinglake.answering.figures.periods import YEAR, Period
from filinglake.answering.questions.words import Entry, content_words, name_key, wording, words_of
from filinglake.answering.results import NoAnswerError
from filinglake.answering.shelf import Report, Row, Sheet
from filinglake.parsing.model import Cell

_AS_FIRST_REPORTED = re.compile(r"previously|originally|as reported|as filed", re.IGNORECASE)
_GOOD_NEWS = re.compile(
    r"income|earnings|profit|gain|provided|from \w+ing|retained|equity|increase"
)
_BAD_NEWS = re.compile(r"\bloss\b|\bused\b|deficit")
_OF_QUARTERS = re.compile(r"quarterly (?:financial )?(?:data|information|results)", re.IGNORECASE)
_ROWS_BELOW_TAX = 4
_QUOTED_RIVALS = 3


class AmbiguousError(NoAnswerError):
    """Several cells fit, and they differ."""


@dataclass(frozen=True, slots=True)
class Fact:
    row: Row
    cell: Cell = field(hash=False)
    value: float
    """With the sign that its meaning calls for."""

    @property
    def amount(self) -> float:
        return self.value * (self.cell.scale or 1)

    @property
    def is_balance(self) -> bool:
        return is_balance(self.row, self.cell)

    @property
    def is_first_reported(self) -> bool:
        return bool(_AS_FIRST_REPORTED.search(" ".join(self.cell.column)))


def kind_of(unit: str | None) -> str:
    """`money`, `per_share`, `shares`, `percent` or `years`. A bare number counts as money."""
    if unit in ("shares", "percent", "years"):
        return unit
    return "per_share" if unit and unit.endswith("share") else "money"


def is_balance(row: Row, cell: Cell) -> bool:
    return row.sheet.statement == "balance" or cell.period_start is None


def own_column_words(row: Row, cell: Cell) -> frozenset[str]:
    """What sets the cell's column apart from the whole company's figures."""
    sheet = row.sheet
    words = column_words(tuple(cell.column)) - content_words(sheet.report.filing.company or "")
    return words - sheet.common_words if sheet.statement else words


def cells_at(row: Row, period: Period) -> Iterator[Cell]:
    """The row's flows over the period, and its balances at the period's end."""
    report, statement = row.sheet.report, row.sheet.statement
    for cell in row.cells:
        own = report.period_of(cell)
        if own is None or own.end != period.end or not period.may_end_on(cell.period_end):
            continue
        length = own.length
        if length is None and statement in ("income", "comprehensive"):
            # The heading gives no length; only in an annual report can it be nothing but a year.
            length = YEAR if report.filing.fiscal_period == "FY" else 0
        if (
            length is None
            or statement == "balance"
            or length == period.length
            or (period.length is None and length)
        ):
            yield cell


def agree(one: Fact, other: Fact) -> bool:
    """Whether two cells are the same number, if one is rounded to a larger scale."""
    scales = one.cell.scale or 1, other.cell.scale or 1
    slack = max(scales) / 2 if scales[0] != scales[1] else 0
    return abs(one.amount - other.amount) <= slack


def the_one(facts: Sequence[Fact], name: str, original: bool) -> list[Fact]:
    """The fact that all of these state, or none. Raises AmbiguousError if they differ."""
    facts = [fact for fact in facts if fact.is_first_reported == original] or facts
    rivals = {fact.amount: fact for fact in facts if not agree(fact, facts[0])}
    if not rivals:
        return list(facts[:1])
    quoted = "; ".join(
        f"{fact.cell.text} ({', '.join([*fact.row.path, *fact.cell.column])},"
        f" page {fact.row.sheet.page})"
        for fact in [facts[0], *rivals.values()][:_QUOTED_RIVALS]
    )
    raise AmbiguousError(f"Several cells could be {name}: {quoted}. Say which you mean.")


def find_line(
    report: Report, id: str, period: Period, named: Sequence[str], original: bool
) -> list[Fact]:
    """One cell, or several that add up to the item. `named` statements are looked at first."""
    places = [place for place in line_items()[id].statements if place != "equity"]
    for place in sorted(places, key=lambda place: place not in named):
        for rows in report.statements.get(place, []):
            if facts := _in_table(rows, id, period, original):
                return facts
    # An annual report's table of quarters is the whole company's, like its statements.
    is_quarter = period.length == 1 and places[:1] == ["income"]
    found = [
        fact
        for sheet in report.sheets.values()
        if not sheet.statement and (rule_for(id).notes or (is_quarter and _is_of_quarters(sheet)))
        for fact in _in_table(sheet.rows, id, period, original)
        if not fact.is_balance
    ]
    return the_one(found, name_of(id), original)


def _is_of_quarters(sheet: Sheet) -> bool:
    return bool(_OF_QUARTERS.search(f"{sheet.title} {sheet.span['section']}"))


def _in_table(rows: list[Row], id: str, period: Period, original: bool) -> list[Fact]:
    rule, unit = rule_for(id), line_items()[id].unit
    whole = "\n".join(row.key for row in rows)
    allowed = [row for row in rows if not rule.unless.search(row.key)]

    def facts_of(chosen: list[Row]) -> list[Fact]:
        facts = [
            Fact(row, cell, _signed(row, cell, rule.sign, rows))
            for row in chosen
            for cell in cells_at(row, period)
            if kind_of(cell.unit) == unit and not own_column_words(row, cell)
        ]
        return the_one(facts, name_of(id), original)

    for pattern, need in rule.rows:
        matching = [row for row in allowed if pattern.search(row.key)]
        if (not need or need.search(whole)) and (facts := facts_of(matching)):
            return facts
    for label in _labels(id) if not rule.rows else ():
        matching = [row for row in allowed if row.path and label_words(row.path[-1])[0] == label]
        if facts := facts_of(matching):
            return facts
    parts = [
        fact
        for row in allowed
        if rule.parts and rule.parts.search(row.key)
        for fact in facts_of([row])
    ]
    has_main_part = any(rule.parts_need in fact.row.key.split(" > ")[-1] for fact in parts)
    return parts if has_main_part else []


@cache
def _labels(id: str) -> list[frozenset[str]]:
    names = wording().names
    exact = (
        text
        for text in line_items()[id].labels
        if names.get(name_key(words_of(text)), Entry("")).value
    )
    return [label_words(text)[0] for text in exact]


def _signed(row: Row, cell: Cell, sign: str, rows: list[Row]) -> float:
    value = cell.value or 0.0
    if sign == "cost":
        return abs(value)
    if sign == "tax":
        return value * _tax_sign(row, cell, rows)
    return signed_by_label(row, cell)


def signed_by_label(row: Row, cell: Cell) -> float:
    """A row called "Net loss" or "Cash used" may print it without parentheses."""
    label, value = row.key.split(" > ")[-1], cell.value or 0.0
    is_loss = label.startswith(("net ", "operating ", "loss from op", "loss before", "accumulated"))
    only_bad = is_loss and _BAD_NEWS.search(label) and not _GOOD_NEWS.search(label.split("loss")[0])
    unsigned = all((other.value or 0) >= 0 for other in row.cells)
    is_two_sided = re.search(r"loss (?:or )?(?:income|earnings|profit|gain)|provided|gain", label)
    on_statement = row.sheet.statement in ("income", "balance") or "activity" in label
    return -value if only_bad and unsigned and on_statement and not is_two_sided else value


def _tax_sign(row: Row, cell: Cell, rows: list[Row]) -> int:
    """Some statements subtract their tax line and others add it. Their own arithmetic tells."""

    def column(some: list[Row]) -> list[float]:
        cells = (other for each in some for other in each.cells if other.column == cell.column)
        return [other.value or 0 for other in cells if other.unit == cell.unit]

    at, tax = rows.index(row), cell.value or 0
    before = column([each for each in rows[:at] if " before " in each.key][-1:])
    after = column(rows[at + 1 : at + 1 + _ROWS_BELOW_TAX])
    if not before or not after:
        return 1
    miss = {sign: min(abs(before[0] - sign * tax - each) for each in after) for sign in (1, -1)}
    return min(miss, key=miss.__getitem__)
