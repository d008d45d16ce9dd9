"""A calculated number in the unit and rounding that were asked for, and its inputs as citations."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from filinglake.answering.figures.quantities import Quantity
from filinglake.answering.figures.rows import Fact, kind_of
from filinglake.answering.questions.presentation import SCALES, Presentation
from filinglake.answering.results import Input, NoAnswerError

_SCALE_NAMES = {scale: f"{name}s" for name, scale in SCALES.items()}
_PURE_UNITS = {
    "percent": (100, "percent"),
    "points": (100, "percentage points"),
    "basis points": (10_000, "basis points"),
    "ratio": (1, "ratio"),
}
# Enough for any printed figure, and few enough to drop the noise of binary fractions.
_DIGITS = 12
_SHOWN_DIGITS = 4
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def in_asked_unit(
    result: Quantity, facts: Sequence[Fact], asked: Presentation, is_difference: bool
) -> tuple[float, str | None]:
    """The value and its unit."""
    if result.kind in ("percent", "times"):
        form = asked.form if asked.form in _PURE_UNITS else None
        form = form or ("percent" if result.kind == "percent" else "ratio")
        factor, name = _PURE_UNITS["points" if is_difference and form == "percent" else form]
        _check_scales(facts, needed=False)
        return rounded(result.value * factor, asked, 1), name
    if asked.form in ("percent", "points", "basis points"):
        raise NoAnswerError(f"It asks for a percentage, but not of what: {result.formula} is none.")
    if result.kind in ("days", "years"):
        return rounded(result.value, asked, 1), result.kind

    currency = _currency(facts, asked)
    if result.kind == "per_share":
        if asked.form == "cents":
            return rounded(result.value * 100, asked, 1), "cents per share"
        return rounded(result.value, asked, 1), f"{currency or ''} per share".strip()
    _check_scales(facts, needed=bool(asked.scale))
    of_kind = [fact for fact in facts if kind_of(fact.cell.unit) == result.kind] or facts
    scale = asked.scale or of_kind[0].cell.scale or 1
    unit = unit_name(currency if result.kind == "money" else None, scale)
    if result.kind == "shares":
        unit = f"{unit} of shares" if unit else "shares"
    return rounded(result.value / scale, asked, scale), unit


def scale_name(scale: float | None) -> str | None:
    return _SCALE_NAMES.get(scale or 1)


def unit_name(currency: str | None, scale: float) -> str | None:
    return " ".join(filter(None, [currency, scale_name(scale)])) or None


def rounded(value: float, asked: Presentation, scale: float) -> float:
    """Halves go away from zero, as in a spreadsheet."""
    number = Decimal(f"{value:.{_DIGITS}g}")
    if asked.places is not None:
        step = Decimal(1).scaleb(-asked.places)
    elif asked.digits:
        step = Decimal(1).scaleb(number.adjusted() + 1 - asked.digits)
    elif asked.step:
        step = Decimal(f"{asked.step / scale:.0e}")
    else:
        return float(number) + 0.0
    return float(number.quantize(step, context=_EXACT)) + 0.0


def spoken(value: float, unit: str | None, asked: Presentation) -> str:
    """ "12.5%", "1,577 million USD"."""
    if asked.places is not None:
        number = f"{value:,.{asked.places}f}"
    else:
        is_printed = round(value, 3) == value or asked.digits or asked.step
        places = 6 if is_printed else max(_SHOWN_DIGITS - 1 - Decimal(value).adjusted(), 1)
        number = plain(round(value, places))
    if unit in (None, "ratio", "percent"):
        return number + "%" * (unit == "percent")
    currency, _, scale = unit.partition(" ")
    if scale in _SCALE_NAMES.values():
        return f"{number} {scale.removesuffix('s')} {currency}"
    return f"{number} {unit.replace('s of shares', ' shares')}"


def plain(number: float) -> str:
    return f"{number:,.6f}".rstrip("0").rstrip(".")


def working(result: Quantity, facts: Sequence[Fact]) -> str:
    """Inputs are as printed, with their scales named only if those differ."""
    mixed = len({fact.cell.scale or 1 for fact in facts}) > 1

    def shown(fact: Fact) -> str:
        scale = _SCALE_NAMES.get(fact.cell.scale or 1, "").removesuffix("s") * mixed
        text = f"{plain(fact.value)}{'%' * (fact.cell.unit == 'percent')} {scale}".strip()
        return f"({text})" if fact.value < 0 and result.working != "{0}" else text

    return result.working.format(*map(shown, facts))


def as_input(name: str, fact: Fact) -> Input:
    cell, sheet = fact.cell, fact.row.sheet
    start = None if fact.is_balance else cell.period_start
    return Input(
        name,
        cell.text,
        fact.value,
        cell.scale,
        cell.unit,
        period_start=start.isoformat() if start else None,
        period_end=cell.period_end.isoformat() if cell.period_end else None,
        row=cell.row,
        column=cell.column,
        title=sheet.title,
        table=sheet.number,
        box=list(cell.box) if cell.box else None,
        citation=sheet.citation,
    )


def _currency(facts: Sequence[Fact], asked: Presentation) -> str | None:
    units = {fact.cell.unit for fact in facts if kind_of(fact.cell.unit) in ("money", "per_share")}
    currencies = {unit.split("/")[0] for unit in units if unit and unit != "per share"}
    if len(currencies) > 1 or (currencies and asked.currency not in (None, *currencies)):
        raise NoAnswerError(
            f"The figures are in {' and '.join(sorted(currencies))},"
            " and no exchange rate is applied."
        )
    return currencies.pop() if currencies else None


def _check_scales(facts: Sequence[Fact], needed: bool) -> None:
    """A table that states no scale, in a filing whose statements do, is seldom in plain dollars."""
    unknown = [fact for fact in facts if _lacks_scale(fact)]
    in_one_table = len({fact.row.sheet for fact in facts}) == 1
    if unknown and (needed or not in_one_table):
        sheet = unknown[0].row.sheet
        raise NoAnswerError(f"The table on page {sheet.page} does not state its scale.")


def _lacks_scale(fact: Fact) -> bool:
    sheet = fact.row.sheet
    if kind_of(fact.cell.unit) != "money" or (fact.cell.scale or 1) > 1:
        return False
    others = (rows[0].sheet for tables in sheet.report.statements.values() for rows in tables)
    return fact.cell.scale is None or (not sheet.scale_note and any(s.scale_note for s in others))
