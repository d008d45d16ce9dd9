"""Rerankers as PyTorch runs them: on a GPU, or where there is no ONNX export."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import CrossEncoder
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer, PretrainedConfig

from filinglake.errors import FilinglakeError, first_line
from filinglake.models.permissions import require_trust
from filinglake.models.reference import require_device
from filinglake.models.reranker import Reranker
from filinglake.settings.retrieval import RetrievalSettings

# The frame that Qwen3-Reranker was trained in. Only the task is ours to choose.
JUDGE_PROMPT = (
    "<|im_start|>system\nJudge whether the Document meets the requirements based on the Query and"
    ' the Instruct provided. Note that the answer can only be "yes" or "no".<|im_end|>\n'
    "<|im_start|>user\n<Instruct>: Given a question about a company, retrieve the passages of its"
    " filings that answer it\n<Query>: {question}\n<Document>: {passage}"
)
JUDGE_CUE = "<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
_JUDGE_WINDOW = 4096
_JUDGE_BATCH = 8
# A listwise model gives cosines. This stretches them over about a cross-encoder's range.
_LOG_ODDS_PER_COSINE = 20


def open_reranker(model: str, device: str, settings: RetrievalSettings) -> Reranker:
    with loading(model, device):
        config, _ = PretrainedConfig.get_config_dict(model)
        brings_code = "auto_map" in config
        if brings_code:
            require_trust(model, settings)
        architecture = (config.get("architectures") or [""])[0]
        if architecture.endswith("ForRanking"):
            return _Listwise(
                AutoModel.from_pretrained(model, trust_remote_code=brings_code), device
            )
        if architecture == "Qwen3ForCausalLM":
            return _Judge(model, device)
        return _Pairwise(CrossEncoder(model, device=device, trust_remote_code=brings_code))


@contextmanager
def loading(model: str, device: str) -> Iterator[None]:
    require_device(device, "retrieval.device")
    try:
        yield
    except FilinglakeError:
        raise
    except Exception as error:  # The hub's client, and each kind of damaged file, has its own.
        raise FilinglakeError(
            f"Could not load {model} ({first_line(error)}). Check the name and the connection,"
            " or set a folder that holds the model."
        ) from error


class _Pairwise:
    def __init__(self, model: CrossEncoder) -> None:
        if model.num_labels != 1:
            raise ValueError(f"it gives {model.num_labels} scores for a pair, and a reranker one")
        self._model = model
        self._lock = threading.Lock()  # The model sets its tokenizer's truncation on every call.

    def score(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        pairs = [(question, passage) for passage in passages]
        with self._lock:
            return self._model.predict(
                pairs, activation_fn=torch.nn.Identity(), show_progress_bar=False
            )


class _Judge:
    """A language model that was trained to answer yes or no."""

    def __init__(self, model: str, device: str) -> None:
        self._model = AutoModelForCausalLM.from_pretrained(model).to(device).eval()
        self._tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
        self._answers = self._tokenizer.convert_tokens_to_ids(["yes", "no"])
        self._lock = threading.Lock()

    def score(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        prompts = [JUDGE_PROMPT.format(question=question, passage=text) for text in passages]
        scores: list[float] = []
        with self._lock, torch.inference_mode():
            cue = self._ids(JUDGE_CUE)
            for start in range(0, len(prompts), _JUDGE_BATCH):
                batch = prompts[start : start + _JUDGE_BATCH]
                rows = [self._ids(prompt)[:_JUDGE_WINDOW] + cue for prompt in batch]
                inputs = self._tokenizer.pad({"input_ids": rows}, return_tensors="pt")
                logits = self._model(**inputs.to(self._model.device), logits_to_keep=1).logits
                yes, no = logits[:, -1, self._answers].float().T
                scores += (yes - no).tolist()
        return np.array(scores, dtype=np.float32)

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)


class _Listwise:
    """A model that reads all passages at once through its own `rerank`, as jina-reranker-v3."""

    def __init__(self, model: Any, device: str) -> None:
        self._model = model.to(device).eval()
        self._lock = threading.Lock()

    def score(self, question: str, passages: Sequence[str]) -> NDArray[np.float32]:
        scores = np.zeros(len(passages), dtype=np.float32)
        with self._lock, torch.inference_mode():
            for result in self._model.rerank(question, list(passages)):
                scores[result["index"]] = float(result["relevance_score"])
        return scores * _LOG_ODDS_PER_COSINE
