"""What all searches of one index share."""

from collections.abc import Callable, Hashable, Sequence
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from filinglake.chunking.gist import for_encoder
from filinglake.errors import UsageError
from filinglake.index.interface import PageKey, SearchIndex
from filinglake.models.encoder import EncoderSpec, load_encoder
from filinglake.retrieval.page_text import PageText
from filinglake.retrieval.recent import Recent
from filinglake.retrieval.routing.directory import Directory
from filinglake.settings.root import Settings

if TYPE_CHECKING:
    from filinglake.models.reranker import Reranker

T = TypeVar("T")

_REMEMBERED_PAGES = 2000  # About 30 MB: a dozen reports.


class Tools:
    def __init__(self, index: SearchIndex, settings: Settings, encoder: EncoderSpec | None) -> None:
        self.index = index
        self.settings = settings.retrieval
        self.language = settings.language
        self.encoder = encoder
        self._chunking = settings.chunking
        self._made: dict[Hashable, Any] = {}
        self._lock = RLock()
        self._pages: Recent[PageKey, PageText] = Recent(_REMEMBERED_PAGES)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something costly at its first use, in one thread."""
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]

    @property
    def directory(self) -> Directory:
        return self.once("directory", lambda: Directory(self.index.companies()))

    def frequency(self, term: str) -> float:
        """The share of all pages that hold the term."""
        return self.index.frequencies([term])[term]

    def pages(self, keys: Sequence[PageKey]) -> list[PageText]:
        return self._pages.get(keys, lambda new: map(PageText, self.index.pages(new)))

    def embed(self, text: str) -> NDArray[np.float32]:
        if (spec := self.encoder) is None:
            raise UsageError(
                "This lake was built without an encoder, so it has no vectors to search."
                " Choose a keyword strategy, or build it with encoder.model set."
            )
        gist = for_encoder(text, self._chunking)
        return self.once("encoder", lambda: load_encoder(spec)).encode_query(gist)

    def reranker(self, model: str) -> "Reranker":
        from filinglake.models.reranker import load_reranker

        return self.once(("reranker", model), lambda: load_reranker(model, self.settings))
