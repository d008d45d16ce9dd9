"""Questions made by rule from a lake's own tables and headings, for training with no labels."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from filinglake.index.interface import PageKey
from filinglake.index.terms import terms
from filinglake.lake import Lake
from filinglake.retrieval.vocabulary.catalog import Phrase, vocabulary
from filinglake.training.examples import Pairing

_OF_FIGURES = (
    "What was {subject}{when}?",
    "How much was {subject}{when}?",
    "How did {subject} change{when}?",
    "{subject}{when}",
)
_OF_HEADINGS = (
    "What does the company say about {subject}?",
    "Describe {subject}.",
    "What is disclosed on {subject}?",
)
_NUMBERING = re.compile(r"^\W*(?:(?:item|note|part)\s+)?(?:\d+[a-z]?|[ivx]+)\b\W+", re.IGNORECASE)
_SUBJECT_TERMS = range(2, 13)
"""One word, such as "Other", names nothing, and a longer label is a sentence."""
_MOST_PAGES = 3
"""A subject that is on more of a filing's pages has no right page."""
_PAGES_PER_QUESTION = 3
"""How much of a large lake is read: enough that few questions share a page."""


def generate(lake: Lake, count: int, seed: int) -> list[Pairing]:
    """At most `count` questions, spread evenly over the pages that have a table or a heading."""
    if not count:
        return []
    chance = random.Random(seed)
    filing_ids = _sample(lake, count * _PAGES_PER_QUESTION, chance)
    places: dict[tuple[str, Phrase], set[PageKey]] = defaultdict(set)
    offers: dict[PageKey, dict[Phrase, str]] = defaultdict(dict)
    for key, subject, question in (
        *_of_tables(lake, filing_ids, chance),
        *_of_headings(lake, filing_ids, chance),
    ):
        places[key.filing_id, subject].add(key)
        offers[key].setdefault(subject, question)
    turns = [
        (turn, chance.random(), Pairing(offers[key][subject], tuple(sorted(pages))))
        for key in sorted(offers)
        for turn, subject in enumerate(chance.sample(sorted(offers[key]), len(offers[key])))
        if len(pages := places[key.filing_id, subject]) <= _MOST_PAGES and key == min(pages)
    ]
    return [pairing for *_, pairing in sorted(turns, key=lambda turn: turn[:2])[:count]]


def _sample(lake: Lake, pages: int, chance: random.Random) -> list[str]:
    filings = lake.table("filings", ["filing_id", "pages"]).sort_by("filing_id").to_pylist()
    chance.shuffle(filings)
    chosen = []
    for filing in filings:
        if pages > 0:
            chosen.append(filing["filing_id"])
            pages -= filing["pages"]
    return chosen


def _rows(lake: Lake, table: str, columns: list[str], ids: list[str]) -> Iterator[dict[str, Any]]:
    rows = lake.table(table, [*PageKey._fields, *columns], ids)
    order = [
        (name, "ascending") for name in (*PageKey._fields, "number") if name in rows.schema.names
    ]
    for batch in rows.sort_by(order).to_batches(max_chunksize=100):
        for row in batch.to_pylist():
            yield row | {"key": PageKey(*(row[name] for name in PageKey._fields))}


def _of_tables(
    lake: Lake, filing_ids: list[str], chance: random.Random
) -> Iterator[tuple[PageKey, Phrase, str]]:
    """A known line item is asked for in other words than the filing's, as people ask."""
    synonyms = {
        tuple(terms(label)): [*item.labels, *item.asked]
        for item in vocabulary().items.values()
        for label in item.labels
    }
    for table in _rows(lake, "tables", ["number", "cells"], filing_ids):
        rows = defaultdict(list)
        for cell in table["cells"]:
            if cell["row"] and cell["value"] is not None:
                rows[cell["row"][-1]].append(cell["period_end"])
        for label, ends in rows.items():
            subject = tuple(terms(label))
            if subject in synonyms or len(subject) in _SUBJECT_TERMS:
                end = chance.choice(ends)
                question = chance.choice(_OF_FIGURES).format(
                    subject=chance.choice(synonyms.get(subject, [label.strip(" :").lower()])),
                    when=f" in {end.year}" if end else "",
                )
                yield table["key"], subject, question


def _of_headings(
    lake: Lake, filing_ids: list[str], chance: random.Random
) -> Iterator[tuple[PageKey, Phrase, str]]:
    for page in _rows(lake, "pages", ["text", "spans"], filing_ids):
        for span in page["spans"]:
            if span["kind"] == "heading":
                heading = _NUMBERING.sub("", page["text"][span["start"] : span["end"]])
                heading = heading.strip("#.: \n").lower()
                if len(subject := tuple(terms(heading))) in _SUBJECT_TERMS:
                    yield page["key"], subject, chance.choice(_OF_HEADINGS).format(subject=heading)
