"""The few lines of a passage that a list of results has room for."""

import re
from math import log

from filinglake.chunking.chunks import sentences
from filinglake.index.terms import terms
from filinglake.lake import SearchResult
from filinglake.retrieval.page_text import spaced_label
from filinglake.retrieval.tools import Tools
from filinglake.retrieval.understanding.query import read_query
from filinglake_app.web.originals.words import WORD
from filinglake_app.web.shapes import Excerpt

_ROWS = 3
_CHARACTERS = 280
_RAREST = 1e-3
# Rows and words that match much less than the best one would only distract from it.
_SHARE_OF_BEST_ROW = 0.6
_SHARE_OF_BEST_WORD = 0.25
# A row that is one of the question's line items comes before any that only shares words with it.
_LINE_ITEM = 100.0
_SCALE = re.compile(r"^(\([^|\n]*\))\n\|", re.MULTILINE)
_EMPTY_CORNER = "|  |"
_RULE = re.compile(r"[|\- ]+")


def excerpts(question: str, found: SearchResult, tools: Tools) -> list[Excerpt]:
    query = read_query(found.understood.get("text") or question, question, tools.frequency)
    shares = tools.index.frequencies(list(query.search_terms))
    weights = {
        term: weight * -log(min(max(shares[term], _RAREST), 1 - _RAREST))
        for term, weight in query.search_terms.items()
        if term != "compani"  # It stands in for the company's name.
    }
    labels = {spaced_label(label) for item in query.items for label in item.labels}
    return [_excerpt(hit.text, weights, labels) for hit in found.hits]


def _excerpt(passage: str, weights: dict[str, float], labels: set[str]) -> Excerpt:
    def score(text: str) -> float:
        return sum(weights.get(term, 0) for term in set(terms(text)))

    def line_item(row: str) -> str | None:
        label = row.split("|")[1].strip() if row[:1] == "|" else ""
        return label if label and spaced_label(label) in labels else None

    def row_score(row: str) -> float:
        if not any(map(str.isdigit, row)):
            return score(row) * _SHARE_OF_BEST_ROW
        return score(row) + _LINE_ITEM * bool(line_item(row))

    lines = [line for line in passage.splitlines() if line[:1] == "|" and not _RULE.fullmatch(line)]
    if len(lines) > 1:
        scores = {at: row_score(row) for at, row in enumerate(lines) if at}
        best = sorted(scores, key=lambda at: -scores[at])[:_ROWS]
        kept = [at for at in best if scores[at] >= _SHARE_OF_BEST_ROW * scores[best[0]]]
        # Figures mislead without their scale, which the caption ends with.
        if (scale := _SCALE.search(passage)) and lines[0].startswith(_EMPTY_CORNER):
            lines[0] = f"| {scale[1]} |{lines[0].removeprefix(_EMPTY_CORNER)}"
        text = "\n".join(lines[at] for at in [0, *sorted(kept)])
    else:
        # The section is shown with the excerpt, so headings would only repeat it.
        prose = [line for line in passage.splitlines() if line[:1] not in ("#", "")]
        pieces = [piece for line in prose or [passage.lstrip("# ")] for piece in sentences(line)]
        text = ""
        for piece in pieces[max(range(len(pieces)), key=lambda at: score(pieces[at]), default=0) :]:
            if text and len(text) + len(piece) > _CHARACTERS and len(text) > _CHARACTERS / 3:
                break
            text = f"{text} {piece.strip()}".strip()
    least = _SHARE_OF_BEST_WORD * max(weights.values(), default=0)
    words = {word for word in re.findall(WORD, text) if score(word) > least}
    words.update(filter(None, map(line_item, text.splitlines())))
    return Excerpt(text=text, words=sorted(words))
