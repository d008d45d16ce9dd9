"""Turns passages and questions into unit vectors."""

import re
import shutil
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from filinglake.errors import UsageError
from filinglake.models.cache import GRAPH, ensure_export, resolve
from filinglake.models.spec import EncoderSpec
from filinglake.models.tokens import PromptedTokenizer
from filinglake.settings.encoder import DEVICE_PATTERN, EncoderSettings

if TYPE_CHECKING:
    from filinglake.models.reference import ReferenceRuntime
    from filinglake.models.runtime import OnnxRuntime

__all__ = ["Encoder", "EncoderSpec", "load_encoder", "prepare_encoder", "token_counter"]

# Threads that start together must not each load their own copy.
_loading = threading.RLock()


class Encoder:
    """Safe to call from many threads."""

    def __init__(self, spec: EncoderSpec, device: str) -> None:
        self.spec = spec
        self._device = device
        # One question is not worth the seconds that torch takes to import.
        self._query_runtime = _runtime(spec, "cpu" if device == "auto" else device)

    def encode_documents(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row per text. A text of more than `spec.max_tokens` raises FilinglakeError."""
        if not len(texts):
            return np.empty((0, self.spec.dimension), dtype=np.float32)
        with _loading:
            runtime = _runtime(self.spec, best_device() if self._device == "auto" else self._device)
        return runtime.embed(texts, query=False)

    def encode_query(self, text: str) -> NDArray[np.float32]:
        """One vector. A question past the window loses its end."""
        return self._query_runtime.embed([text], query=True)[0]


def prepare_encoder(settings: EncoderSettings) -> EncoderSpec:
    """Downloads and exports the model, unless this machine has done so before."""
    if settings.model is None:
        raise UsageError("No encoder is set. Set encoder.model to a hub name or a folder.")
    return resolve(settings)


def load_encoder(spec: EncoderSpec, device: str = "auto") -> Encoder:
    """Exactly the encoder that was fingerprinted, loaded once per process."""
    if not re.fullmatch(DEVICE_PATTERN, device):
        raise UsageError(f"{device!r} is no device. Use auto, cpu, cuda or cuda:N.")
    with _loading:
        return _encoder(spec, device)


def token_counter(spec: EncoderSpec) -> Callable[[Sequence[str]], list[int]]:
    """Counts each text's tokens. A text fits if its count is at most `spec.max_tokens`."""
    with _loading:
        return _tokenizer(spec).count


_encoder = cache(Encoder)


@cache
def _tokenizer(spec: EncoderSpec) -> PromptedTokenizer:
    return PromptedTokenizer(spec, ensure_export(spec))


@cache
def _runtime(spec: EncoderSpec, device: str) -> "OnnxRuntime | ReferenceRuntime":
    export = ensure_export(spec)
    if device == "cpu" and (export / GRAPH).exists():
        from filinglake.models.runtime import OnnxRuntime

        return OnnxRuntime(export, _tokenizer(spec))

    from filinglake.models.reference import ReferenceRuntime

    return ReferenceRuntime.load(spec, device, _tokenizer(spec))


@cache
def best_device() -> str:
    if not (Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")):
        return "cpu"

    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
