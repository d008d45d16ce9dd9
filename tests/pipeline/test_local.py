from contextlib import closing

import pyarrow as pa
import pytest

from filinglake.pipeline.engine import Stage, Work
from filinglake.pipeline.history import record_removals
from filinglake.pipeline.local import LocalEngine
from filinglake.storage.delta import Query, Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.schemas import OUTCOMES


@pytest.mark.parametrize(("reason", "calls"), [("first", 1), ("changed", 2)])
def test_work_that_was_begun_early_is_used_unless_its_source_has_changed(tmp_path, reason, calls):
    warehouse, seen = Warehouse(LakeFiles.at(tmp_path)), []
    warehouse.create_missing()

    def copy(rows):
        seen.append(rows)
        return pa.RecordBatch.from_pylist(rows.to_pylist(), OUTCOMES.schema)

    stage = Stage("copy", "", lambda _: "SELECT *, 1 AS weight FROM removals", copy, (OUTCOMES,))
    work = Work(["a"], ["a"], 1)
    record_removals(warehouse, ["a"], "first")
    with closing(LocalEngine(warehouse, 1)) as engine:
        engine.begin(stage, work)
        assert engine.rows(Query("SELECT * FROM outcomes")) == []
        if reason != "first":
            record_removals(warehouse, ["a"], reason)
        engine.apply(stage, work, lambda _: None)
        assert engine.rows(Query("SELECT reason FROM outcomes")) == [{"reason": reason}]
    assert len(seen) == calls
