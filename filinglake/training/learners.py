"""The two models that can be trained: how each scores a text, and what its loss is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from sentence_transformers import CrossEncoder
from sentence_transformers.util import batch_to_device
from torch.nn.functional import cross_entropy, normalize
from transformers.utils.logging import disable_progress_bar

from filinglake.errors import FilinglakeError, first_line
from filinglake.models.reference import describe, open_model
from filinglake.settings.encoder import EncoderSettings
from filinglake.training.examples import Example

T = TypeVar("T")

_SCALE = 20.0
"""Multiplies cosines into logits, as sentence-transformers' loss does."""
_PADDED_TOGETHER = 16
"""Texts of about one length are run together, since padding costs as much as words."""

disable_progress_bar()  # It would draw one each time that a fold loads the model.


class Learner(ABC):
    model: Any

    @abstractmethod
    def loss(self, batch: Sequence[Example]) -> torch.Tensor: ...

    @abstractmethod
    def scores(self, question: str, texts: Sequence[str]) -> torch.Tensor: ...

    def _run(
        self, inputs: Sequence[T], length: Callable[[T], int], output: str, prompt: str = ""
    ) -> torch.Tensor:
        order = sorted(range(len(inputs)), key=lambda position: length(inputs[position]))
        device, parts = self.model.device, []
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device.type)):
            for start in range(0, len(order), _PADDED_TOGETHER):
                group = [inputs[position] for position in order[start : start + _PADDED_TOGETHER]]
                features = self.model.preprocess(group, prompt=prompt or None)
                parts.append(self.model(batch_to_device(features, device))[output])
        return torch.cat(parts).float()[torch.tensor(order).argsort()]


class PageScorer(Learner):
    """A bi-encoder with multiple-negatives ranking loss."""

    def __init__(
        self, folder: Path, revision: str | None, settings: EncoderSettings, device: str
    ) -> None:
        self.model = open_model(folder, device)
        spec = describe(self.model, folder, revision, settings)
        # Saved with the model, because its new folder's name no longer says which family it is.
        self.model.prompts = {"query": spec.query_prompt, "document": spec.document_prompt}

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        """Each distinct text is embedded once, however many of the batch's questions use it."""
        texts = [text for example in batch for text in (example.positive, *example.negatives)]
        columns = {text: n for n, text in enumerate(dict.fromkeys(each.text for each in texts))}
        also_right = torch.zeros(len(batch), len(columns), dtype=torch.bool)
        for row, example in enumerate(batch):
            also_right[row, [columns[each.text] for each in texts if each.page in example.gold]] = 1
            also_right[row, columns[example.positive.text]] = 0
        logits = self._logits([example.question for example in batch], list(columns))
        right = torch.tensor([columns[example.positive.text] for example in batch])
        device = logits.device
        return cross_entropy(
            logits.masked_fill(also_right.to(device), -torch.inf), right.to(device)
        )

    def scores(self, question: str, texts: Sequence[str]) -> torch.Tensor:
        return self._logits([question], texts)[0]

    def _logits(self, questions: Sequence[str], texts: Sequence[str]) -> torch.Tensor:
        asked, offered = (
            normalize(self._run(inputs, len, "sentence_embedding", self.model.prompts[role]))
            for inputs, role in ((questions, "query"), (texts, "document"))
        )
        return _SCALE * asked @ offered.T


class Reranker(Learner):
    """A cross-encoder with the same loss, over each question's own hard negatives."""

    def __init__(self, folder: Path, device: str) -> None:
        try:
            self.model = CrossEncoder(str(folder), device=device, local_files_only=True)
        except Exception as error:  # Each kind of damaged or missing file has its own.
            raise FilinglakeError(
                f"The model in {folder} is no cross-encoder ({first_line(error)})."
                " Set training.base_model."
            ) from error

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        lists = [(example.positive, *example.negatives) for example in batch]
        pairs = [
            (example.question, each.text)
            for example, texts in zip(batch, lists, strict=True)
            for each in texts
        ]
        logits = self._logits(pairs).split([len(texts) for texts in lists])
        return torch.stack([-of_one.log_softmax(0)[0] for of_one in logits]).mean()

    def scores(self, question: str, texts: Sequence[str]) -> torch.Tensor:
        return self._logits([(question, text) for text in texts])

    def _logits(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        return self._run(pairs, lambda pair: sum(map(len, pair)), "scores").reshape(len(pairs))


def _has_bfloat16(device: str) -> bool:
    """Where it is only emulated, it is slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
