from contextlib import closing

import pytest

from assets.resources import engine_for
from filinglake.evaluation.conditions import Condition
from filinglake.evaluation.rerank_batches import BatchScorer, reading_plan
from filinglake.evaluation.running import evaluate
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.lake import Lake
from tests.services import needs_java

pytestmark = pytest.mark.slow

# The second reranker is given what the first has chosen, so the batches take two rounds.
CASCADE = [
    {"include": "bm25"},
    {"stage": "rerank", "name": "first", "depth": 4},
    {"stage": "rerank", "name": "second", "depth": 2},
]


def hits_of(lake, questions, scorer=None):
    condition = Condition(strategy="own", retrieval={"strategies": {"own": CASCADE}})
    (result,) = evaluate(lake, questions, [condition], scorer=scorer)
    return [asked.found.hits for asked in result.asked.values()]


@pytest.mark.parametrize("engine", ["local", pytest.param("spark", marks=needs_java)])
def test_batches_rank_as_single_searches_do(engine, lexical_lake, demo_folder, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    lake = Lake.open(lexical_lake, settings={"build.engine": engine})
    questions = load_financebench(demo_folder)
    with closing(engine_for(reading_plan(lake))) as opened:
        batched = hits_of(lake, questions, BatchScorer(opened))
    assert batched == hits_of(lake, questions)
    assert any("second" in hit.why for hits in batched for hit in hits)
