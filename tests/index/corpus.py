"""Made-up filings as index rows, and a lake's index to load them into."""

import json
import random
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa

from filinglake.index import backends
from filinglake.index.interface import Filter
from filinglake.index.rows import INDEX_ROWS
from filinglake.index.terms import terms
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles

DIMENSION = 64
EVERYTHING = Filter()
WORDS = ["revenue", "cash", "debt", "lease", "tax", "goodwill", "pension", "risk", "asset", "loan"]


def direction(seed):
    vector = np.random.default_rng(list(str(seed).encode())).standard_normal(DIMENSION)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def page(filing_id, number, *texts, **values):
    """A row. Equal texts have equal vectors, and a text with a bar in it is a table."""
    chunks = [
        {
            "number": at,
            "kind": "table" if "|" in text else "text",
            "section": values.get("section"),
            "text": text,
            "vector": direction(text),
        }
        for at, text in enumerate(texts)
    ]
    return {
        "filing_id": filing_id,
        "sequence": 1,
        "page": number,
        "document": f"{filing_id}.pdf",
        "company": "Acme Corp",
        "form": "10-K",
        "fiscal_year": 2023,
        "period_end": date(2023, 12, 31),
        "kind": "text",
        "card": texts[0] if texts else "",
        "vector": direction(texts[0]) if texts else None,
        "chunks": chunks[::-1],
    } | values


def filing(filing_id, pages=5, edition=0, **values):
    """Pages of few distinct words, so that many scores tie."""
    draw = random.Random(f"{filing_id} {edition}")
    return [
        page(
            filing_id,
            number,
            *(
                " ".join(draw.choices(WORDS, k=draw.randint(1, 6)))
                for _ in range(draw.randint(0, 3))
            ),
            **values,
        )
        for number in range(1, pages + 1)
    ]


def batch(rows):
    return pa.RecordBatch.from_pylist(rows, INDEX_ROWS)


def query(text):
    return dict.fromkeys(terms(text), 1.0)


def content(index):
    """Every page and every chunk that any kind of search can reach."""
    found = {}
    for level in ("page", "chunk"):
        by_words = index.keyword(level, query(" ".join(WORDS)), EVERYTHING, 2000)
        by_vector = index.vector(level, direction(0), EVERYTHING, 2000)
        found[level] = [sorted(match[:2] for match in each) for each in (by_words, by_vector)]
    return found, index.pages([key for key, _ in found["page"][0]]), index.filings(EVERYTHING)


@dataclass
class Lake:
    files: LakeFiles
    settings: IndexSettings

    def begin(self, base=None, dimension=DIMENSION):
        return backends.begin_update(self.files, self.settings, base, dimension)

    def build(self, rows, base=None, remove=(), pages=None, dimension=DIMENSION):
        update = self.begin(base, dimension)
        update.remove(remove)
        update.loader()(batch(rows))
        return json.loads(json.dumps(update.finish(len(rows) if pages is None else pages)))

    def open(self, state):
        return backends.open_index(self.files, self.settings, state)

    def can_extend(self, state):
        return backends.can_extend(self.files, self.settings, state)

    def keep(self, *states):
        backends.drop_unused(self.files, self.settings, states)
