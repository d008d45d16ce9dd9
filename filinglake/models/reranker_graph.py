"""Traces a cross-encoder into a fused int8 ONNX graph for one unpadded pair."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder

from filinglake.models.cache import TOKENIZER
from filinglake.models.graph import calibration_passages, trace
from filinglake.models.quantization import quantize
from filinglake.models.reference import tokenizer_of
from filinglake.models.reranker import OnnxReranker, pair_array

# A longer window costs more than it finds: passages are chunks.
_WINDOW = 512
_CALIBRATION_COSINE = 0.995
# The mean error that an export may have, as a share of the spread of the model's scores.
_MOST_ERROR = 0.05
_QUESTION_WORDS = 12
# Architectures whose classifier reads the first token of layers laid out as BERT's are.
_BERT_LAYERS = {"bert", "camembert", "electra", "roberta", "xlm-roberta"}


class _FirstTokenLayer(torch.nn.Module):
    """A last layer that works out only the token that the classifier reads."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, hidden: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        attention, first = self.layer.attention.self, hidden[:, :1]
        shape = 1, -1, attention.num_attention_heads, attention.attention_head_size
        query, key, value = (
            states.view(shape).transpose(1, 2)
            for states in (attention.query(first), attention.key(hidden), attention.value(hidden))
        )
        shares = (query @ key.transpose(2, 3) * attention.scaling).softmax(dim=-1)
        attended = self.layer.attention.output((shares @ value).reshape(1, 1, -1), first)
        return self.layer.output(self.layer.intermediate(attended), attended)


class _OnePair(torch.nn.Module):
    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier
        self.has_segments = getattr(classifier.config, "type_vocab_size", 1) > 1

    def inputs(self, pair: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"input_ids": pair[:1]} | ({"token_type_ids": pair[1:]} if self.has_segments else {})

    def forward(self, pair: torch.Tensor) -> torch.Tensor:
        return self.classifier(**self.inputs(pair)).logits


class _FirstToken(torch.nn.Module):
    """What the classifier reads, as the unit vector that quantization is judged by."""

    def __init__(self, network: _OnePair) -> None:
        super().__init__()
        self.body = network.classifier.base_model
        self.inputs = network.inputs

    def forward(self, pair: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(self.body(**self.inputs(pair))[0][:, 0])


@torch.no_grad()
def write_graph(source: Path, folder: Path) -> None:
    """Raises ValueError if the graph does not give the model's scores."""
    model = CrossEncoder(
        str(source), device="cpu", local_files_only=True, model_kwargs={"dtype": torch.float32}
    )
    model.max_seq_length = min(model.max_seq_length, _WINDOW)
    tokenizer = tokenizer_of(model)
    tokenizer.enable_truncation(model.max_seq_length)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    pairs = _calibration_pairs()
    expected = model.predict(pairs, activation_fn=torch.nn.Identity(), batch_size=1)
    samples = [torch.from_numpy(pair_array(tokenizer.encode(*pair))) for pair in pairs]

    network = _OnePair(model.model).eval()
    if model.model.config.model_type in _BERT_LAYERS:
        layers = model.model.base_model.encoder.layer
        layers[-1] = _FirstTokenLayer(layers[-1])
    quantize(_FirstToken(network), samples, _CALIBRATION_COSINE)
    trace(network, model.model, samples[0], folder)

    exported = OnnxReranker(folder)
    actual = np.concatenate([exported.score(question, [passage]) for question, passage in pairs])
    error = np.abs(actual - expected).mean() / np.ptp(expected)
    if not error <= _MOST_ERROR:
        raise ValueError(f"The export's scores are off by {error:.0%} of their spread.")


def _calibration_pairs() -> list[tuple[str, str]]:
    """Each passage under its own opening words, and under those of another."""
    texts = calibration_passages()
    openings = [" ".join(text.split()[:_QUESTION_WORDS]) for text in texts]
    return [(openings[at - shift], text) for at, text in enumerate(texts) for shift in (0, 1)]
