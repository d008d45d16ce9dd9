"""An exported model on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from filinglake.models.cache import GRAPH
from filinglake.models.tokens import PromptedTokenizer

# This fused kernel takes seven times as long as the addition and normalisation that it replaces.
_SLOWER_FUSIONS = ["SkipLayerNormFusion"]
_ERRORS_ONLY = 3


def open_session(export: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    # It would plan memory anew for each length of text.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(
        export / GRAPH,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=_SLOWER_FUSIONS,
    )


class OnnxRuntime:
    """Embeds on the calling thread, without the GIL. Threads share one copy of the weights."""

    def __init__(self, export: Path, tokenizer: PromptedTokenizer) -> None:
        self._session = open_session(export)
        self._tokenizer = tokenizer

    def embed(self, texts: Sequence[str], *, query: bool) -> NDArray[np.float32]:
        if query:
            sequences = [self._tokenizer.query_ids(text) for text in texts]
        else:
            sequences = self._tokenizer.document_ids(texts)
        # One text at a time: nothing is padded, the work stays in the core's cache, and
        # activations are scaled to int8 by that text's range alone.
        inputs = ({"input_ids": np.array([ids], dtype=np.int64)} for ids in sequences)
        return np.concatenate([self._session.run(None, feed)[0] for feed in inputs])
