import pyarrow as pa

from filinglake import Lake
from filinglake.pipeline.history import find_filings, record_removals
from filinglake.storage.delta import Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.schemas import EMBEDDINGS
from tests.lakes import call
from tests.pipeline.filings import build, column, contents, report, texts_found, write


def run(lake, *arguments):
    done = call(*arguments, "--lake", lake, "--json")
    assert done.status == 0, done.err
    return done.json


def longest_chunk(lake, release=None):
    return max(column(lake, "chunks", "tokens", release))


def test_a_removal_outlasts_later_builds_until_it_is_undone(own_lake, demo_folder):
    assert texts_found(own_lake, "chowder")
    run(own_lake, "remove", "tidewhistle_2024q2_10q.htm", "tidewhistle_2024q3_8k.txt")
    assert build(own_lake, demo_folder / "filings")["counts"]["removed"] == 2
    assert not texts_found(own_lake, "chowder")
    run(own_lake, "remove", "--undo", "tidewhistle_2024q2_10q.htm")
    assert texts_found(own_lake, "chowder")
    assert call("remove", "o'brien.pdf", "--lake", own_lake).status == 2


def test_a_rollback_undoes_a_removal_but_not_a_withdrawal(own_lake):
    warehouse = Warehouse(LakeFiles.at(own_lake))
    record_removals(warehouse, find_filings(warehouse, ["quillhaven_2023_10k.pdf"]), "withdrawn")
    run(own_lake, "remove", "quillhaven_2024_10k.pdf")
    run(own_lake, "rollback")
    build(own_lake)
    names = column(own_lake, "filings", "name")
    assert [name for name in names if "quillhaven" in name] == ["quillhaven_2024_10k.pdf"]


def test_the_next_build_does_not_undo_a_rollback_of_settings(own_lake, tmp_path):
    config = write(tmp_path, {"settings.toml": "chunking.max_tokens = 40"}) / "settings.toml"
    before = contents(own_lake)
    assert build(own_lake, "--config", config)["parsed"] == 0
    assert longest_chunk(own_lake) <= 40

    undone = call("rollback", "--lake", own_lake, "--json")
    assert (undone.json["release"], "too: chunking.max_tokens." in undone.err) == (1, True)
    assert set(run(own_lake, "status")["pending"].values()) == {0}
    assert contents(own_lake) == before
    build(own_lake, "--config", config)
    assert contents(own_lake) == before


def test_a_candidate_stands_beside_the_live_release_until_it_is_promoted(own_lake, tmp_path):
    built = build(own_lake, "--candidate", "short", "--set", "chunking.max_tokens=40")
    assert built["parsed"] == 0
    assert longest_chunk(own_lake, "short") <= 40 < longest_chunk(own_lake)
    assert run(own_lake, "search", "chowder", "--release", "short")["release"] == 2
    assert run(own_lake, "search", "chowder")["release"] == 1

    build(own_lake, write(tmp_path / "in", {"a.htm": report("Larkspur")}))
    assert longest_chunk(own_lake) > 40
    run(own_lake, "promote", "short")
    assert longest_chunk(own_lake) <= 40
    assert texts_found(own_lake, "rope")
    assert "candidate" not in {row["state"] for row in run(own_lake, "status")["releases"]}


def test_a_table_gets_a_checkpoint_before_its_log_slows_each_query(own_lake):
    warehouse = Warehouse(LakeFiles.at(own_lake))
    for number in range(10):
        record_removals(warehouse, [str(number)], "removed")
    assert list(own_lake.glob("tables/removals/_delta_log/*.checkpoint.parquet"))


def test_vacuum_spares_pinned_and_recent_releases(own_lake, tmp_path):
    first = Lake.open(own_lake).table("pages")
    run(own_lake, "pin")
    run(own_lake, "remove", "quillhaven_2023_10k.pdf")
    build(own_lake, write(tmp_path / "in", {"a.htm": report("Larkspur")}))
    live = contents(own_lake)

    warehouse = Warehouse(LakeFiles.at(own_lake))
    unused = {"model": ["retired"], "text_hash": ["a"], "prefix": ["a"], "vector": [[1.0]]}
    warehouse.replace(EMBEDDINGS, [], pa.table(unused, EMBEDDINGS.schema))

    settings = ("--set=build.keep_releases=2", "--set=operations.keep_run_days=0")
    done = run(own_lake, "maintain", *settings)

    assert column(own_lake, "embeddings", "model") == []
    assert done["runs_forgotten"] == 3
    assert len(list(own_lake.glob("dagster/history/runs/*-*.db"))) == 1
    reports = {path.parent.name for path in own_lake.glob("data_docs/*/*.html")}
    assert ("after-release-2" in reports, "after-release-1" in reports) == (True, False)
    assert 2 in done["releases_dropped"]
    assert contents(own_lake) == live
    assert texts_found(own_lake, "rope")
    assert call("search", "rope", "--release", 2, "--lake", own_lake).status == 2
    pinned = Lake.open(own_lake, release=1)
    assert sorted(map(repr, pinned.table("pages").to_pylist())) == sorted(
        map(repr, first.to_pylist())
    )
    assert "quillhaven_2023_10k.pdf" in {hit.document for hit in pinned.search("robots", 20).hits}
