"""Evidence in parts that each fit one call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from filinglake.answering.results import Evidence
from filinglake.chunking.chunks import sentences
from filinglake.errors import UsageError
from filinglake.models.language import as_data, tokens_in

# With less room than this, a table's heading leaves none for its rows.
LEAST_ROOM = 300


def as_source(number: int, evidence: Evidence) -> dict[str, Any]:
    where = evidence.citation
    period = f"{where.fiscal_period or ''} {where.fiscal_year or ''}".strip()
    filing = ", ".join(filter(None, [where.company, where.form, period]))
    return {"id": number, "filing": filing, "section": evidence.section, "text": evidence.text}


def pack(evidence: Sequence[Evidence], room: int) -> list[list[Evidence]]:
    """The most useful first. If one part won't do, each filing's evidence is kept together."""
    if room < LEAST_ROOM:
        raise UsageError(
            "The question and the statement leave the model no room for evidence."
            " Shorten them, or raise language.context_tokens."
        )
    by_use = sorted(evidence, key=lambda each: -each.utility)
    pieces = [piece for each in by_use for piece in _fitting(each, room)]
    if sum(map(_size, pieces)) <= room:
        return [pieces]
    filings: dict[str, list[Evidence]] = {}
    for piece in pieces:
        filings.setdefault(piece.citation.filing_id, []).append(piece)
    parts: list[list[Evidence]] = []
    left = 0
    for own in filings.values():
        left = left if sum(map(_size, own)) <= left else 0
        for piece in own:
            if _size(piece) > left:
                parts.append([])
                left = room
            parts[-1].append(piece)
            left -= _size(piece)
    return parts


def _size(evidence: Evidence) -> int:
    return tokens_in(as_data(as_source(999, evidence))) + 1


def _fitting(evidence: Evidence, room: int) -> Iterator[Evidence]:
    """One too long for any call is cut between rows, each piece under the table's heading."""
    if _size(evidence) <= room:
        yield evidence
        return
    lines = evidence.text.splitlines(keepends=True)
    rule = next((at for at, line in enumerate(lines) if line.startswith("| ---")), -1)
    heading = "".join(lines[: rule + 1])
    if _size(replace(evidence, text=heading)) > room / 2:
        heading, rule = "", -1
    space = max(room - _size(replace(evidence, text=heading)), 2)
    # No character takes more than two tokens, even when JSON escapes it.
    units = [
        unit[start : start + step]
        for line in lines[rule + 1 :]
        for unit in ([line] if line.startswith("|") else sentences(line))
        for step in [len(unit) if tokens_in(as_data(unit)) <= space else space // 2]
        for start in range(0, len(unit), step)
    ]
    text, left = "", space
    for unit in units:
        if text and tokens_in(as_data(unit)) > left:
            yield replace(evidence, text=heading + text)
            text, left = "", space
        text, left = text + unit, left - tokens_in(as_data(unit))
    yield replace(evidence, text=heading + text)
