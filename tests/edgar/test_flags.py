import gzip
import io
import tarfile
from datetime import date

import pytest

from filinglake.lake import Lake
from filinglake.settings.root import Choices
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Head, Releases
from filinglake_app.arguments import make_parser
from filinglake_app.edgar_flags import read_edgar_flags
from tests.lakes import call

MONDAY = date(2023, 5, 15)


@pytest.fixture
def build(edgar, tmp_path):
    edgar.today = date(2023, 5, 17)
    options = ("--lake", tmp_path / "lake", "--profile=lexical", "--set=build.workers=1", "--json")
    return lambda *arguments: call("build", *arguments, *options)


@pytest.mark.parametrize("flags", [["--ticker=AAPL"], ["--cik=11"], ["--since=2023", "--dry-run"]])
def test_the_contact_is_asked_for_before_any_request(edgar, build, tmp_path, monkeypatch, flags):
    monkeypatch.delenv("FILINGLAKE_EDGAR__CONTACT")
    called = build(*flags)
    assert (called.status, "edgar.contact" in called.err) == (2, True)
    assert (edgar.requests, (tmp_path / "lake").exists()) == ([], False)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--ticker=AAPLE"], "no ticker AAPLE"),
        (["--cik=5"], "no filer with the CIK 5"),
        (["--cik=apple"], "edgar.ciks"),
        (["--form=10-K"], "--since"),
        (["--since=2023", "--until=2022"], "is before"),
    ],
)
def test_a_wrong_selection_makes_no_lake(build, tmp_path, flags, said):
    called = build(*flags)
    assert (called.status, said in called.err) == (2, True), called.err
    assert not (tmp_path / "lake").exists()


def test_the_lake_goes_on_following_what_it_was_asked_for(edgar, build, tmp_path):
    edgar.files["/files/company_tickers.json"] = b'{"0": {"cik_str": 11, "ticker": "FICT"}}'
    first, later = (edgar.add(11, "10-K", day) for day in (date(2021, 3, 1), MONDAY))
    other = edgar.add(12, "10-K", MONDAY)
    edgar.add(11, "10-K", date(2019, 3, 1))
    edgar.add(11, "8-K", MONDAY)
    flags = ("--ticker=fict", "--form=10-K", "--since=2020", "--until=2021")
    assert build(*flags, "--dry-run").json["fetch_filings"] == 1
    assert (edgar.asked(".txt"), (tmp_path / "lake").exists()) == ([], False)

    assert build(*flags).json["fetched"] == 1
    ended = build("--dry-run")
    assert (ended.json["fetch_filings"], "no filing after 2021-12-31" in ended.err) == (0, True)
    assert build("--cik=12", "--set=edgar.until=").json["fetched"] == 2
    filings = Lake.open(tmp_path / "lake").table("filings")
    assert sorted(filings["filing_id"].to_pylist()) == [first, later, other]


@pytest.mark.parametrize(
    ("follows", "flags", "fetch", "now", "afterwards"),
    [
        ({"ciks": [11]}, [], True, {"ciks": [11]}, {"ciks": [11]}),
        ({"ciks": [11]}, ["--no-fetch"], False, {}, {}),
        ({"ciks": [11]}, ["--candidate=x"], False, {}, {}),
        ({"ciks": [11]}, ["."], False, {}, {}),
        (
            {"ciks": [11]},
            ["--since=2001"],
            True,
            {},
            {"every_filer": False, "since": date(2001, 1, 1)},
        ),
        ({"ciks": [11]}, ["--until=2001"], True, {}, {"until": date(2001, 12, 31)}),
        ({}, ["--since=2023"], True, {}, {"every_filer": True}),
        (
            {"every_filer": True, "since": "2023"},
            ["--ticker=AAPL", "--since=2001"],
            True,
            {"every_filer": False, "since": date(2001, 1, 1)},
            {"every_filer": True, "since": date(2023, 1, 1), "tickers": []},
        ),
    ],
)
def test_what_flags_mean(edgar, tmp_path, follows, flags, fetch, now, afterwards):
    lake, remembered = LakeFiles.at(tmp_path / "lake"), {"edgar": follows}
    Releases(lake).save(Head(first_settings=remembered))
    meant = read_edgar_flags(make_parser().parse_args(["build", *flags]), lake, Choices.gather())
    assert meant.fetch == fetch
    assert meant.settings.model_dump(include=set(now)) == now
    assert meant.choices.over(remembered).edgar.model_dump(include=set(afterwards)) == afterwards


def test_a_feed_archive_is_narrowed_without_any_request(
    edgar, build, real_data, tmp_path, monkeypatch
):
    monkeypatch.delenv("FILINGLAKE_EDGAR__CONTACT")
    members = {
        path.name[-26:-3]: gzip.decompress(path.read_bytes())
        for path in (real_data / "edgar" / "filings").glob("*-25-*.nc.gz")
    }
    members["0000000001-25-000001.corr01.nc"] = b"<SUBMISSION>\n<CORRECTION>\n</SUBMISSION>\n"
    archive = tmp_path / "feed" / "20250110.nc.tar.gz"
    archive.parent.mkdir()
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        for name, body in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(body)
            tar.addfile(member, io.BytesIO(body))

    counts = build(archive.parent, "--form=8-K").json["counts"]
    assert (counts["filings"], counts["skipped"], edgar.requests) == (1, 2, [])
    assert not Lake.open(tmp_path / "lake").settings.edgar.follows_something
    # The tender offer was skipped, and is found by the CIK of its target.
    summary = build(archive, "--cik=1376139", "--form=all").json
    assert (summary["parsed"], summary["counts"]["filings"]) == (1, 2)
