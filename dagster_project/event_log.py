"""Dagster's SQLite event log, with its connections kept open."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import sqlalchemy

# Dagster documents its storage classes under this path, and exports them nowhere else.
from dagster._core.storage.event_log import SqliteEventLogStorage

_INDEX = "index"


class ConnectedEventLog(SqliteEventLogStorage):
    """The same files. Opening one anew for each statement costs every build over a second."""

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "ConnectedEventLog":
        return cls(config_value["base_dir"], inst_data)

    def run_connection(self, run_id: str | None = None) -> Any:
        return self._transaction(run_id or _INDEX)

    def index_connection(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._transaction(_INDEX)

    def has_table(self, table_name: str) -> bool:
        with self.index_connection() as connection:
            return sqlalchemy.inspect(connection).has_table(table_name)

    def dispose(self) -> None:
        for engine in self._engines.values():
            engine.dispose()
        super().dispose()

    @contextmanager
    def _transaction(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        if shard not in self._engines:
            with super().run_connection(shard):  # It makes the tables.
                pass
            engine = sqlalchemy.create_engine(self.conn_string_for_shard(shard) + "?timeout=30")
            # With a write-ahead log, this can lose the last events to a power cut, but no more.
            sqlalchemy.event.listen(
                engine, "connect", lambda database, _: database.execute("PRAGMA synchronous=NORMAL")
            )
            self._engines[shard] = engine
        with self._engines[shard].begin() as connection:
            yield connection
