import gzip
import json
import os

import pymupdf
import pytest

from filinglake import Lake
from filinglake.storage.releases import HEAD_FILE
from tests.lakes import call
from tests.pipeline.filings import build, column, report, texts_found, write


def test_every_input_ends_as_rows_or_with_a_reason(tmp_path, demo_folder):
    pdf = (demo_folder / "filings/quillhaven_2024_10k.pdf").read_bytes()
    locked = pymupdf.open(stream=pdf).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    good = report("Larkspur")
    bad = {
        "empty.pdf": b"",
        "cut.pdf": pdf[: len(pdf) // 2],
        "locked.pdf": locked,
        "noise.pdf": bytes(range(256)) * 20,
    }
    given = write(tmp_path / "it's here", {"a.htm": good, "b.gz": gzip.compress(good.encode())})
    lake = tmp_path / "a lake"

    built = build(lake, write(given, bad), "--profile=lexical", status=3)

    reasons = {row["name"]: row["reason"].lower() for row in built["quarantined"]}
    assert reasons.keys() == bad.keys()
    assert "empty" in reasons["empty.pdf"]
    assert "truncated" in reasons["cut.pdf"]
    assert "password" in reasons["locked.pdf"]
    counts = built["counts"]
    assert (counts["inputs"], counts["filings"], counts["aliases"]) == (6, 1, 1)
    assert column(lake, "quarantine", "name") == sorted(bad)
    assert texts_found(lake, "rope") == ["We sell rope to harbours."]
    assert "locked.pdf" in call("status", "--lake", lake).out

    write(given, {"cut.pdf": pdf})
    assert build(lake, given / "cut.pdf")["parsed"] == 1
    assert column(lake, "quarantine", "name") == ["empty.pdf", "locked.pdf", "noise.pdf"]


def test_a_second_run_does_nothing_even_if_the_files_were_touched(own_lake, demo_folder, tmp_path):
    copy = write(tmp_path / "in", {"a.htm": report("Larkspur")})
    first = build(own_lake, copy)
    os.utime(copy / "a.htm", (0, 0))
    second = build(own_lake, copy, demo_folder / "filings")
    assert (first["parsed"], second["parsed"], second["embedded"]) == (1, 0, 0)
    assert second["counts"] == first["counts"]
    assert build(own_lake, copy)["published"] == []


def test_new_bytes_supersede_only_the_same_report(own_lake, tmp_path):
    given = write(tmp_path / "in", {"10k.htm": report("Larkspur", pages=["Old rope.", "Old tar."])})
    build(own_lake, given)
    reader = Lake.open(own_lake)

    write(given, {"10k.htm": report("Larkspur", pages=["New rope."])})
    assert build(own_lake, given)["counts"]["superseded"] == 1
    assert texts_found(own_lake, "rope") == ["New rope."]
    assert "Old tar." not in column(own_lake, "chunks", "text")
    assert texts_found(own_lake, "tar.", release=2) == ["Old tar."]
    assert reader.release.number == 3

    write(given, {"10k.htm": report("Marram", pages=["Other rope."])})
    build(own_lake, given)
    assert sorted(texts_found(own_lake, "rope")) == ["New rope.", "Other rope."]


def test_a_damaged_new_version_leaves_the_old_one_serving(own_lake, tmp_path):
    given = write(tmp_path / "in", {"10k.htm": report("Larkspur")})
    build(own_lake, given)
    build(own_lake, write(given, {"10k.htm": b""}), status=3)
    assert texts_found(own_lake, "rope") == ["We sell rope to harbours."]


def test_a_large_build_publishes_in_batches(own_lake, tmp_path):
    given = write(tmp_path / "in", {f"{year}.htm": report("Marram", year) for year in (21, 22, 23)})
    built = build(own_lake, given, "--set", "build.batch_filings=2")
    assert built["published"] == [2, 3]
    assert [len(column(own_lake, "filings", "name", number)) for number in (1, 2, 3)] == [5, 7, 8]


def test_a_file_that_takes_too_long_is_tried_again_under_a_new_limit(own_lake, tmp_path):
    given = write(tmp_path / "in", {"a.htm": report("Larkspur")})
    built = build(own_lake, given, "--set", "parsing.timeout_seconds=0.001", status=3)
    assert "parsing.timeout_seconds" in built["quarantined"][0]["reason"]
    assert build(own_lake, "--retry-quarantine", status=3)["parsed"] == 0
    assert build(own_lake, "--set", "parsing.timeout_seconds=900")["parsed"] == 1
    assert column(own_lake, "quarantine", "name") == []


def test_a_dry_run_counts_the_work_and_writes_nothing(own_lake, demo_folder, tmp_path):
    text = report("Larkspur")
    given = write(tmp_path / "in", {"a.htm": text, "again.htm": text})
    before = {path: path.stat().st_mtime_ns for path in own_lake.rglob("*")}

    work = build(own_lake, given, demo_folder / "filings", "--dry-run")
    assert (work["given"], work["parse_filings"], work["parse_bytes"]) == (7, 1, len(text))
    work = build(own_lake, "--dry-run", "--set", "chunking.max_tokens=64")
    assert (work["parse_filings"], work["index_filings"]) == (0, 5)
    assert {path: path.stat().st_mtime_ns for path in own_lake.rglob("*")} == before

    work = build(own_lake, "--dry-run", "--set", "index.backend=elasticsearch")
    assert (work["parse_filings"], work["index_filings"], work["embed_characters"]) == (0, 5, 0)
    assert build(tmp_path / "new", given, "--dry-run", "--profile=lexical")["parse_filings"] == 1
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_a_model_parses_nothing_and_embeds_each_text_once(own_lake, demo_folder, tmp_path):
    built = build(own_lake, "--profile=default")
    hashes = Lake.open(own_lake).table("chunks", ["text_hash"])["text_hash"].drop_null()
    assert built["parsed"] == 0
    assert built["embedded"] == len(hashes.unique()) < len(hashes)

    html = (demo_folder / "filings/glimmerfield_2024_10k.htm").read_text("utf-8")
    edited = write(
        tmp_path / "in", {"edited.htm": html.replace("imported panels", "foreign cells")}
    )
    assert 1 <= build(own_lake, edited)["embedded"] <= 2


@pytest.mark.parametrize("command", [["build"], ["search", "rope"], ["status"], ["rollback"]])
def test_a_newer_format_is_refused(own_lake, command):
    (own_lake / HEAD_FILE).write_text(json.dumps({"format_version": 99, "published": "other"}))
    refused = call(*command, "--lake", own_lake)
    assert refused.status == 1
    assert "format version 99" in refused.err


def test_wrong_calls_make_no_lake(tmp_path):
    lake = tmp_path / "lake"
    for arguments, cause in [
        (["build", tmp_path / "missing"], "missing"),
        (["build"], "nothing to build"),
        (["build", tmp_path, "--set", "chunking.max_token=9"], "chunking.max_tokens"),
        (["search", "rope"], "no lake"),
        (["status"], "no lake"),
    ]:
        refused = call(*arguments, "--lake", lake)
        assert (refused.status, refused.out) == (2, "")
        assert cause in refused.err
    assert not lake.exists()


def test_a_folder_of_other_things_is_not_taken_over(tmp_path):
    given = write(tmp_path / "raw", {"a.htm": report("Larkspur")})
    refused = call("build", given, "--lake", tmp_path, "--profile=lexical")
    assert refused.status == 2
    assert [path.name for path in tmp_path.rglob("*")] == ["raw", "a.htm"]
