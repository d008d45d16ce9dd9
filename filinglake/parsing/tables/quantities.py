"""What a number counts, and so which scale and unit it has."""

import re
from enum import Enum, auto
from functools import lru_cache

from filinglake.parsing.tables.figures import Figure
from filinglake.parsing.tables.frame import Header, Row
from filinglake.parsing.tables.scales import ScaleNote, heading_scale_note


class Kind(Enum):
    AMOUNT = auto()
    PER_SHARE = auto()
    SHARES = auto()
    PERCENT = auto()
    YEARS = auto()
    COUNT = auto()
    """Things, ratios and references, to which a note on amounts does not apply."""


_PER_SHARE = (
    r"\bper[- ](?:[\w-]+ ){0,4}?(?:share|unit|ads|option|award|rsu)\b|\beps\b"
    r"|(?:exercise|share|stock|average|strike|market|closing|purchase) price\b(?! alloc)"
    r"|grant[- ]date (?:fair )?value|average (?:grant[- ]date )?fair value"
)
_ROW_SHARES = (
    r"\(in shares\)|\(shares\)|number of (?:\w+ ){0,3}(?:shares|options|units|awards|warrants|rsus)"
    r"|(?:average|basic|diluted|dilutive|potential|incremental)[^:;]{0,50}\b(?<!per )shares\b"
    r"|\bshares (?:\w+ ){0,3}(?:outstanding|used)|share count|^denominator|anti-?dilutive"
    r"|dilutive (?:effect|impact|securities)|effect of dilut|share equivalents"
    r"|^(?:(?:common|ordinary|treasury) )?shares(?: (?:issued|repurchased|purchased|authorized))?$"
)
_ROW_KINDS = (
    (Kind.AMOUNT, r"par value|authorized[;,]|at cost|^numerator"),
    (Kind.SHARES, _ROW_SHARES),
    (Kind.PER_SHARE, _PER_SHARE),
    (
        Kind.PERCENT,
        r"\(%\)|^%|%$|\bpercent(?:age)?\b|% of|% change|(?:tax|interest|discount) rate$",
    ),
    (Kind.YEARS, r"\((?:in )?years\)|in years"),
    (Kind.COUNT, r"^number of|\bratio$|\b(?:employees|headcount|store count)$(?<!to employees)"),
)
_COLUMN_KINDS = (
    (Kind.PERCENT, r"%(?! (?:senior|notes|conv|series))(?<!\d%)|\bpercent|\b(?:rate|yield)s?$"),
    (Kind.YEARS, r"\((?:in )?years\)|in years|(?:useful|contractual|average) (?:li[fv]es?|term)"),
    (
        Kind.AMOUNT,
        r"\bamounts?$|aggregate|intrinsic|dollar value|par value|\(\$\)$(?<!price \(\$\))",
    ),
    (Kind.PER_SHARE, _PER_SHARE),
    (Kind.AMOUNT, r"\bvalue\b|\bcost\b|capital|earnings|\bequity$"),
    (Kind.SHARES, r"\b(?:shares|options|units|[rp]sus|awards|warrants|securities to be)\b"),
    (Kind.COUNT, r"\bnumber\b|^no\. of|\(#\)|^notes?$|^age$|\bratio$"),
)
_ROW_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _ROW_KINDS]
_COLUMN_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _COLUMN_KINDS]
_ROW_WORDS = re.compile(
    r"share|per[- ]|eps|price|value|%|percent|rate|ratio|years|number|dilut|ator|employ|count|cost"
)
# "Dividends ($0.50 per share)" and "in millions, except per share" name no per-share row.
_ASIDE = re.compile(r"\$ ?[\d.]+ per[- ](?:\w+ ){0,2}share|except[^)]*")

# No listed company has this many shares, so a scale that gives more is not meant for them.
_MAX_SHARES = 5e10
_UNITS = {Kind.SHARES: "shares", Kind.PERCENT: "percent", Kind.YEARS: "years", Kind.COUNT: None}

Measure = tuple[float | None, str | None]
"""Scale and unit."""


@lru_cache(maxsize=8192)
def _row_kind(label: str) -> Kind | None:
    label = label.lower()
    if not _ROW_WORDS.search(label):
        return None
    label = _ASIDE.sub("", label)
    return next((kind for kind, pattern in _ROW_PATTERNS if pattern.search(label)), None)


@lru_cache(maxsize=4096)
def _column_kind(heading: str) -> Kind | None:
    heading = _ASIDE.sub("", heading.lower())
    return next((kind for kind, pattern in _COLUMN_PATTERNS if pattern.search(heading)), None)


def _innermost_note(headings: list[str]) -> ScaleNote | None:
    for heading in reversed(headings):
        if note := heading_scale_note(heading):
            return note
    return None


class TableMeasures:
    """The scales and units of one table's numbers."""

    def __init__(self, rows: list[Row], note: ScaleNote | None, unstated: float | None) -> None:
        """`unstated` is the scale of the numbers that no note covers."""
        self._note = note
        self._unstated = unstated
        self._currency = note.currency if note else None
        self._with_currency: set[int] = set()
        first_units: dict[int, str | None] = {}
        coarse = fine = 0
        for row in rows:
            for column, entry in row.values:
                figure = entry.figure
                if figure is None or figure.dash:
                    continue
                first_units.setdefault(column, figure.unit)
                if figure.currency:
                    self._with_currency.add(column)
                    self._currency = self._currency or figure.currency
                if not figure.unit:
                    fine += figure.decimals > 1
                    coarse += figure.decimals < 2
        self._in_percent = {
            column for column, unit in first_units.items() if unit == "percent"
        } - self._with_currency
        self._mostly_coarse = coarse > fine
        self._header: Header | None = None
        self._columns: list[tuple[Kind | None, ScaleNote | None]] = []

    def of_row(self, row: Row, path: list[str], paths: list[list[str]]) -> list[Measure]:
        """For each of the row's values; `paths` are the columns' headings."""
        if row.header is not self._header:
            self._enter(row.header, paths)
        if not row.values:
            if (
                len(path) < 2
                and (note := heading_scale_note(row.label))
                and not path[0][0].isalpha()
            ):
                self._note = note
            return []
        row_kind = next(filter(None, map(_row_kind, reversed(path))), None)
        row_note = _innermost_note(path)
        figures = [entry.figure for _, entry in row.values]
        has_currency = any(figure and figure.currency for figure in figures)
        if row_kind is None and figures[0] and figures[0].unit == "percent" and not has_currency:
            is_percent_column = row.values[0][0] in self._in_percent
            row_kind = None if is_percent_column else Kind.PERCENT
        measures: list[Measure] = []
        for (column, _), figure in zip(row.values, figures, strict=True):
            if figure is None:
                measures.append((None, None))
            elif figure.unit and figure.unit != "shares":
                measures.append((1.0, figure.unit))
            else:
                column_kind, column_note = self._columns[column]
                kind = self._kind(figure, column, column_kind, row_kind, has_currency)
                measures.append(self._measure(figure, kind, row_note or column_note))
        return measures

    def _enter(self, header: Header, paths: list[list[str]]) -> None:
        if self._header is not None:
            self._note = _innermost_note(header.stub) or self._note
        self._header = header
        self._columns = [
            (next(filter(None, map(_column_kind, reversed(path))), None), _innermost_note(path))
            for path in paths
        ]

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
        is_money = figure.currency is not None
        if (
            by_column not in (None, Kind.AMOUNT, Kind.PER_SHARE)
            and column not in self._with_currency
        ):
            return by_column or Kind.AMOUNT
        if column in self._in_percent and figure.decimals < 3 and abs(figure.value) < 1000:
            return Kind.PERCENT
        has_cents = figure.decimals > 1
        if by_column is Kind.PER_SHARE and (has_cents or abs(figure.value) < 1000):
            return Kind.PER_SHARE
        if by_row is Kind.PER_SHARE:
            return Kind.PER_SHARE if has_cents or figure.dash else Kind.AMOUNT
        if (
            by_row not in (None, Kind.AMOUNT)
            and by_column is None
            and not (is_money or row_has_currency)
        ):
            return by_row or Kind.AMOUNT
        if has_cents and self._mostly_coarse and self._note and abs(figure.value) < 1000:
            return Kind.PER_SHARE if row_has_currency else Kind.COUNT
        return Kind.AMOUNT

    def _measure(self, figure: Figure, kind: Kind, own: ScaleNote | None) -> Measure:
        """`own` is a note in the cell's row or column headings."""
        currency = figure.currency or self._currency
        if currency == "USD" and self._currency:
            currency = self._currency if self._currency.endswith("D") else currency
        if kind is Kind.AMOUNT:
            stated = (own and own.amounts) or (self._note and self._note.amounts)
            return figure.scale or stated or self._unstated, currency
        if kind is Kind.PER_SHARE:
            return 1.0, f"{currency}/share" if currency else "per share"
        if kind is Kind.SHARES:
            return figure.scale or self._share_scale(figure, own), "shares"
        counted_in = own.amounts if own and kind is Kind.COUNT and not own.currency else None
        return figure.scale or counted_in or 1.0, _UNITS[kind]

    def _share_scale(self, figure: Figure, own: ScaleNote | None) -> float | None:
        note = own or self._note
        if note is None:
            return 1.0 if abs(figure.value) >= 100_000 else self._unstated
        scale = note.shares or note.amounts or 1.0
        return scale if abs(figure.value) * scale < _MAX_SHARES else 1.0
