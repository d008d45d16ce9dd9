"""The part of a page that bears on a question, with the structure that it needs to be read."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import Literal

from filinglake.answering.evidence.passages import Passage
from filinglake.answering.figures.rows import Fact
from filinglake.answering.results import Evidence
from filinglake.answering.shelf import Report, Sheet
from filinglake.chunking.chunks import sentences
from filinglake.chunking.table_text import table_lines

Relevance = Callable[[str], float]

# A row or sentence belongs to the extract if it scores this share of the best one.
_NEAR_THE_BEST = 0.6
_LIST_ITEM = re.compile(r"\s*(?:[-•●▪◦·*]|\(?[a-z\d]{1,3}[.)])\s")
_LONGEST_SPAN = 1800  # Characters: about a third of a page.


def extract(passage: Passage, report: Report, relevance: Relevance) -> Evidence:
    key, utility = passage.page.key, round(passage.utility or 0.0, 3)
    page = report.page(key.sequence, key.page)
    spans = page["spans"]
    texts = [page["text"][span["start"] : span["end"]] for span in spans]
    lines = [line for line in passage.chunk.text.split("\n") if line.strip()]
    # A passage is a run of the page's own lines, or of parts of them.
    shared = [sum(len(line) for line in lines if line.strip() in text) for text in texts]
    at = max(range(len(spans)), key=lambda at: shared[at] * (spans[at]["kind"] != "heading"))
    if spans[at]["table"] is not None:
        sheet = report.sheets[key.sequence, spans[at]["table"]]
        rows = table_lines(sheet.markdown)[1]
        scores = [relevance(row) for row in rows]
        # If no row stands out, the title or the columns matched, and every row bears on it.
        kept = [n for n, score in enumerate(scores) if score >= _NEAR_THE_BEST * max(scores)]
        return _of_table(sheet, kept, utility)
    kinds = [span["kind"] for span in spans]
    within = [place for place, count in enumerate(shared) if count and kinds[place] == "text"]
    text = _narrative(kinds, texts, within or [at], lines, relevance)
    return Evidence(report.cite(key.sequence, key.page), passage.section, "text", text, utility)


def cited_rows(facts: Sequence[Fact]) -> list[Evidence]:
    """The tables that a calculation read."""
    evidence = []
    for sheet in dict.fromkeys(fact.row.sheet for fact in facts):
        own = [fact for fact in facts if fact.row.sheet is sheet]
        kept = [
            at
            for at, line in enumerate(table_lines(sheet.markdown)[1])
            if any(fact.cell.text in line and "".join(fact.row.path[-1:]) in line for fact in own)
        ]
        evidence.append(_of_table(sheet, kept, 1.0))
    return evidence


def _of_table(sheet: Sheet, kept: Collection[int], utility: float) -> Evidence:
    """Rows of a complex table mean little without the headings above and beside them."""
    heading, rule, *rows = sheet.markdown.split("\n")
    is_whole = sheet.complex or len(kept) in (0, len(rows))
    lines = [heading, rule, *(rows if is_whole else (rows[at] for at in kept))]
    caption = (sheet.span["caption"] or "").removesuffix("()").strip()
    text = "\n\n".join(filter(None, [caption, "\n".join(lines)]))
    kind: Literal["table", "rows"] = "table" if is_whole else "rows"
    return Evidence(sheet.citation, sheet.span["section"], kind, text, utility, sheet.number)


def _narrative(
    kinds: list[str], texts: list[str], within: list[int], lines: list[str], relevance: Relevance
) -> str:
    """The passage's best sentences and those between, under their heading, with any list whole."""
    pieces = [
        (at, sentence)
        for at in within
        for sentence in sentences(texts[at])
        if any(sentence.strip() in line or line.strip() in sentence for line in lines)
    ] or [(at, texts[at]) for at in within]
    scores = [relevance(sentence) for _, sentence in pieces]
    good = [n for n, score in enumerate(scores) if score >= _NEAR_THE_BEST * max(scores)]
    # The sentence after the best one often holds the figure or the reason.
    chosen = pieces[good[0] : good[-1] + 2]
    blocks = {at: "".join(s for _, s in run).strip() for at, run in groupby(chosen, lambda p: p[0])}
    first, last = min(blocks), max(blocks)
    size = sum(map(len, blocks.values()))
    while last + 1 < len(texts) and kinds[last + 1] == "text" and size < _LONGEST_SPAN:
        if not (blocks[last].endswith(":") or _LIST_ITEM.match(texts[last + 1])):
            break
        last += 1
        blocks[last] = texts[last]
        size += len(texts[last])
    lead = next((at for at in reversed(range(first + 1)) if not _LIST_ITEM.match(texts[at])), first)
    if lead < first and texts[lead].endswith(":"):
        blocks[lead] = list(sentences(texts[lead]))[-1]
    heading = next((at for at in reversed(range(first)) if kinds[at] == "heading"), None)
    if heading is not None:
        blocks[heading] = texts[heading]
    return "\n\n".join(blocks[at] for at in sorted(blocks))
