"""SPLADE: a text as weighted word pieces, those that it implies among them."""

import threading
from collections.abc import Sequence

from sentence_transformers import SparseEncoder

from filinglake.models.encoder import best_device
from filinglake.models.permissions import require_licence
from filinglake.models.reranker_reference import loading
from filinglake.settings.retrieval import RetrievalSettings

SparseVector = dict[str, float]


class Splade:
    """Safe to call from many threads."""

    def __init__(self, settings: RetrievalSettings) -> None:
        require_licence(settings.splade_model, settings)
        device = best_device() if settings.device == "auto" else settings.device
        with loading(settings.splade_model, device):
            self._model = SparseEncoder(settings.splade_model, device=device)
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str], *, query: bool) -> list[SparseVector]:
        """The heaviest pieces come first."""
        encode = self._model.encode_query if query else self._model.encode_document
        with self._lock:
            vectors = encode(list(texts), show_progress_bar=False)
            return [dict(pieces) for pieces in self._model.decode(vectors)]
