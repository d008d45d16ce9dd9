"""Turns FinQA's training split and TAT-QA's dev split into labelled questions for `train`.

    python -m benchmarks.financerag_labels DATA_DIR OUT_DIR

DATA_DIR holds `training/` and `financerag/`. Neither split names passages of the FinanceRAG
corpora, so a group of questions about one page is given the passage that fits it best by its
words. The evaluation's queries and labels are never read.
"""

import gzip
import json
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from filinglake.index.terms import terms

_LEAST_LEAD = 1.15
"""Questions alone name a page only if it scores this many times the runner-up."""


def words_and_pairs(text):
    words = terms(text)
    return words + [" ".join(pair) for pair in pairwise(words)]


class Corpus:
    def __init__(self, folder):
        with gzip.open(folder / "corpus.jsonl.gz") as lines:
            rows = [json.loads(line) for line in lines]
        self.ids = [row["_id"] for row in rows]
        self._vectorizer = CountVectorizer(analyzer=words_and_pairs, binary=True)
        held = self._vectorizer.fit_transform(row["text"] for row in rows)
        rarity = np.log(len(rows) / np.asarray(held.sum(axis=0)))
        lengths = np.asarray(held.sum(axis=1))
        self._weights = held.multiply(rarity).multiply(lengths**-0.2).T.tocsr()

    def best(self, texts):
        """The passage that holds most of these texts' rare words, and its lead over the next."""
        scores = np.asarray((self._vectorizer.transform(texts) @ self._weights).sum(axis=0))[0]
        second, first = np.argsort(scores)[-2:]
        return self.ids[first], scores[first] / max(scores[second], 1e-9)


def tatqa(data):
    corpus = Corpus(data / "financerag/TATQA")
    with gzip.open(data / "training/tatqa_dev.json.gz") as file:
        for context in json.load(file):
            rows = [" ".join(row) for row in context["table"]["table"]]
            passage, _ = corpus.best([*rows, *(part["text"] for part in context["paragraphs"])])
            yield from ((one["uid"], one["question"], passage) for one in context["questions"])


def finqa(data):
    corpus = Corpus(data / "financerag/FinQA")
    pages = defaultdict(list)
    with gzip.open(data / "training/finqa_train.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            pages[row["id"].partition(".pdf")[0]].append(row)
    checks = []
    for page, rows in pages.items():
        # The report's year tells apart the pages that a company prints again every year.
        passage, lead = corpus.best([*(row["question"] for row in rows), page.split("/")[1]])
        if context := next((row["context"] for row in rows if "context" in row), None):
            guess, passage = passage, corpus.best(context["pre_text"] + context["post_text"])[0]
            if lead >= _LEAST_LEAD:
                checks.append(guess == passage)
        if context or lead >= _LEAST_LEAD:
            yield from ((row["id"], row["question"], passage) for row in rows)
    print(f"FinQA: questions alone found {sum(checks)} of {len(checks)} pages that are known.")


def main(data, out):
    out.mkdir(parents=True, exist_ok=True)
    for name, labelled in (("TATQA", tatqa), ("FinQA", finqa)):
        lines = [
            json.dumps({"id": id_, "question": question, "document": passage, "page": 1})
            for id_, question, passage in labelled(data)
        ]
        (out / f"{name}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
        print(f"{name}: {len(lines):,} questions")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
