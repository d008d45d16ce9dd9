"""The way into either index. A backend is imported only when it is used."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Protocol

from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.interface import IndexState, IndexUpdate, SearchIndex
from filinglake.index.states import CLUSTER_ID_FILE, FORMAT, REBUILD, common_fields
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles


class _Backend(Protocol):
    def open(self, state: IndexState) -> SearchIndex: ...

    def begin(self, base: IndexState | None, dimension: int | None) -> IndexUpdate: ...

    def can_extend(self, state: IndexState) -> bool: ...

    def drop_unused(self, kept: Sequence[IndexState]) -> None: ...


def open_index(files: LakeFiles, settings: IndexSettings, state: IndexState) -> SearchIndex:
    """Read a state, in whichever backend built it."""
    if state["format"] != FORMAT:
        raise FilinglakeError(f"Another version of filinglake built this index. {REBUILD}")
    return _backend(state["backend"], files, settings).open(state)


def begin_update(
    files: LakeFiles, settings: IndexSettings, base: IndexState | None, dimension: int | None
) -> IndexUpdate:
    """Start a state from `base`, or from nothing. A keyword-only lake has no `dimension`."""
    if base and not (_is_current(settings, base) and base["dimension"] == dimension):
        raise FilinglakeError(f"The index has another backend, format or vector size. {REBUILD}")
    return _backend(settings.backend, files, settings).begin(base, dimension)


def can_extend(files: LakeFiles, settings: IndexSettings, state: IndexState) -> bool:
    """False if the state is lost, or of another backend, mapping or version of the terms."""
    if not _is_current(settings, state):
        return False
    return _backend(settings.backend, files, settings).can_extend(state)


def drop_unused(files: LakeFiles, settings: IndexSettings, kept: Sequence[IndexState]) -> None:
    """Delete all that no kept state needs, unfinished updates included."""
    names = {"embedded", settings.backend}
    # A lake that has left Elasticsearch contacts it until its last index there is gone.
    if settings.url and files.exists(CLUSTER_ID_FILE):
        names.add("elasticsearch")
    for name in sorted(names):
        states = [state for state in kept if state["backend"] == name]
        _backend(name, files, settings).drop_unused(states)


def _is_current(settings: IndexSettings, state: IndexState) -> bool:
    return common_fields(settings.backend).items() <= state.items()


def _backend(name: str, files: LakeFiles, settings: IndexSettings) -> _Backend:
    if name == "embedded":
        from filinglake.index.embedded.backend import EmbeddedBackend

        return EmbeddedBackend(files, settings)
    if not find_spec("elasticsearch"):
        raise UsageError(
            "The Elasticsearch client is not installed. Install filinglake with its "
            "`elasticsearch` extra, or set index.backend=embedded."
        )
    from filinglake.index.elastic.backend import ElasticBackend

    return ElasticBackend(files, settings)
