"""Asks labelled questions through the lake's ordinary search, and scores what comes back."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import pandas as pd

from filinglake.errors import FilinglakeError, UsageError
from filinglake.evaluation import metrics
from filinglake.evaluation.conditions import Condition
from filinglake.evaluation.gold import Gold, Labels, resolve
from filinglake.evaluation.questions import WARM_UP, QuestionSet
from filinglake.evaluation.rerank_batches import BatchScorer, RepeatingReranker
from filinglake.evaluation.results import Asked, Result
from filinglake.index.interface import Filter
from filinglake.lake import Lake
from filinglake.pipeline.progress import Progress, silent
from filinglake.retrieval.results import Hit
from filinglake.storage.hashing import recipe_hash

USUAL_EXTRAS = frozenset({"uncollapsed", "overlap", "plots", "traces"})
"""What an evaluation measures and logs, unless it is to be quick."""
_SHAPING_SECTIONS = {"parsing", "chunking", "encoder", "retrieval"}


def evaluate(
    lake: Lake,
    questions: QuestionSet,
    conditions: Sequence[Condition] = (Condition(),),
    *,
    extras: Collection[str] = (),
    filing_ids: Collection[str] | None = None,
    scorer: BatchScorer | None = None,
    progress: Progress = silent,
) -> list[Result]:
    """One result for each condition. `filing_ids` hides every other filing from the search.

    `extras` adds slower measures: `oracles`, `uncollapsed` and `overlap`. With `scorer`, rerankers
    run in batches on its engine, and the latencies leave them out.
    """
    within = Filter(filing_ids=None if filing_ids is None else sorted(filing_ids))
    lakes = [_open(lake, condition, scorer) for condition in conditions]
    for condition, opened in zip(conditions, lakes, strict=True):
        # A mistake in the last condition should not surface only after all the others have run.
        opened.search(WARM_UP, metrics.DEPTH, strategy=condition.strategy, within=within)
    labels: dict[int, Labels] = {}
    results = []
    for condition, opened in zip(conditions, lakes, strict=True):
        number = opened.release.number
        strategy = condition.strategy or opened.settings.retrieval.strategy
        name = condition.name or strategy
        if number not in labels:
            labels[number] = labels_of(opened, questions, filing_ids)
        run = _Run(opened, strategy, within, extras)
        if scorer:
            scorer.prepare(partial(run.rehearse, labels[number]), opened.settings.retrieval)
        results.append(run.over(questions, labels[number], name, progress))
    return results


def labels_of(
    lake: Lake, questions: QuestionSet, filing_ids: Collection[str] | None = None
) -> Labels:
    labels = resolve(lake, questions, filing_ids)
    if not labels.gold:
        reasons = list(dict.fromkeys(labels.unscored.values()))
        raise FilinglakeError(
            f"No question of {questions.name} can be scored on release {lake.release.number}:"
            f" {'; '.join(reasons[:3])}. Build their filings into the lake, or correct the labels."
        )
    return labels


def _open(lake: Lake, condition: Condition, scorer: BatchScorer | None) -> Lake:
    opened = condition.applied_to(lake)
    tools = opened.snapshot().searcher.tools
    load = tools.reranker
    repeating = cache(lambda model: RepeatingReranker(load(model)))
    tools.reranker = scorer.reranker if scorer else repeating  # type: ignore[method-assign]
    return opened


class _Run:
    def __init__(self, lake: Lake, strategy: str, within: Filter, extras: Collection[str]) -> None:
        self._lake = lake
        self._strategy = strategy
        self._within = within
        self._extras = extras

    def over(self, questions: QuestionSet, labels: Labels, name: str, progress: Progress) -> Result:
        asked, scores, groups, details = {}, [], [], []
        with progress(f"{questions.name}: {name}", len(labels.gold)) as advance:
            for gold in labels.gold:
                one = asked[gold.question.id] = self._ask(gold, self._within)
                row = self._score(one.found.hits, gold)
                for view, hits in self._other_views(gold):
                    row |= {
                        f"{view}/{key}": value for key, value in self._score(hits, gold).items()
                    }
                scores.append(row)
                groups.append({"form": gold.form, **gold.question.groups})
                details.append(_details(one, gold, row))
                advance(1)
        index = pd.MultiIndex.from_product([[questions.name], list(asked)], names=["set", "id"])
        return Result(
            questions.name,
            name,
            pd.DataFrame(scores, index),
            pd.DataFrame(groups, index),
            pd.DataFrame(details, index),
            labels.unscored,
            self._provenance(questions),
            asked,
        )

    def rehearse(self, labels: Labels) -> None:
        """Makes every search that `over` will."""
        for gold in labels.gold:
            self._ask(gold, self._within)
            list(self._other_views(gold))

    def _ask(self, gold: Gold, within: Filter, *, collapse: bool = True) -> Asked:
        question, started = gold.question, time.time_ns()
        try:
            found = self._lake.search(
                question.text,
                metrics.DEPTH,
                strategy=self._strategy,
                within=within,
                collapse=collapse,
            )
        except UsageError as error:
            raise UsageError(f"Question {question.id}: {error}") from error
        return Asked(question.text, started, found)

    def _other_views(self, gold: Gold) -> Iterator[tuple[str, list[Hit]]]:
        """The oracles are the only searches that labels reach, and each is reported apart."""
        if "uncollapsed" in self._extras:
            yield "uncollapsed", self._ask(gold, self._within, collapse=False).found.hits
        if "oracles" in self._extras:
            documents = Filter(filing_ids=sorted(gold.filing_ids))
            yield "gold_document", self._ask(gold, documents).found.hits
            if gold.pages:
                yield "gold_pages", self._ask(gold, replace(documents, pages=gold.pages)).found.hits

    def _score(self, hits: Sequence[Hit], gold: Gold) -> dict[str, float]:
        overlap = metrics.overlap(hits, gold) if "overlap" in self._extras else {}
        return metrics.score(hits, gold) | overlap

    def _provenance(self, questions: QuestionSet) -> dict[str, Any]:
        snapshot = self._lake.snapshot()
        release, settings = snapshot.release, snapshot.settings
        hashes = self._lake.table("filings", ["content_hash"])["content_hash"].to_pylist()
        sections = settings.model_dump(mode="json", include=_SHAPING_SECTIONS)
        return {
            "strategy": self._strategy,
            "release": release.number,
            "filings": len(self._within.filing_ids or hashes),
            "fingerprint.questions": questions.fingerprint,
            "fingerprint.filings": recipe_hash(sorted(hashes), self._within.filing_ids),
            "fingerprint.model": snapshot.encoder and snapshot.encoder.fingerprint,
            "index.backend": settings.index.backend,
            **{f"version.{name}": table.version for name, table in release.tables.items()},
            **{
                f"{section}.{key}": value
                for section, values in sections.items()
                for key, value in values.items()
            },
        }


def _details(asked: Asked, gold: Gold, scores: dict[str, float]) -> dict[str, Any]:
    hits = asked.found.hits
    places = [
        f"{target.evidence[0].document} p. "
        + " or ".join(str(key.page) for key in sorted(target.pages))
        for target in gold.targets
    ]
    return {
        "question": asked.question,
        "miss": metrics.miss(scores),
        "gold_rank": metrics.first_gold_rank(hits, gold),
        "gold": "; ".join(places or [item.document for item in gold.question.evidence]),
        "hits": "; ".join(f"{hit.document} p. {hit.page}" for hit in hits[: metrics.TOP]),
        "ms": asked.found.ms,
    }
