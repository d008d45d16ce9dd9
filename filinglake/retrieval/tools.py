"""What all searches of one index share."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from filinglake.errors import UsageError
from filinglake.index.interface import SearchIndex
from filinglake.models.encoder import EncoderSpec, load_encoder
from filinglake.settings.retrieval import RetrievalSettings

T = TypeVar("T")


class Tools:
    def __init__(
        self, index: SearchIndex, settings: RetrievalSettings, encoder: EncoderSpec | None
    ) -> None:
        self.index = index
        self.settings = settings
        self.encoder = encoder
        self._made: dict[Hashable, Any] = {}
        self._lock = RLock()

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something costly at its first use, in one thread."""
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]

    def embed(self, text: str) -> NDArray[np.float32]:
        if (spec := self.encoder) is None:
            raise UsageError(
                "This lake was built without an encoder, so it has no vectors to search."
                " Choose a keyword strategy, or build it with encoder.model set."
            )
        return self.once("encoder", lambda: load_encoder(spec)).encode_query(text)
