"""A follow-up takes from the question before it whatever it leaves unsaid."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace

from filinglake.answering.questions.presentation import Presentation
from filinglake.answering.questions.request import Request

_OF_THE_OPERATION = frozenset({"rise", "fall", "than", "sequential", "percent", "count", "exceed"})


def read_chain(questions: Sequence[str], read: Callable[[str], Request]) -> Request:
    """The last question, in the light of those before it."""
    request = read(questions[0])
    for question in questions[1:]:
        new = read(question)
        if new.goes_on:  # "And as a share of sales?"
            new = read(f"{request.subject} {question}")
        request = _following(request, new)
    return request


def _following(earlier: Request, new: Request) -> Request:
    has_subject = new.names_figure or bool(new.other_words)
    merged = replace(
        new if has_subject else earlier,
        companies=new.companies or ([] if new.unknown_companies else earlier.companies),
        unknown_companies=new.unknown_companies
        or ([] if new.companies else earlier.unknown_companies),
        presentation=_presentation(earlier.presentation, new.presentation, has_subject),
        basis=new.basis or (None if new.periods else earlier.basis),
        source=new.source or (None if new.periods else earlier.source),
        years=new.years or earlier.years,
        compared_with=None,
    )
    own_operation = new.operation or next((r.operation for r in new.readings if r.operation), None)
    earlier_operation = next((r.operation for r in earlier.readings if r.operation), None)
    if not has_subject and "narrative" in new.keywords:
        merged.wants, merged.readings = "words", []
        merged.subject = f"{new.subject} {earlier.subject}"
    elif not has_subject and own_operation:
        merged.readings = [replace(each, operation=own_operation) for each in earlier.readings]
        merged.keywords = new.keywords
    elif has_subject and not own_operation and len(earlier.periods) >= len(new.periods):
        merged.readings = [replace(each, operation=earlier_operation) for each in new.readings]
        merged.keywords = new.keywords | (earlier.keywords & _OF_THE_OPERATION)
    _carry_periods(merged, earlier, new, compares=bool(own_operation))
    names = [company.name for company in merged.companies] or merged.unknown_companies
    merged.text = " ".join([*names, merged.subject, *(f"FY{year}" for year in merged.fiscal_years)])
    return merged


def _carry_periods(merged: Request, earlier: Request, new: Request, compares: bool) -> None:
    if len(new.periods) > 1:
        merged.periods, merged.moves, merged.measured = new.periods, [], new.measured
        return
    merged.periods, merged.moves = earlier.periods, earlier.moves
    merged.measured = earlier.measured
    if not new.periods:
        return
    when = new.periods[0]
    if compares and len(earlier.periods) < 2:
        merged.compared_with = when
    else:
        merged.moves = [*earlier.moves, when]


def _presentation(earlier: Presentation, new: Presentation, other_figure: bool) -> Presentation:
    if other_figure:
        earlier = Presentation(earlier.scale, earlier.currency)
    if new.places is not None or new.digits or new.step:
        earlier = replace(earlier, places=None, digits=None, step=None)
    given = {field.name: getattr(new, field.name) for field in fields(new)}
    return replace(earlier, **{name: value for name, value in given.items() if value is not None})
