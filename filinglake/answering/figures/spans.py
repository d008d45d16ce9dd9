"""The periods over which a request is calculated."""

from dataclasses import replace

from filinglake.answering.expressions import Over, parts
from filinglake.answering.figures.ledger import Ledger
from filinglake.answering.figures.periods import YEAR, Period
from filinglake.answering.questions.request import CHANGES, Operation, Reading, Request
from filinglake.answering.results import NoAnswerError


def periods_for(
    request: Request, reading: Reading, ledger: Ledger, notes: list[str]
) -> tuple[list[Period], Period]:
    """Those to calculate for, and the one that the formulas were written for."""
    overs = [part for each in reading.figures for part in parts(each) if isinstance(part, Over)]
    bound = [when for over in overs for when in over.periods if when.year or when.day]
    periods = ledger.resolve_all(request.periods or bound)
    if not periods:
        periods = [ledger.latest(YEAR) if ledger.has_year() else ledger.latest(1)]
    is_follow_up = request.moves or request.compared_with
    if request.has_only_a_base and reading.operation in CHANGES and not is_follow_up:
        periods = _from_base(request, periods, ledger)
    if not (bound or request.moves or any(w.year or w.day for w in request.periods)):
        notes.append(f"It names no year, so the lake's latest is taken: {max(periods)}.")
    anchor = max(
        [*ledger.resolve_all(request.anchor), *ledger.resolve_all(bound)],
        default=max(periods),
    )
    if bound and not reading.operation:
        periods = [max(periods)]
    for move in request.moves:
        target = ledger.resolve(move, max(periods))
        shift = max(periods).end - target.end
        periods = (
            [target]
            if len(periods) == 1
            else [replace(p, length=target.length).earlier(shift) for p in periods]
        )
    if request.compared_with:
        periods = list(dict.fromkeys([*periods, ledger.resolve(request.compared_with, periods[0])]))
    if "calendar" in request.keywords and not ledger.ends_with_calendar(max(periods)):
        raise NoAnswerError(f"The fiscal year of {ledger.company} is not the calendar year.")
    return _spanning(request, reading.operation, periods), anchor


def _from_base(request: Request, periods: list[Period], ledger: Ledger) -> list[Period]:
    """A change "from the year before" ends with the latest period. One "from 2021" may not."""
    if len(periods) > 1:
        return periods
    if back := request.periods[0].back:
        return [*periods, periods[0].earlier(-back)]
    if request.periods[0].back is None:
        raise NoAnswerError(f"It compares with {periods[0]}. Name the other period too.")
    return periods


def _spanning(request: Request, operation: Operation | None, periods: list[Period]) -> list[Period]:
    """With the periods that "growth" or "three-year" implies."""
    last, years = periods[0], request.years
    if operation in ("average", "sum", None):
        if (
            years
            and len(periods) == 2
            and abs(periods[0].end - periods[1].end) == (years - 1) * YEAR
        ):
            last, periods = max(periods), periods[:1]
        if years and len(periods) == 1:
            return [last.earlier(YEAR * back) for back in reversed(range(years))]
        if years and years != len(periods):
            raise NoAnswerError(f"It speaks of {years} years, and names {len(periods)}.")
    elif len(periods) == 1:
        if operation == "cagr" and not years:
            raise NoAnswerError("A compound growth rate needs a first and a last year.")
        step = (
            1 if "sequential" in request.keywords and last.length != YEAR else YEAR * (years or 1)
        )
        return [last.earlier(step), last]
    return periods
