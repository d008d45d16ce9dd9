"""`filinglake ask`."""

import textwrap
from argparse import Namespace
from functools import partial
from pathlib import Path

from filinglake.answering.figures.showing import scale_name
from filinglake.answering.results import Answer, Evidence
from filinglake.errors import UnreadableInputError, UsageError
from filinglake.lake import Lake
from filinglake_app.commands.search import citation
from filinglake_app.options import choices_of, location_of, search_options
from filinglake_app.output import DONE, FAILED, WIDTH, show, show_json, show_passage, tell
from filinglake_app.queries import answer_queries

_NEAR_MISS_LINES = 8
# No character takes more bytes than this, in any encoding that is read.
_BYTES_PER_CHARACTER = 4


def run(args: Namespace) -> int:
    lake = Lake(location_of(args), choices_of(args), args.release)
    limit = lake.settings.answering.max_statement_chars
    statement = _read_statement(args.statement, limit) if args.statement else None
    ask = partial(lake.ask, after=args.after, statement=statement, **search_options(args))
    if args.queries:
        return answer_queries(args.queries, lambda question: ask(question).to_dict())
    answer = ask(args.question) if args.replay is None else lake.replay(args.replay)
    if args.json:
        show_json(answer.to_dict())
    else:
        show_answer(answer)
    return FAILED if answer.reproduced is False else DONE


def _read_statement(path: Path, limit: int) -> str:
    from filinglake.parsing.formats import decode  # Few questions come with a file.

    try:
        if path.stat().st_size > limit * _BYTES_PER_CHARACTER:
            raise UsageError(
                f"The statement {path} has over {limit:,} characters. Give only the part under"
                " review, or raise answering.max_statement_chars."
            )
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read the statement {path}: {error.strerror}.") from None
    except UnreadableInputError:
        text = ""
    if "\0" in text or text.startswith("%PDF") or not text.strip():
        raise UsageError(f"The statement {path} holds no text. Save it as text, Markdown or CSV.")
    return text


def show_answer(answer: Answer) -> None:
    if answer.method == "extracts" and not answer.abstained:
        _show_evidence(answer.evidence)
    else:
        show(textwrap.fill(answer.answer, WIDTH))
    for figure in answer.figures:
        if len(answer.inputs) > len(answer.figures):
            show(f"\n  {figure.formula}\n  = {figure.working}")
    if answer.formula and not answer.figures:
        show(f"\n  {answer.formula}")
    for each in answer.inputs:
        scale = f" in {name}" if (name := scale_name(each.scale)) else ""
        cell = " / ".join(" > ".join(path) for path in (each.row, each.column) if path)
        show(f"\n  {each.name} = {each.text}{scale}\n    {cell}\n    {citation(each.citation)}")
    if answer.abstained and answer.evidence:
        show("\nWhat came closest:\n")
        _show_evidence(answer.evidence, _NEAR_MISS_LINES)
    elif answer.method == "language model":
        show("".join(f"\n  {citation(each)}" for each in answer.citations))
    for conflict in answer.conflicts:
        show(f"\n{textwrap.fill(f'Conflict: {conflict}', WIDTH)}")
    for note in answer.notes:
        tell(f"note: {note}")
    if answer.reproduced:
        show(f"\nReplayed on release {answer.release}, with the same result.")
    elif answer.id:
        show(f"\nAnswer {answer.id}, release {answer.release}")


def _show_evidence(evidence: list[Evidence], most_lines: int | None = None) -> None:
    for number, each in enumerate(evidence, 1):
        show(f"[{number}] {citation(each.citation)}")
        show_passage(each.text, indent=4, most_lines=most_lines)
