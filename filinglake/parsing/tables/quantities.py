"""The scale and unit of each number in a table, from its headings, its notes and its digits."""

from typing import NamedTuple

from filinglake.parsing.figures import Figure
from filinglake.parsing.tables.drafts import Draft
from filinglake.parsing.tables.frame import Row
from filinglake.parsing.tables.headers import Header
from filinglake.parsing.tables.kinds import Kind, column_kind, row_kind
from filinglake.parsing.tables.scales import ScaleNote, heading_scale_note, is_only_scale_note

_MONEY_STATEMENTS = ("balance_sheet", "cash_flow")
# Percentages and prices per share stay below this, but for a rare few.
_SMALL = 1000
# Amounts in billions are printed with two decimals; in smaller scales, hardly ever.
_BILLIONS = 1e9
_RATE_LIKE = (None, Kind.PERCENT, Kind.COUNT)
_UNITS = {Kind.PERCENT: "percent", Kind.YEARS: "years", Kind.COUNT: None}


class Measure(NamedTuple):
    scale: float | None = None
    unit: str | None = None
    assumed: bool = False
    """No note gives this kind of number a scale. The rest of the document may know better."""


_NO_MEASURE = Measure()


class TableMeasures:
    """Takes a table's rows from top to bottom."""

    def __init__(self, draft: Draft) -> None:
        self._note = note = draft.note
        self._in_money_statement = draft.caption.statement in _MONEY_STATEMENTS
        self._currency = (note and note.currency) or draft.currency
        self._with_currency: set[int] = set()
        first_units: dict[int, str | None] = {}
        coarse = fine = 0
        for row in draft.rows:
            for column, entry in row.values:
                figure = entry.figure
                if figure is None or figure.dash:
                    continue
                first_units.setdefault(column, figure.unit)
                if figure.currency:
                    self._with_currency.add(column)
                if not figure.unit:
                    fine += figure.decimals > 1
                    coarse += figure.decimals < 2
        self._in_percent = {
            column for column, unit in first_units.items() if unit == "percent"
        } - self._with_currency
        self._cents_are_unscaled = note is not None and (
            coarse > fine
            or (
                (note.amounts or 1) < _BILLIONS
                and (not draft.has_own_note or "except" in note.text.lower())
            )
        )
        self._header: Header | None = None
        self._opens_group = True
        self._in_percent_run = False
        self._kind_above: Kind | None = None
        self._columns: list[tuple[Kind | None, ScaleNote | None]] = []

    def of_row(self, row: Row, path: list[str]) -> list[Measure]:
        """For each of the row's values; `path` is the row's headings."""
        if row.header is not self._header:
            self._enter(row.header)
        if not row.values:
            self._opens_group, self._kind_above = True, None
            if len(path) < 2 and is_only_scale_note(row.label):
                self._note = heading_scale_note(row.label)
            return []
        figures = [entry.figure for _, entry in row.values]
        has_currency = any(figure and figure.currency for figure in figures)
        by_row = self._row_kind(row, path, figures, has_currency)
        by_row = self._as_rows_above(row, by_row, figures, has_currency)
        row_note = _innermost_note(path)
        measures: list[Measure] = []
        for (column, _), figure in zip(row.values, figures, strict=True):
            if figure is None:
                measures.append(_NO_MEASURE)
            elif figure.unit and figure.unit != "shares":
                measures.append(Measure(1.0, figure.unit))
            else:
                by_column, column_note = self._columns[column]
                kind = self._kind(figure, column, by_column, by_row, has_currency)
                measures.append(self._measure(figure, kind, row_note or column_note))
        return measures

    def _enter(self, header: Header) -> None:
        if self._header is not None:
            self._note = _innermost_note(header.stub) or self._note
        self._header = header
        self._columns = [(column_kind(path), _innermost_note(path)) for path in header.paths]

    def _row_kind(
        self, row: Row, path: list[str], figures: list[Figure | None], has_currency: bool
    ) -> Kind | None:
        kind = row_kind(path, self._in_money_statement)
        if kind is Kind.PERCENT:
            # "Benefit at the statutory tax rate" names a rate, and is an amount.
            is_whole = not any(figure and (figure.unit or figure.decimals) for figure in figures)
            return (
                None if _any_large(figures) or (is_whole and row.label.endswith("rate")) else kind
            )
        if kind is None and figures[0] and figures[0].unit == "percent" and not has_currency:
            return None if row.values[0][0] in self._in_percent else Kind.PERCENT
        return kind

    def _as_rows_above(
        self, row: Row, kind: Kind | None, figures: list[Figure | None], has_currency: bool
    ) -> Kind | None:
        """A group of rates prints "%" on its first line only; "Diluted" is what "Basic" was."""
        if self._opens_group:
            first = figures[0]
            self._in_percent_run = kind is Kind.PERCENT and bool(first and first.unit)
        if self._in_percent_run and (has_currency or _any_large(figures) or kind not in _RATE_LIKE):
            self._in_percent_run = False
        if self._in_percent_run and not row.label.lower().startswith("number"):
            kind = Kind.PERCENT
        elif kind is None and row.label.lower() == "diluted":
            kind = self._kind_above
        self._opens_group, self._kind_above = False, kind
        return kind

    def _kind(
        self,
        figure: Figure,
        column: int,
        by_column: Kind | None,
        by_row: Kind | None,
        row_has_currency: bool,
    ) -> Kind:
        if figure.unit:
            return Kind.SHARES
        in_money_column = column in self._with_currency
        if by_column and by_column not in (Kind.AMOUNT, Kind.PER_SHARE) and not in_money_column:
            return by_column
        is_small = abs(figure.value) < _SMALL
        if column in self._in_percent and figure.decimals < 3 and is_small:
            return Kind.PERCENT
        has_cents = figure.decimals > 1
        if by_column is Kind.PER_SHARE and (has_cents or is_small):
            return Kind.PER_SHARE
        if by_row is Kind.PER_SHARE:
            return Kind.PER_SHARE if has_cents or figure.dash else Kind.AMOUNT
        if by_row and by_row is not Kind.AMOUNT and by_column is None and not row_has_currency:
            return by_row
        if has_cents and is_small and self._cents_are_unscaled:
            return Kind.PER_SHARE if row_has_currency or self._is_priced(column) else Kind.COUNT
        note = self._note
        if note and note.shares and not note.amounts and not (row_has_currency or by_column):
            return Kind.SHARES
        return Kind.AMOUNT

    def _is_priced(self, column: int) -> bool:
        return column in self._with_currency and len(self._with_currency) < len(self._columns)

    def _measure(self, figure: Figure, kind: Kind, own: ScaleNote | None) -> Measure:
        """`own` is a note in the cell's row or column headings."""
        note = self._note
        currency = figure.currency or self._currency
        if currency == "USD" and self._currency and self._currency.endswith("D"):
            # "$" is whichever dollar the note names.
            currency = self._currency
        if kind is Kind.AMOUNT:
            stated = figure.scale or (own and own.amounts) or (note and note.amounts)
            return Measure(stated or 1.0, currency, not stated)
        if kind is Kind.PER_SHARE:
            return Measure(1.0, f"{currency}/share" if currency else "per share")
        if kind is Kind.SHARES:
            stated = figure.scale or (own and (own.shares or own.amounts)) or (note and note.shares)
            return Measure(stated or (note and note.amounts) or 1.0, "shares", not stated)
        counted_in = own.amounts if own and kind is Kind.COUNT and not own.currency else None
        return Measure(figure.scale or counted_in or 1.0, _UNITS[kind])


def _any_large(figures: list[Figure | None]) -> bool:
    return any(figure and abs(figure.value) >= _SMALL for figure in figures)


def _innermost_note(headings: list[str]) -> ScaleNote | None:
    for heading in reversed(headings):
        if note := heading_scale_note(heading):
            return note
    return None
