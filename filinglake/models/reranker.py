"""Models that read a question together with a passage and say how well it is answered."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from filinglake.errors import UsageError
from filinglake.models.cache import GRAPH, TOKENIZER, export_folder, resolve
from filinglake.models.encoder import best_device
from filinglake.models.permissions import require_licence
from filinglake.models.runtime import open_session
from filinglake.settings.encoder import EncoderSettings, existing_folder
from filinglake.settings.retrieval import RetrievalSettings

# More would take the cores from other searches for a few dozen milliseconds' gain.
_THREADS = 4

_loaded: dict[tuple[str, str, bool], "Reranker"] = {}


class Reranker(Protocol):
    """Safe to call from many threads."""

    def score(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        """Log-odds that each passage answers. A pair past the model's window is shortened."""


def load_reranker(model: str, settings: RetrievalSettings) -> Reranker:
    """On a CPU, a cross-encoder is exported to int8 ONNX, once on each machine.

    A process loads it once, however many releases it searches.
    """
    require_licence(model, settings)
    key = model, settings.device, settings.trust_remote_code
    if key not in _loaded:
        _loaded[key] = _load(model, settings)
    return _loaded[key]


def _load(model: str, settings: RetrievalSettings) -> Reranker:
    device = best_device() if settings.device == "auto" else settings.device
    if device == "cpu" and ((export := export_reranker(model, settings)) / GRAPH).exists():
        return OnnxReranker(export)

    from filinglake.models.reranker_reference import open_reranker

    return open_reranker(model, device, settings)


def export_reranker(model: str, settings: RetrievalSettings) -> Path:
    """Its folder in the cache, which holds no graph if the model has no faithful export."""
    require_licence(model, settings)
    if not existing_folder(model) and model.startswith(("/", ".", "~")):
        raise UsageError(
            f"The reranker folder {model} does not exist. Put the model there, or change"
            " retrieval.heavy_model or retrieval.light_model."
        )
    return export_folder(resolve(EncoderSettings(model=model), "reranker").fingerprint)


def pair_array(pair: Encoding) -> NDArray[np.int64]:
    """The graph's one input: token ids above their segment ids."""
    return np.array([pair.ids, pair.type_ids], dtype=np.int64)


class OnnxReranker:
    """Each pair runs alone and unpadded, so its score does not depend on the others."""

    def __init__(self, export: Path) -> None:
        self._session = open_session(export)
        self._tokenizer = Tokenizer.from_file(str(export / TOKENIZER))

    def score(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        def run(passage: str) -> float:
            pair = pair_array(self._tokenizer.encode(question, passage))
            return self._session.run(None, {"pair": pair})[0].item()

        with ThreadPoolExecutor(min(_THREADS, cpu_count() or 1)) as pool:
            return np.array(list(pool.map(run, passages)), dtype=np.float32)
