"""The Elasticsearch index of one lake. A build from nothing gets three indices of its own."""

import uuid
from collections.abc import Sequence
from functools import partial

from elasticsearch import BadRequestError, Elasticsearch

from filinglake.index.elastic.connection import Connection
from filinglake.index.elastic.indices import Indices
from filinglake.index.elastic.layout import (
    KINDS,
    Query,
    definition,
    index_name,
    visible,
    write_alias,
)
from filinglake.index.elastic.reader import ElasticIndex
from filinglake.index.elastic.update import ElasticUpdate
from filinglake.index.interface import IndexState
from filinglake.index.states import CLUSTER_ID_FILE, common_fields
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles
from filinglake.storage.hashing import content_hash

_SEARCH_RETRY_SECONDS = 1  # Someone is waiting.


class ElasticBackend:
    def __init__(self, files: LakeFiles, settings: IndexSettings) -> None:
        self._files = files
        self._settings = settings
        self._connection = Connection(settings, settings.retry_seconds)
        self._hurried = Connection(settings, min(settings.retry_seconds, _SEARCH_RETRY_SECONDS))

    def open(self, state: IndexState) -> ElasticIndex:
        return ElasticIndex(Indices(self._hurried, state["name"]), state)

    def begin(self, base: IndexState | None, dimension: int | None) -> ElasticUpdate:
        if base is None:
            name = f"{self._own_prefix()}{uuid.uuid4().hex[:8]}"
            for kind in KINDS:
                arguments = definition(name, kind, self._settings, dimension)
                self._connection.call(partial(_create, arguments))
            described: IndexState = {"name": name, "dimension": dimension, "lineage": []}
            base = common_fields("elasticsearch") | self._mapping() | described
        return ElasticUpdate(Indices(self._connection, base["name"]), base)

    def can_extend(self, state: IndexState) -> bool:
        held = self._own_indices()
        indices = Indices(self._connection, state["name"])
        return self._mapping().items() <= state.items() and all(
            index_name(state["name"], kind) in held
            and indices.count(kind, visible(state)) == state[f"{kind}s"]
            for kind in KINDS
        )

    def drop_unused(self, kept: Sequence[IndexState]) -> None:
        held = self._own_indices()
        needed = {index_name(state["name"], kind) for state in kept for kind in KINDS}
        for index in held - needed:
            self._connection.call(partial(_delete, index))
        for name in {state["name"] for state in kept}:
            if all(index_name(name, kind) in held for kind in KINDS):
                self._drop_rows(name, [state for state in kept if state["name"] == name])
        if not kept and self._settings.backend != "elasticsearch":
            self._files.delete(CLUSTER_ID_FILE)

    def _drop_rows(self, name: str, kept: list[IndexState]) -> None:
        indices = Indices(self._connection, name)
        seen = [visible(state) for state in kept]
        unseen = {"bool": {"filter": {"exists": {"field": "added"}}, "must_not": seen}}
        indices.refresh()
        for kind in KINDS:
            self._connection.send(
                {"_op_type": "delete", "_index": write_alias(name, kind), "_id": hit["_id"]}
                for hit in indices.scan(kind, unseen, [])
            )
        indices.refresh()

    def _mapping(self) -> IndexState:
        return {"shards": self._settings.shards, "vector_index": self._settings.vector_index}

    def _own_indices(self) -> set[str]:
        pattern = f"{self._own_prefix()}*"
        return set(self._connection.call(lambda es: es.indices.get_alias(index=pattern)).body)

    def _own_prefix(self) -> str:
        """Only indices under it are changed or deleted.

        The random id tells apart lakes at one path on two machines, and the path tells a lake
        from its copy.
        """
        try:
            lake_id = self._files.read(CLUSTER_ID_FILE)
        except FileNotFoundError:
            lake_id = uuid.uuid4().hex.encode()
            self._files.write(CLUSTER_ID_FILE, lake_id)
        owner = content_hash(lake_id + self._files.uri.encode())[:12]
        return f"{self._settings.prefix}-{owner}-"


def _create(arguments: Query, client: Elasticsearch) -> None:
    try:
        client.indices.create(**arguments)
    except BadRequestError as error:
        # The name is new, so this is an earlier try whose answer was lost.
        if error.error != "resource_already_exists_exception":
            raise


def _delete(index: str, client: Elasticsearch) -> None:
    client.indices.delete(index=index, ignore_unavailable=True)
