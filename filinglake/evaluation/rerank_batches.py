"""Batch reranking: all of a suite's pairs are scored at once, on the local or the Spark engine.

The questions are searched once to learn which pairs the rerankers would be given. The engine
scores those, and the searches that count then find the scores ready.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from filinglake.lake import Lake
from filinglake.models.reranker import Reranker, load_reranker
from filinglake.pipeline.engine import Engine
from filinglake.pipeline.plan import Plan
from filinglake.settings.retrieval import RetrievalSettings

_SCORED = pa.schema({"request": pa.int32(), "scores": pa.list_(pa.float32())})
_REQUESTS_PER_TASK = 8
"""About 160 pairs, which is a few seconds on one core."""

Request = tuple[str, tuple[str, ...]]
"""A question and its passages. They stay together, since a listwise model reads them all."""


def reading_plan(lake: Lake) -> Plan:
    """What an engine is opened with when it is to write nothing."""
    snapshot = lake.snapshot()
    return Plan(lake.files, snapshot.settings, snapshot.encoder, snapshot.release, {})


class BatchScorer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._scores: dict[str, dict[Request, NDArray[np.float32]]] = defaultdict(dict)
        self._wanted: dict[str, dict[Request, None]] = defaultdict(dict)

    def reranker(self, model: str) -> Reranker:
        """Gives the scores that are ready, and notes the rest for the next batch."""
        return _Deferred(self._scores[model], self._wanted[model])

    def prepare(self, search_all: Callable[[], object], settings: RetrievalSettings) -> None:
        """A cascade takes one round for each model, as each chooses what the next is given."""
        while True:
            search_all()
            # Models are listed as they were first called. The later ones saw a provisional order.
            model = next((model for model, wanted in self._wanted.items() if wanted), None)
            if model is None:
                return
            self._score(model, list(self._wanted[model]), settings)
            for wanted in self._wanted.values():
                wanted.clear()

    def _score(self, model: str, requests: list[Request], settings: RetrievalSettings) -> None:
        questions, passages = zip(*requests, strict=True)
        rows = pa.table(
            {"request": range(len(requests)), "question": questions, "passages": passages}
        )
        # Copied, since pickling a slice sends the whole of the buffers behind it.
        tasks = [pa.concat_batches([part]) for part in rows.to_batches(_REQUESTS_PER_TASK)]
        function = partial(score_requests, model, settings.model_dump_json())
        for row in self._engine.map(function, tasks, _SCORED).to_pylist():
            self._scores[model][requests[row["request"]]] = np.array(row["scores"], np.float32)


class _Deferred:
    def __init__(
        self, scores: dict[Request, NDArray[np.float32]], wanted: dict[Request, None]
    ) -> None:
        self._scores, self._wanted = scores, wanted

    def score(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        request = question, tuple(passages)
        if request not in self._scores:
            self._wanted[request] = None
        return self._scores.get(request, np.zeros(len(passages), np.float32))


class RepeatingReranker:
    """A search that is repeated to list its passages finds its scores ready."""

    def __init__(self, reranker: Reranker) -> None:
        self._score = lru_cache(maxsize=1)(reranker.score)

    def score(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        return self._score(question, tuple(passages))


def score_requests(model: str, settings: str, requests: pa.RecordBatch) -> pa.RecordBatch:
    """Runs on the engine's workers."""
    rows, reranker = requests.to_pylist(), _loaded(model, settings)
    scores = [reranker.score(row["question"], row["passages"]) for row in rows]
    return pa.record_batch([[row["request"] for row in rows], scores], schema=_SCORED)


@cache
def _loaded(model: str, settings: str) -> Reranker:
    return load_reranker(model, RetrievalSettings.model_validate_json(settings))
