"""What the embedded index promises beyond the contract."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filinglake.errors import FilinglakeError
from filinglake.index.embedded import update, vectors
from filinglake.index.interface import Filter
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles
from tests.index.corpus import EVERYTHING, Lake, batch, content, direction, filing, page, query


def rankings(index):
    terms = {"cash": 1.0, "debt": 0.7, "tax": 1.3, "risk": 0.1, "loan": 2.0}
    return [
        matches
        for level in ("page", "chunk")
        for where in (EVERYTHING, Filter(filing_ids=["a", "c"]))
        for matches in (
            index.keyword(
                level, terms, where, 7, {"text": 1, "card": 0.3} if level == "page" else None
            ),
            index.vector(level, direction("cash"), where, 7),
        )
    ]


def names(state):
    return {part["name"] for part in state["parts"]}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@settings(max_examples=15)
@given(
    nights=st.lists(st.dictionaries(st.sampled_from("abcde"), st.integers(0, 20)), max_size=5),
    exact=st.booleans(),
)
def test_any_history_ranks_as_a_clean_build(tmp_path_factory, nights, exact):
    lake = Lake(LakeFiles.at(tmp_path_factory.mktemp("lake")), IndexSettings())
    held, state = {}, lake.build([])
    with pytest.MonkeyPatch.context() as patch:
        if not exact:
            patch.setattr(vectors, "EXACT_UP_TO", 5)
            patch.setattr(vectors, "_SHORTLIST", 10)
            patch.setattr(vectors, "_SHORTLIST_PER_RESULT", 1)
        with pytest.MonkeyPatch.context() as small_parts:
            small_parts.setattr(update, "PART_PAGES", 24)
            for night, sizes in enumerate(nights):
                changed = {name: filing(name, size, edition=night) for name, size in sizes.items()}
                held |= changed
                rows = [row for rows in changed.values() for row in rows]
                state = lake.build(rows, state, list(changed), sum(map(len, held.values())))
        clean = lake.open(lake.build([row for rows in held.values() for row in rows]))
        for found, expected in zip(rankings(lake.open(state)), rankings(clean), strict=True):
            assert found == [(key, chunk, pytest.approx(score)) for key, chunk, score in expected]


def test_an_update_touches_only_the_parts_that_it_changes(embedded, monkeypatch):
    monkeypatch.setattr(update, "PART_PAGES", 10)
    base = embedded.build([row for name in "abcdef" for row in filing(name)])
    before = snapshot(embedded.files.folder)
    added = embedded.build(filing("g"), base, remove=["g"], pages=35)
    removed = embedded.build([], base, remove=["c"], pages=25)
    assert len(names(base)) == 3
    assert names(base) < names(added)
    assert len(names(base) & names(removed)) == 2
    assert before.items() <= snapshot(embedded.files.folder).items()


def test_a_load_writes_parts_as_it_goes(embedded, monkeypatch):
    monkeypatch.setattr(update, "PART_PAGES", 10)
    embedded.begin().loader()(batch(filing("a", 35)))
    assert len(list((embedded.files.folder / "index").iterdir())) == 3


@pytest.mark.slow
def test_parts_do_not_pile_up(embedded):
    state, written = None, {}
    for night in range(1, 71):
        state = embedded.build(filing(f"night {night}", 2), state, pages=2 * night)
        embedded.keep(state)
        written |= {part["name"]: part["pages"] for part in state["parts"]}
        assert len(state["parts"]) <= 10
    assert {path.name for path in (embedded.files.folder / "index").iterdir()} == names(state)
    assert sum(written.values()) <= 4 * state["pages"]


def test_the_shortlist_keeps_near_vectors(embedded, monkeypatch):
    monkeypatch.setattr(update, "PART_PAGES", 200)
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 10)
    monkeypatch.setattr(vectors, "_SHORTLIST", 10)
    rows = [page("a", number, f"text {number}") for number in range(500)]
    index = embedded.open(embedded.build([*rows, page("blank", 1)]))
    for number in range(0, 500, 50):
        near = direction(f"text {number}") + direction("noise") / 2
        for where in (EVERYTHING, Filter(forms=["10-K"])):
            assert index.vector("page", near, where, 1)[0].key.page == number


def test_threads_share_an_index_that_outlives_its_files(embedded):
    state = embedded.build(filing("a", 50) + filing("c", 50))
    expected = rankings(embedded.open(state)), content(embedded.open(state))
    index = embedded.open(state)
    embedded.keep()
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda _: (rankings(index), content(index)), range(8))) == [expected] * 8
        )


@pytest.mark.parametrize("pattern", ["arrays.bin", "manifest.json", "*.idx", "*.store", "*.term"])
@pytest.mark.parametrize("size", [None, 0, 10])
def test_a_damaged_file_is_noticed(embedded, pattern, size):
    state = embedded.build(filing("a"))
    damaged = next(embedded.files.folder.rglob(pattern))
    if size is None:
        damaged.unlink()
    else:
        os.truncate(damaged, size)
    assert not embedded.can_extend(state)
    with pytest.raises(FilinglakeError, match="missing or damaged"):
        embedded.open(state)


def test_a_deleted_index_folder_is_noticed(embedded):
    state = embedded.build(filing("a"))
    shutil.rmtree(embedded.files.folder / "index")
    assert not embedded.can_extend(state)
    embedded.keep(state)


@pytest.mark.parametrize("room", [0, 3_000, 40_000])
def test_a_failed_write_leaves_nothing_behind(embedded, room):
    base = embedded.build(filing("a"))
    before = snapshot(embedded.files.folder)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(FilinglakeError, match="free space"):
            embedded.build(filing("b", 400), base)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert snapshot(embedded.files.folder) == before


READER = """
import os, sys
from filinglake.index.backends import open_index
from filinglake.index.embedded import backend
from filinglake.index.interface import Filter
from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles
if os.geteuid() == 0:
    os.setuid(65534)
index = open_index(LakeFiles.at({folder!r}), IndexSettings(), {state!r})
print(index.pages([index.keyword("page", {terms!r}, Filter(), 1)[0].key])[0].card)
print(sorted({{"pyarrow", "pandas", "elasticsearch"}} & sys.modules.keys()))
"""


def test_reading_needs_no_write_access_and_no_heavy_import():
    with tempfile.TemporaryDirectory() as folder:
        state = Lake(LakeFiles.at(folder), IndexSettings()).build([page("a", 1, "cash flows")])
        Path(folder).chmod(0o755)
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        script = READER.format(folder=folder, state=state, terms=query("cash"))
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "cash flows\n[]\n"


@pytest.mark.slow
def test_a_store_that_refuses_the_index_is_named(embedded_on_s3, tmp_path):
    state, files = embedded_on_s3.build(filing("a")), embedded_on_s3.files
    refused = Lake(
        LakeFiles.at(files.uri, files.options | {"aws_secret_access_key": "wrong"}),
        IndexSettings(cache_dir=tmp_path / "other cache"),
    )
    for attempt in (refused.open, refused.can_extend):
        with pytest.raises(FilinglakeError, match=r"storage\.secret_access_key"):
            attempt(state)


@pytest.mark.slow
def test_another_machine_reads_an_s3_lake_through_its_cache(embedded_on_s3, tmp_path):
    writer = embedded_on_s3
    cache = tmp_path / "other cache"
    reader = replace(writer, settings=IndexSettings(cache_dir=cache))
    first = writer.build(filing("a") + filing("b"))
    assert content(reader.open(first)) == content(writer.open(first))

    second = writer.build(filing("c"), first, remove=["a"], pages=10)
    writer.keep(second)
    assert content(reader.open(second)) == content(writer.open(second))
    assert {path.name for path in cache.glob("*/*")} == names(second)
    assert {path.split("/")[1] for path in writer.files.list("index")} == names(second)
