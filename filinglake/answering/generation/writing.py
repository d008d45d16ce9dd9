"""A model answers from each part of the evidence, and the parts' answers are merged."""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose

from filinglake.answering.conversation import Conversation
from filinglake.answering.figures.showing import in_asked_unit, rounded, spoken, unit_name
from filinglake.answering.generation.checking import Checked, Draft, check
from filinglake.answering.generation.packing import as_source, pack
from filinglake.answering.questions.presentation import Presentation
from filinglake.answering.results import Answer, Evidence, NoAnswerError, abstention

_WRITE = """You answer a financial analyst's question from the `sources`, and from nothing else.
`found`: false if the sources do not hold the answer.
`citations`: the ids of the sources that you used.
`expression`: if a number is asked for, the arithmetic that gives it, with + - * / ^ and figures
just as the sources print them, such as (1577 - 1373) / 1373 * 100. Convert no units. Else null.
`unit`: that of the expression's result, or null.
`answer`: a few sentences, in the language of the question. State no number that is neither in
a cited source nor the expression's result.
`confidence`: from 0 to 10."""
# Two answers that are closer than this differ only by rounding.
_SAME_VALUE = 0.005


def write_answer(
    conversation: Conversation,
    task: dict[str, str],
    evidence: Sequence[Evidence],
    asked: Presentation,
) -> Answer:
    parts = pack(evidence, conversation.room(_WRITE, task | {"sources": []}, Draft))

    def answer_from(part: list[Evidence]) -> Checked:
        sources = [as_source(number, each) for number, each in enumerate(part, 1)]
        draft = conversation.ask(_WRITE, task | {"sources": sources}, Draft)
        return check(draft, part, task["question"])

    drafts = conversation.each(answer_from, parts)
    answer = _merged(drafts, asked)
    answer.method = "language model"
    answer.evidence = answer.evidence or list(evidence)
    answer.notes += [f"Withheld: {what}." for draft in drafts for what in draft.withheld]
    if len(parts) > 1:
        answer.notes.append(
            f"The evidence was too long for one call, and was read in {len(parts)} parts."
        )
    return answer


def with_calculation(written: Answer, calculated: Answer) -> Answer:
    """Where the calculator has the cells, the value is its own, whatever the model says."""
    notes = calculated.notes + written.notes
    if written.abstained:
        return replace(
            calculated, notes=[*notes, f"{written.reason} The figure is the calculator's."]
        )
    agrees = (
        written.value is None or calculated.value is None or _same(written.value, calculated.value)
    )
    if not agrees:
        told = f"The language model has {written.formula} = {written.value:g}: {written.answer}"
        return replace(
            calculated, notes=notes, conflicts=[*calculated.conflicts, told, *written.conflicts]
        )
    return replace(
        calculated,
        answer=written.answer
        if written.value is not None
        else f"{calculated.answer} {written.answer}",
        method=written.method,
        citations=list(dict.fromkeys(calculated.citations + written.citations)),
        evidence=calculated.evidence
        + [e for e in written.evidence if e not in calculated.evidence],
        conflicts=calculated.conflicts + written.conflicts,
        notes=notes,
    )


def _same(one: float, other: float) -> bool:
    return isclose(one, other, rel_tol=_SAME_VALUE)


def _merged(drafts: list[Checked], asked: Presentation) -> Answer:
    """A part that holds an answer beats one that doesn't; then a whole answer; then confidence."""
    held = [draft for draft in drafts if draft.evidence]
    if not held:
        was_withheld = any(draft.withheld for draft in drafts)
        fault = "answer is not borne out by" if was_withheld else "found no answer in"
        return abstention(f"The language model{'’s' * was_withheld} {fault} the evidence.")
    best, *others = sorted(held, key=lambda d: (bool(d.withheld), not d.result, -d.confidence))
    if best.has_gaps and not best.result:
        return abstention("The language model's figures are not borne out by the evidence.")
    answer = Answer(best.text, evidence=list(best.evidence))
    if best.result:
        try:
            answer.value, answer.unit = _shown(best, asked)
            answer.formula = best.result.formula
        except NoAnswerError as fault:
            best.withheld.append(f"the value. {str(fault).removesuffix('.')}")
    for other in others:
        where = "; ".join(f"{e.citation.document}, page {e.citation.page}" for e in other.evidence)
        if best.result and other.result and not _same(best.result.value, other.result.value):
            own = spoken(*_shown(other, Presentation()), Presentation())
            answer.conflicts.append(f"Another part of the evidence gives {own} ({where}).")
        elif best.result and other.result:
            answer.evidence += other.evidence
        elif other.text != best.text:
            answer.conflicts.append(f"Another part of the evidence gives: {other.text} ({where})")
    answer.citations = list(dict.fromkeys(each.citation for each in answer.evidence))
    return answer


def _shown(draft: Checked, asked: Presentation) -> tuple[float, str | None]:
    assert draft.result is not None
    if draft.result.kind != "money" or asked.form in ("percent", "points", "basis points"):
        return in_asked_unit(draft.result, [], asked, is_difference=False)
    scale = asked.scale or draft.scale
    return rounded(draft.result.value / scale, asked, scale), unit_name(asked.currency, scale)
