import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile

import pytest

from filinglake.errors import FilinglakeError, UsageError
from filinglake.parsing.filing import parse_filing
from filinglake.settings.parsing import ParsingSettings
from filinglake.sources import archives
from filinglake.sources.local import find_files


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def outcomes(*paths, **settings):
    """Each file's name, with its bytes or the reason why there are none."""
    found = []
    for file in find_files(paths, ParsingSettings(**settings)):
        try:
            found.append((file.name, file.read()))
        except FilinglakeError as error:
            found.append((file.name, str(error)))
    return found


def saved(folder, data, name="file"):
    (folder / name).write_bytes(data)
    return folder / name


FILES = {"a.htm": b"first " * 400, "in/b.txt": b"second " * 400}
PACKERS = {
    "zip": zipped,
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files)),
    "tar.bz2": lambda files: bz2.compress(tarred(files), 1),
    "tar.xz": lambda files: lzma.compress(tarred(files)),
    "zip in tar.gz": lambda files: gzip.compress(tarred({"x": zipped(files)})),
    "gzip in zip": lambda files: zipped({n: gzip.compress(data) for n, data in files.items()}),
}
packers = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


@packers
def test_packing_is_told_by_content(tmp_path, pack):
    litter = {"__MACOSX/._a.htm": b"x", ".DS_Store": b"x"}
    assert outcomes(saved(tmp_path, pack(FILES | litter))) == [
        ("a.htm", FILES["a.htm"]),
        ("b.txt", FILES["in/b.txt"]),
    ]


@packers
@pytest.mark.parametrize("share", [0.15, 0.3])
def test_a_cut_off_archive_loses_nothing_silently(tmp_path, pack, share):
    data = pack(FILES)
    results = [result for _, result in outcomes(saved(tmp_path, data[: int(len(data) * share)]))]
    assert any("cut off" in result for result in results if isinstance(result, str))
    assert all(result in FILES.values() for result in results if isinstance(result, bytes))


@packers
def test_a_member_s_path_is_never_written_to(tmp_path, pack):
    (tmp_path / "in").mkdir()
    path = saved(tmp_path / "in", pack({"../a.htm": b"a", f"{tmp_path}/b.htm": b"b"}))
    assert sorted(outcomes(path)) == [("a.htm", b"a"), ("b.htm", b"b")]
    assert [each.name for each in tmp_path.rglob("*")] == ["in", "file"]


@packers
def test_unpacking_stops_at_the_ratio(tmp_path, pack, monkeypatch):
    monkeypatch.setattr(archives, "_FREE_UNPACKED_BYTES", 2**16)
    data = pack({"a.txt": bytes(2**20)})
    results = [result for _, result in outcomes(saved(tmp_path, data), max_unpack_ratio=2)]
    if len(data) > 2**20:
        assert results == [bytes(2**20)]
    else:
        assert results
        assert all("parsing.max_unpack_ratio" in result for result in results)


@packers
def test_a_large_member_costs_only_itself(tmp_path, pack):
    path = saved(tmp_path, pack({"a.txt": bytes(2**20 + 1), "b.txt": b"b"}))
    (_, large), small = outcomes(path, max_file_mb=1)
    assert "parsing.max_file_mb" in large
    assert small == ("b.txt", b"b")


def test_nesting_stops_at_the_limit(tmp_path):
    data = gzip.compress(zipped({"a": gzip.compress(b"text")}))
    assert outcomes(saved(tmp_path, data), max_nesting=3) == [("a", b"text")]
    assert "parsing.max_nesting" in outcomes(tmp_path, max_nesting=2)[0][1]


def test_an_office_document_is_not_unpacked(tmp_path):
    data = zipped({"[Content_Types].xml": b"<Types/>", "word/document.xml": b"<w/>"})
    assert outcomes(saved(tmp_path, data, "a.docx")) == [("a.docx", data)]


def test_a_folder_is_walked_once_and_a_lake_in_it_not_at_all(tmp_path):
    saved(tmp_path, b"a", "a.htm")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "lake").mkdir()
    saved(tmp_path / "lake", b"{}", "filinglake.json")
    assert outcomes(tmp_path, tmp_path / "a.htm") == [("a.htm", b"a")]


def test_a_pipe_and_a_broken_link_are_refused(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe")
    (_, link), (_, pipe) = outcomes(tmp_path)
    assert "cannot be read" in link
    assert "pipe" in pipe


def test_a_missing_path_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        find_files([tmp_path / "gone"], ParsingSettings())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_corpus_row_is_a_page_and_a_bad_row_costs_only_itself(tmp_path, encoding):
    text = "Sales rose by €2.\n\n| | 2023 | 2022 |\n|---|---|---|\n| Sales | 12 | 10 |"
    rows = [json.dumps({"_id": id_, "title": "", "text": text}) for id_ in ("ACME_2020_10K", 7)]
    lines = "\r\n".join([rows[0], "", "{broken", rows[1]])
    saved(tmp_path, gzip.compress(lines.encode(encoding)), "corpus.jsonl.gz")
    saved(tmp_path, b"{}", "queries.jsonl")
    (name, first), (_, broken), (number, second), (_, queries) = outcomes(tmp_path)
    assert (name, number, first != second) == ("ACME_2020_10K", "7", True)
    assert "Line 3" in broken
    assert "questions or labels" in queries
    parsed = parse_filing(first, name, ParsingSettings())
    (document,) = parsed.documents
    assert (len(document.pages), parsed.filing.company) == (1, None)
    assert [cell.value for cell in document.tables[0].cells] == [12, 10]
