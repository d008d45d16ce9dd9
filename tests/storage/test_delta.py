"""The warehouse's queries, and how much they read."""

from types import SimpleNamespace

import numpy as np
import psutil
import pyarrow as pa
import pytest

from filinglake.pipeline.stages.embed import embedded_chunks
from filinglake.pipeline.upkeep import compact
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.hashing import text_hash
from filinglake.storage.schemas import CHUNKS, EMBEDDINGS, REMOVALS


@pytest.fixture
def warehouse(tmp_path):
    warehouse = Warehouse(LakeFiles.at(tmp_path))
    warehouse.create_missing()
    return warehouse


def test_a_query_names_only_the_tables_that_it_reads():
    sql = "SELECT pages, f.tables FROM (SELECT * FROM\n filings) f JOIN chunks_too JOIN old"
    assert Query(sql, {"old": None, "unused": None}).names() == {"filings", "old"}


def test_pinned_versions_can_be_read_in_turn_and_together(warehouse):
    empty = warehouse.version(REMOVALS)
    warehouse.replace(REMOVALS, [], pa.Table.from_pylist([{"filing_id": "a"}], REMOVALS.schema))
    filled = warehouse.version(REMOVALS)
    assert [len(warehouse.read(REMOVALS, at)) for at in (empty, filled, empty)] == [0, 1, 0]
    added = "SELECT filing_id FROM later EXCEPT SELECT filing_id FROM earlier"
    assert len(warehouse.stream(Query(added, {"earlier": empty, "later": filled})).read_all()) == 1


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux counts the bytes read from its cache.")
def test_a_join_reads_only_the_vectors_that_it_needs(warehouse):
    plan = SimpleNamespace(model="m")
    vectors = np.random.default_rng(0).standard_normal((8_000, 384), np.float32)
    hashes = [text_hash(str(number)) for number in range(len(vectors))]
    rows = {"model": ["m"] * len(hashes), "text_hash": hashes, "prefix": ["0"] * len(hashes)}
    rows = pa.table(rows | {"vector": list(vectors)}, EMBEDDINGS.schema)
    for half in (rows[:4_000], rows[4_000:]):
        warehouse.replace(EMBEDDINGS, [], half)
    chunks = [{"filing_id": "a", "number": n, "text_hash": hashes[n]} for n in range(0, 8_000, 400)]
    warehouse.replace(CHUNKS, [], pa.Table.from_pylist(chunks, CHUNKS.schema))

    def bytes_read():
        before = psutil.Process().io_counters().read_chars
        found = warehouse.stream(Query(embedded_chunks(plan, ["a"], "TRUE"))).read_all()
        found = found.select(["number", "vector"]).sort_by("number")
        assert found["vector"].to_pylist() == vectors[::400].tolist()
        return psutil.Process().io_counters().read_chars - before

    bytes_read()  # Imports are read too.
    assert bytes_read() < vectors.nbytes / 5
    assert compact(warehouse) == 1
    assert bytes_read() < vectors.nbytes / 5
