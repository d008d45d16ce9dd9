"""The lake's Delta tables, through delta-spark."""

from collections.abc import Sequence

from delta.tables import DeltaTable
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf

from filinglake.storage.delta import VECTOR_PAGE_BYTES, Query, Warehouse, having
from filinglake.storage.lock import check_lock
from filinglake.storage.releases import TableVersion
from filinglake.storage.schemas import EMBEDDINGS, Table
from spark_jobs.session import spark_uri

_SMALL_PAGES = {
    "parquet.page.size": str(VECTOR_PAGE_BYTES),
    # By default a page's size is first looked at after 100 rows.
    "parquet.page.size.row.check.min": "1",
}


class SparkTables:
    def __init__(self, session: SparkSession, warehouse: Warehouse) -> None:
        self.session = session
        self._warehouse = warehouse
        self._views: dict[str, TableVersion] = {}

    def query(self, query: Query) -> DataFrame:
        """Every table is read at a fixed version, so a task that is redone gives the same rows."""
        for name, at in self._warehouse.sources(query).items():
            if self._views.get(name) != at:
                reader = self.session.read.format("delta").option("versionAsOf", at.version)
                reader.load(spark_uri(self._warehouse.files, at.path)).createOrReplaceTempView(name)
                self._views[name] = at
        return self.session.sql(query.sql)

    def write(self, table: Table, rows: DataFrame, replacing: Sequence[str]) -> None:
        """In one commit, take out the rows with these keys and add the new ones."""
        check_lock(self._warehouse.files)
        partitions = [sf.col(name) for name in table.partition_by]
        # Otherwise each task would leave a small file in every partition.
        gathered = rows.hint("rebalance", *partitions).sortWithinPartitions(*partitions, *table.key)
        writer = gathered.write.format("delta").mode("overwrite" if replacing else "append")
        if replacing:
            writer = writer.option("replaceWhere", having(table, replacing))
        if table is EMBEDDINGS:
            writer = writer.options(**_SMALL_PAGES)
        writer.save(self._uri(table))

    def delete(self, table: Table, keys: Sequence[str]) -> None:
        check_lock(self._warehouse.files)
        DeltaTable.forPath(self.session, self._uri(table)).delete(having(table, keys))

    def _uri(self, table: Table) -> str:
        return spark_uri(self._warehouse.files, self._warehouse.paths[table.name])
