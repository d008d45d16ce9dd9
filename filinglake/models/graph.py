"""Traces a sentence-transformers model into a fused int8 ONNX graph for one unpadded text."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AttentionInterface

from filinglake.models.cache import GRAPH
from filinglake.models.quantization import quantize
from filinglake.models.runtime import OnnxRuntime
from filinglake.models.spec import EncoderSpec
from filinglake.models.tokens import PromptedTokenizer

# The mean cosine promised against sentence-transformers.
MIN_COSINE = 0.99
# Quantization aims higher on the calibration passages, to hold on text that it has not seen.
_CALIBRATION_COSINE = 0.991
# Architectures in which every token attends to every other, with no bias by position.
_PLAIN_ATTENTION = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}
# The first with a standard Attention, which is a fifth faster than ONNX Runtime's older ones.
_OPSET = 23


class _OneText(torch.nn.Module):
    """The whole model, pooling and projections included, from token ids to a unit vector."""

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.transformer = model[0].auto_model
        self.heads = torch.nn.Sequential(*list(model)[1:])
        self.dimension = model.get_embedding_dimension()

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        features = {"token_embeddings": self.transformer(input_ids=input_ids)[0]}
        vector = self.heads(features)["sentence_embedding"][:, : self.dimension]
        return torch.nn.functional.normalize(vector)


def _fused_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    scaling: float,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    _, heads, _, head_size = query.shape
    # This undoes the model's split into heads, and the optimiser removes both.
    inputs = [x.transpose(1, 2).reshape(1, -1, heads * head_size) for x in (query, key, value)]
    output = torch.onnx.ops.symbolic(
        "Attention",
        inputs,
        {"q_num_heads": heads, "kv_num_heads": heads, "scale": scaling},
        dtype=torch.float32,
        shape=inputs[0].shape,
        version=_OPSET,
    )
    return output, None


def calibration_passages() -> list[str]:
    return Path(__file__).with_name("calibration.txt").read_text(encoding="utf-8").split("\n\n")


def trace(network: torch.nn.Module, transformer: Any, sample: torch.Tensor, folder: Path) -> None:
    """After this the network, of which `transformer` is a part, can no longer run."""
    if transformer.config.model_type in _PLAIN_ATTENTION:
        AttentionInterface.register("fused", _fused_attention)
        transformer.set_attn_implementation("fused")
    torch.onnx.export(
        network,
        (sample,),
        folder / GRAPH,
        dynamic_shapes=({1: torch.export.Dim.DYNAMIC},),
        opset_version=_OPSET,
        # Weights in a file of their own are mapped, not read: rows of the vocabulary that
        # no text uses cost neither time nor memory.
        external_data=True,
        verbose=False,
    )


@torch.no_grad()
def write_graph(model: SentenceTransformer, spec: EncoderSpec, folder: Path) -> None:
    """Uses the model up. Raises ValueError if the graph does not give the model's vectors."""
    pools_prompt = all(getattr(module, "include_prompt", True) for module in model)
    if not pools_prompt and (spec.query_prompt or spec.document_prompt):
        raise ValueError("The model leaves its prompt out of the pooling, and the graph cannot.")
    tokenizer = PromptedTokenizer(spec, folder)
    texts = calibration_passages()
    texts.append(" ".join(texts))  # One text that fills the window.
    expected = model.encode_query(texts, prompt=spec.query_prompt, normalize_embeddings=True)
    samples = [torch.tensor([tokenizer.query_ids(text)]) for text in texts]

    network = _OneText(model).eval()
    quantize(network, samples, _CALIBRATION_COSINE)
    trace(network, network.transformer, samples[0], folder)

    actual = OnnxRuntime(folder, tokenizer).embed(texts, query=True)
    cosine = np.mean(np.sum(actual * expected, axis=1))
    if not cosine >= MIN_COSINE:
        raise ValueError(f"The export's mean cosine to the model is {cosine:.4f}.")
