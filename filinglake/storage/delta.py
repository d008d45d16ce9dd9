"""The lake's Delta tables, through delta-rs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from deltalake import ColumnProperties, DeltaTable, QueryBuilder, WriterProperties, write_deltalake
from deltalake.exceptions import TableNotFoundError

from filinglake.storage.files import LakeFiles
from filinglake.storage.lock import check_lock
from filinglake.storage.releases import TableVersion
from filinglake.storage.schemas import ALL_TABLES, EMBEDDINGS, Table

_PROPERTIES = {
    # A pinned release may be older than Delta's 30 days of log, which it needs to be read.
    "delta.enableExpiredLogCleanup": "false",
    # Each scan replays the commits since the last checkpoint. delta-rs would let 100 gather.
    "delta.checkpointInterval": "10",
}
_PARQUET: dict[str, Any] = {
    "compression": "ZSTD",
    "compression_level": 1,
    "max_row_group_size": 32_768,
}
WRITER = WriterProperties(**_PARQUET)
# DataFusion tests a join's keys during the scan, and fetches only the Parquet pages of the rows
# that pass. A batch's vectors lie all over their table, so a page holds only about ten.
VECTOR_PAGE_BYTES = 16_384
_VECTOR_WRITER = WriterProperties(
    **_PARQUET,
    data_page_size_limit=VECTOR_PAGE_BYTES,
    # A dictionary of floats saves nothing, and would be read whole for the sake of one vector.
    default_column_properties=ColumnProperties(dictionary_enabled=False),
    column_properties={"model": ColumnProperties(dictionary_enabled=True)},
)
_KEY = re.compile(r"[\w.:-]+")
_SOURCE = re.compile(r"\b(?:FROM|JOIN)\s+(?=(\w+))")
_SESSION = {
    # Rows can be whole pages with their vectors.
    "datafusion.execution.batch_size": "2048",
    # Text and vectors are decoded only for the rows whose keys match.
    "datafusion.execution.parquet.pushdown_filters": "true",
}


@dataclass(frozen=True)
class Query:
    """SQL that both DataFusion and Spark run. It names tables as the schemas do."""

    sql: str
    pinned: Mapping[str, TableVersion] = field(default_factory=dict)
    """Further names, or other meanings for tables' names: each a table at a fixed version."""

    def names(self) -> set[str]:
        """Those of the tables that it reads."""
        return {*_SOURCE.findall(self.sql)} & {*ALL_TABLES, *self.pinned}


def sql_list(values: Iterable[str]) -> str:
    """Keys as an SQL list. They are hashes and accession numbers, so none needs escaping."""
    values = list(values)
    if unsafe := [value for value in values if not _KEY.fullmatch(value)]:
        raise ValueError(f"Not a key: {unsafe[0]!r}")
    return "('" + "', '".join(values) + "')"


class Warehouse:
    """The working state of the tables, which runs ahead of the live release during a build."""

    def __init__(self, files: LakeFiles, paths: Mapping[str, str] | None = None) -> None:
        """`paths` moves tables from their usual place, as a candidate does."""
        self.files = files
        self.paths = {name: f"tables/{name}" for name in ALL_TABLES} | dict(paths or {})
        self._handles: dict[str, DeltaTable] = {}
        self._pinned: dict[str, DeltaTable] = {}

    def create_missing(self) -> None:
        for table in ALL_TABLES.values():
            try:
                self.handle(table)
            except TableNotFoundError:
                self._handles[table.name] = DeltaTable.create(
                    self.uri_of(table),
                    table.schema,
                    partition_by=list(table.partition_by),
                    name=table.name,
                    description=table.description,
                    configuration=_PROPERTIES,
                    storage_options=self.files.options,
                )

    def complete(self) -> bool:
        """False until a first build has made every table."""
        if self.files.folder and not self.files.folder.exists():
            return False
        try:
            self.versions()
        except TableNotFoundError:
            return False
        return True

    def uri_of(self, table: Table) -> str:
        return self.files.uri_of(self.paths[table.name])

    def handle(self, table: Table) -> DeltaTable:
        """The table's latest version, whichever engine wrote it."""
        if table.name in self._handles:
            self._handles[table.name].update_incremental()
        else:
            self._handles[table.name] = self._open(self.uri_of(table))
        return self._handles[table.name]

    def handle_at(self, at: TableVersion) -> DeltaTable:
        """One version of each table stays open, since a long build passes through many."""
        handle = self._pinned.get(at.path)
        if handle is None or handle.version() != at.version:
            handle = self._pinned[at.path] = self._open(self.files.uri_of(at.path), at.version)
        return handle

    def version(self, table: Table) -> TableVersion:
        return TableVersion(path=self.paths[table.name], version=self.handle(table).version())

    def versions(self) -> dict[str, TableVersion]:
        return {name: self.version(table) for name, table in ALL_TABLES.items()}

    def sources(self, query: Query) -> dict[str, TableVersion]:
        """The version that each name in the query stands for."""
        return {
            name: query.pinned.get(name) or self.version(ALL_TABLES[name]) for name in query.names()
        }

    def bytes_behind(self, query: Query) -> int:
        """The size of all the files that the query could read."""
        handles = self._handles_of(query).values()
        return sum(sum(each.get_add_actions()["size_bytes"].to_pylist()) for each in handles)

    def stream(self, query: Query) -> pa.RecordBatchReader:
        session = QueryBuilder(_SESSION)
        for name, handle in self._handles_of(query).items():
            session.register(name, handle)
        return pa.RecordBatchReader.from_stream(session.execute(query.sql))

    def read(
        self,
        table: Table,
        at: TableVersion,
        columns: Sequence[str] | None = None,
        filing_ids: Sequence[str] | None = None,
    ) -> pa.Table:
        names = list(columns or table.columns)
        sql = f"SELECT {', '.join(names)} FROM {table.name}"
        if filing_ids is not None:
            sql += f" WHERE filing_id IN {sql_list(filter(_KEY.fullmatch, filing_ids))}"
        rows = self.stream(Query(sql, {table.name: at})).read_all()
        return rows.cast(pa.schema(table.schema.field(name) for name in names))

    def replace(self, table: Table, keys: Sequence[str], rows: pa.Table) -> None:
        """In one commit, take out the rows with these keys and add the new ones."""
        check_lock(self.files)
        # Appending is much cheaper than replacing, and is all that new filings need.
        held = holding(table, keys)
        replacing = held is not None and self.stream(held).read_all().num_rows > 0
        writer = writer_for(table)
        if replacing and not rows.num_rows:
            self.handle(table).delete(having(table, keys), writer_properties=writer)
        elif replacing:
            write_deltalake(
                self.handle(table),
                rows.cast(table.schema),
                mode="overwrite",
                predicate=having(table, keys),
                writer_properties=writer,
            )
        elif rows.num_rows:
            write_deltalake(
                self.handle(table), rows.cast(table.schema), mode="append", writer_properties=writer
            )

    def delete(self, table: Table, keys: Sequence[str]) -> None:
        self.replace(table, keys, table.schema.empty_table())

    def _handles_of(self, query: Query) -> dict[str, DeltaTable]:
        pinned = query.pinned
        return {
            name: self.handle_at(pinned[name]) if name in pinned else self.handle(ALL_TABLES[name])
            for name in query.names()
        }

    def _open(self, uri: str, version: int | None = None) -> DeltaTable:
        return DeltaTable(uri, version=version, storage_options=self.files.options)


def writer_for(table: Table) -> WriterProperties:
    return _VECTOR_WRITER if table is EMBEDDINGS else WRITER


def holding(table: Table, keys: Sequence[str]) -> Query | None:
    """Gives a row if the table has any to replace for these keys. None if it can have none."""
    if table.replaced_by is None or not keys:
        return None
    return Query(f"SELECT 1 AS held FROM {table.name} WHERE {having(table, keys)} LIMIT 1")


def having(table: Table, keys: Sequence[str]) -> str:
    return f"{table.replaced_by} IN {sql_list(keys)}"
