"""Models as sentence-transformers runs them: the reference, and the way to a GPU."""

import re
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from filinglake.errors import FilinglakeError, UsageError, first_line
from filinglake.models.cache import digest, require_same
from filinglake.models.files import fetch_model, file_hashes
from filinglake.models.spec import EncoderSpec
from filinglake.models.tokens import PromptedTokenizer, prompt_length
from filinglake.settings.encoder import EncoderSettings

# Families that were trained with prompts which their configuration does not state.
_UNSTATED_PROMPTS = {
    r"(^|[^a-z0-9])e5[-_](small|base|large)(?!.*instruct)": ("query: ", "passage: "),
    r"bge-(small|base|large)-en": ("Represent this sentence for searching relevant passages: ", ""),
}
# For static embeddings, which have no window of their own. A passage is less than a page.
_DEFAULT_WINDOW = 512
_BATCH_SIZE = 64


def require_device(device: str, setting: str) -> None:
    if device != "cpu" and (torch.device(device).index or 0) >= torch.cuda.device_count():
        raise UsageError(
            f"PyTorch finds no device {device}. Install its CUDA build on a machine with that"
            f" GPU, or set {setting} to cpu."
        )


def open_model(folder: Path, device: str) -> SentenceTransformer:
    try:
        return SentenceTransformer(
            str(folder), device=device, local_files_only=True, model_kwargs={"dtype": torch.float32}
        )
    except Exception as error:  # Each kind of damaged or missing file has its own.
        raise FilinglakeError(
            f"sentence-transformers could not load the model in {folder} ({first_line(error)}). "
            "Set encoder.model to a complete sentence-transformers model."
        ) from error


def tokenizer_of(model: SentenceTransformer) -> Tokenizer:
    """A copy of the model's tokenizer that neither pads nor cuts."""
    original = getattr(model.tokenizer, "backend_tokenizer", model.tokenizer)
    tokenizer = Tokenizer.from_str(original.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def describe(
    model: SentenceTransformer, folder: Path, revision: str | None, settings: EncoderSettings
) -> EncoderSpec:
    name = str(settings.model if revision else folder)
    query, document = _trained_prompts(model, Path(name).name)
    query = query if settings.query_prompt is None else settings.query_prompt
    document = document if settings.document_prompt is None else settings.document_prompt
    tokenizer = tokenizer_of(model)
    window = model.max_seq_length if isinstance(model.max_seq_length, int) else _DEFAULT_WINDOW
    room = window - tokenizer.num_special_tokens_to_add(False)
    if max(prompt_length(tokenizer, prompt) for prompt in (query, document)) >= room:
        raise FilinglakeError(f"A prompt fills the {window} tokens that {name} reads. Shorten it.")
    max_tokens = room - prompt_length(tokenizer, document)
    return EncoderSpec(
        model=name,
        revision=revision,
        fingerprint=_fingerprint(folder, query, document, max_tokens),
        dimension=model.get_embedding_dimension(),
        max_tokens=max_tokens,
        query_prompt=query,
        document_prompt=document,
    )


def _trained_prompts(model: SentenceTransformer, name: str) -> tuple[str, str]:
    stated = {key: prompt for key, prompt in model.prompts.items() if prompt}
    if stated:
        document = next((stated[k] for k in ("document", "passage", "corpus") if k in stated), "")
        return stated.get("query", ""), document
    for pattern, prompts in _UNSTATED_PROMPTS.items():
        if re.search(pattern, name.lower()):
            return prompts
    return "", ""


def _fingerprint(folder: Path, query_prompt: str, document_prompt: str, max_tokens: int) -> str:
    # Files rather than loaded objects, whose form changes with the libraries' versions.
    return digest(file_hashes(folder), query_prompt, document_prompt, max_tokens)


class ReferenceRuntime:
    """Embeds with sentence-transformers, on any device."""

    def __init__(
        self, model: SentenceTransformer, spec: EncoderSpec, tokenizer: PromptedTokenizer
    ) -> None:
        self._model = model
        self._tokenizer = tokenizer
        self._spec = spec
        # The model sets its tokenizer's truncation on every call.
        self._lock = threading.Lock()

    @classmethod
    def load(
        cls, spec: EncoderSpec, device: str, tokenizer: PromptedTokenizer
    ) -> "ReferenceRuntime":
        require_device(device, "encoder.device")
        folder, _ = fetch_model(spec.model, spec.revision)
        require_same(
            spec, _fingerprint(folder, spec.query_prompt, spec.document_prompt, spec.max_tokens)
        )
        return cls(open_model(folder, device), spec, tokenizer)

    def embed(self, texts: Sequence[str], *, query: bool) -> NDArray[np.float32]:
        if not query:
            self._tokenizer.document_ids(texts)  # Refuses what the model would silently cut.
        encode = self._model.encode_query if query else self._model.encode_document
        prompt = self._spec.query_prompt if query else self._spec.document_prompt
        with self._lock:
            vectors = encode(
                list(texts),
                prompt=prompt,
                batch_size=_BATCH_SIZE,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(vectors, dtype=np.float32)
