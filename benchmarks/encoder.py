"""The encoder against sentence-transformers on real passages: speed, agreement and cold start."""

import argparse
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
import pymupdf
from numpy.typing import NDArray

from benchmarks.corpus import pdf_filings
from filinglake.models.encoder import EncoderSpec, load_encoder, prepare_encoder, token_counter
from filinglake.settings.encoder import EncoderSettings

PASSAGE_CHARACTERS = 1000
COLD_QUERY = """
import sys, time
start = time.perf_counter()
from filinglake.models.encoder import EncoderSpec, load_encoder
load_encoder(EncoderSpec.model_validate_json(sys.argv[1])).encode_query("What was the revenue?")
print(time.perf_counter() - start)
"""


def sample_passages(spec: EncoderSpec, count: int) -> list[str]:
    """Runs of words from random pages, shortened until they fit the window."""
    chance, paths, count_tokens = random.Random(0), pdf_filings(), token_counter(spec)
    passages: list[str] = []
    while len(passages) < count:
        with pymupdf.open(chance.choice(paths)) as pdf:
            text = " ".join(pdf[chance.randrange(len(pdf))].get_text().split())
        if text:
            start = chance.randrange(0, len(text), PASSAGE_CHARACTERS)
            words = text[start : start + PASSAGE_CHARACTERS].split()
            while count_tokens([" ".join(words)])[0] > spec.max_tokens:
                words.pop()
            passages.append(" ".join(words))
    return passages


def timed(
    encode: Callable[[list[str]], NDArray[np.float32]], passages: list[str]
) -> tuple[NDArray[np.float32], float]:
    """The vectors, and passages per CPU-second in the faster of two runs."""
    rates = []
    for _ in range(2):
        start = time.process_time()
        vectors = encode(passages)
        rates.append(len(passages) / (time.process_time() - start))
    return vectors, max(rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=EncoderSettings().model)
    parser.add_argument("--passages", type=int, default=100)
    arguments = parser.parse_args()
    spec = prepare_encoder(EncoderSettings(model=arguments.model))
    passages = sample_passages(spec, arguments.passages)
    ours, our_rate = timed(load_encoder(spec, "cpu").encode_documents, passages)
    command = [sys.executable, "-c", COLD_QUERY, spec.model_dump_json()]
    cold = statistics.median(float(subprocess.check_output(command)) for _ in range(5))

    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model = SentenceTransformer(spec.model, revision=spec.revision, device="cpu")

    def reference(batch_size: int) -> tuple[NDArray[np.float32], float]:
        options = {"prompt": spec.document_prompt, "batch_size": batch_size}
        return timed(lambda t: model.encode(t, normalize_embeddings=True, **options), passages)

    (theirs, default_rate), (_, unpadded_rate) = reference(32), reference(1)
    cosines = np.sum(ours * theirs, axis=1)
    tokens = statistics.mean(token_counter(spec)(passages))
    print(f"{spec.model}: {len(passages)} passages of {tokens:.0f} tokens, on one core")
    print(f"filinglake                      {our_rate:6.1f} passages per CPU-second")
    for label, rate in (("batch 32", default_rate), ("batch 1 ", unpadded_rate)):
        print(f"sentence-transformers, {label} {rate:6.1f} (ratio {our_rate / rate:.1f})")
    print(f"cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    print(f"imports, load and one question in a new process: {cold:.2f} s")


if __name__ == "__main__":
    main()
