"""The int8 cross-encoder against sentence-transformers on the same pairs: speed and NDCG."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import CrossEncoder
from sklearn.metrics import ndcg_score

from filinglake.evaluation.gold import resolve
from filinglake.evaluation.suites.loading import load_path
from filinglake.lake import Lake

DEPTH = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path)
    parser.add_argument("questions", type=Path, help="a FinanceBench folder, or a question file")
    parser.add_argument("--limit", type=int, help="use only the first questions")
    arguments = parser.parse_args()
    lake = Lake.open(arguments.lake, settings={"retrieval.skip": ["heavy"]})
    model = str(lake.settings.retrieval.heavy_model)
    torch.set_num_threads(1)
    reference = CrossEncoder(model, device="cpu", activation_fn=torch.nn.Identity())
    scorers = {
        "filinglake": lake.snapshot().searcher.tools.reranker(model).score,
        "sentence-transformers": lambda question, passages: reference.predict(
            [(question, passage) for passage in passages]
        ),
    }
    for score in scorers.values():
        score("What was the revenue?", ["Revenue rose."])

    seconds = dict.fromkeys(scorers, 0.0)
    scores: dict[str, list[np.ndarray]] = {name: [] for name in scorers}
    relevant = []
    for gold in resolve(lake, load_path(arguments.questions)).gold[: arguments.limit]:
        found = lake.search(gold.question.text, DEPTH)
        if len(found.hits) < DEPTH:
            continue
        relevant.append([(h.filing_id, h.sequence, h.page) in gold.pages for h in found.hits])
        for name, score in scorers.items():
            start = time.process_time()
            scores[name].append(score(found.understood["text"], [hit.text for hit in found.hits]))
            seconds[name] += time.process_time() - start

    print(f"{model}: {len(relevant)} questions of {DEPTH} passages, ordered by the model alone")
    for name in scorers:
        rate = len(relevant) * DEPTH / seconds[name]
        ndcg = ndcg_score(relevant, scores[name])
        print(f"{name:22}{rate:7.1f} pairs per CPU-second   NDCG@{DEPTH} {ndcg:.4f}")
    ours, theirs = (np.array(each) for each in scores.values())
    print(f"ratio {seconds['sentence-transformers'] / seconds['filinglake']:.2f}")
    print(f"mean difference of the log-odds: {np.abs(ours - theirs).mean():.3f}")


if __name__ == "__main__":
    main()
