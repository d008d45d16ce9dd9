"""The embedded index of one lake. A state is a list of parts, which states share."""

from collections.abc import Sequence

from filinglake.errors import FilinglakeError
from filinglake.index.embedded.part import Part
from filinglake.index.embedded.reader import EmbeddedIndex
from filinglake.index.embedded.store import PartStore
from filinglake.index.embedded.update import EmbeddedUpdate
from filinglake.index.interface import IndexState
from filinglake.index.states import REBUILD
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles


class EmbeddedBackend:
    def __init__(self, files: LakeFiles, settings: IndexSettings) -> None:
        self._store = PartStore(files, settings)

    def open(self, state: IndexState) -> EmbeddedIndex:
        try:
            parts = [Part(self._store, part["name"]) for part in state["parts"]]
            return EmbeddedIndex(parts, state["dimension"])
        # Tantivy and orjson raise ValueError; NumPy raises TypeError for a file cut short.
        except (FileNotFoundError, ValueError, TypeError) as error:
            raise FilinglakeError(
                f"A file of the search index is missing or damaged ({error}). {REBUILD}"
            ) from error

    def begin(self, base: IndexState | None, dimension: int | None) -> EmbeddedUpdate:
        return EmbeddedUpdate(self._store, base, dimension)

    def can_extend(self, state: IndexState) -> bool:
        sizes = self._store.sizes()
        return all(sizes.get(part["name"]) == part["bytes"] for part in state["parts"])

    def drop_unused(self, kept: Sequence[IndexState]) -> None:
        self._store.keep_only({part["name"] for state in kept for part in state["parts"]})
