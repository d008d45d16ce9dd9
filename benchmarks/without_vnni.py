"""The int8 models on an emulated processor without VNNI, against this one. It needs qemu-user."""

import argparse
import json
import subprocess
import sys

import numpy as np

from filinglake.models.encoder import load_encoder, prepare_encoder
from filinglake.models.reranker import load_reranker
from filinglake.settings.root import Settings

QUESTION = "How much did revenue grow, and why?"
SETTINGS = Settings()


def outputs(passages: list[str]) -> tuple[list[list[float]], list[float]]:
    encoder = load_encoder(prepare_encoder(SETTINGS.encoder), "cpu")
    reranker = load_reranker(str(SETTINGS.retrieval.heavy_model), SETTINGS.retrieval)
    return encoder.encode_documents(passages).tolist(), reranker.score(QUESTION, passages).tolist()


def compare(processor: str, count: int) -> None:
    from benchmarks.encoder import sample_passages

    passages = sample_passages(prepare_encoder(SETTINGS.encoder), count)
    vectors, scores = map(np.array, outputs(passages))
    command = ["qemu-x86_64", "-cpu", processor, sys.executable, "-m", __spec__.name, "--emulated"]
    reply = subprocess.check_output(command, input=json.dumps(passages), text=True)
    emulated_vectors, emulated_scores = map(np.array, json.loads(reply))
    cosines = np.sum(vectors * emulated_vectors, axis=1)
    print(f"{processor}, {count} passages")
    print(f"encoder: mean cosine {cosines.mean():.4f}, least {cosines.min():.4f}")
    print(
        f"cross-encoder: scores differ by at most {np.abs(scores - emulated_scores).max():.3f},"
        f" in a spread of {np.ptp(scores):.1f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processor", default="Haswell", help="by default one with AVX2 alone")
    parser.add_argument("--passages", type=int, default=12)
    parser.add_argument("--emulated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.emulated:
        print(json.dumps(outputs(json.load(sys.stdin))))
    else:
        compare(arguments.processor, arguments.passages)
