"""Ten days of nightly runs, with all that can go wrong, against one clean build."""

import gzip
from datetime import date

import pytest

from filinglake.lake import Lake
from filinglake.pipeline.upkeep import vacuum
from filinglake.pipeline.writer import make_plan
from filinglake.settings.root import Choices
from filinglake.storage.files import LakeFiles
from filinglake.storage.schemas import ALL_TABLES
from tests.dagster.running import facts, launch, night, tick
from tests.edgar_server import TOO_FAST, Reply, cut_short, hang_up
from tests.lakes import call

# They are the log of what was ever given and taken out, so they also name the withdrawn filing.
HISTORY = ("inputs", "outcomes", "removals")
QUESTIONS = (
    "pistachio harvest",
    "zeppelin hangar lease",
    "restated walnut inventory",
    "late report on turbines",
    "Exelon credit agreement",
    "Horizon Financial net income",
)


def january(day):
    return date(2023, 1, day)


def rows(lake, name):
    return (
        lake.table(name).sort_by([(key, "ascending") for key in ALL_TABLES[name].key]).to_pylist()
    )


def hits(lake, question):
    found = lake.search(question).hits
    return [(hit.filing_id, hit.page, hit.text, round(hit.score, 4)) for hit in found]


@pytest.mark.slow
def test_a_week_ends_like_one_clean_build(edgar, real_data, lake, instance, tmp_path, monkeypatch):
    monkeypatch.setenv("FILINGLAKE_EDGAR__EVERY_FILER", "true")
    monkeypatch.setenv("FILINGLAKE_EDGAR__SINCE", "2001")
    monkeypatch.setenv("FILINGLAKE_BUILD__KEEP_RELEASES", "1")
    monkeypatch.setenv("FILINGLAKE_OPERATIONS__RETRY_SECONDS", "0")
    edgar.closed.add(january(16))
    for name, filed in (("exelon", date(2005, 4, 27)), ("horizon", date(2008, 4, 24))):
        (path,) = (real_data / "edgar" / "filings").glob(f"{name}*.txt.gz")
        body = gzip.decompress(path.read_bytes())
        cik = int(body.partition(b"CENTRAL INDEX KEY:")[2].split()[0])
        edgar.add(cik, "8-K", filed, accession=path.name[-27:-7], body=body)
    original = edgar.add(11, "10-K", january(12), "The walnut inventory and the pistachio harvest.")
    withdrawn = edgar.add(12, "8-K", january(13), "We signed a zeppelin hangar lease.")
    joint = edgar.add((11, 12, 13), "8-K", january(17), "A merger of pistachio growers.")
    late = edgar.add(13, "10-Q", date(2022, 11, 9), "Late report on turbines.", indexed=january(18))
    amendment = edgar.add(11, "10-K/A", january(19), "The walnut inventory is restated.")
    edgar.add(14, "4", january(19))

    night(instance, edgar, january(13))
    # Dagster's daemon is down from Saturday to Monday, which is a holiday.
    days = facts(night(instance, edgar, january(17)), "edgar_days")
    assert {day[-2:]: (found["has_index"], found["fetched"]) for day, found in days.items()} == {
        "13": (True, 1),
        "14": (False, 0),
        "15": (False, 0),
        "16": (False, 0),
    }
    assert hits(Lake.open(lake), "zeppelin hangar")[0][0] == withdrawn
    kept = call("pin", "--json").json["release"]

    # The throttle outlasts the client's attempts, so Dagster has to run the step again.
    edgar.fail("master.20230117.idx", Reply(429, headers={"Retry-After": 0}), *[TOO_FAST] * 3)
    edgar.fail(joint, hang_up, cut_short)
    result = night(instance, edgar, january(18))
    assert [event.step_key for event in result.all_events if event.is_step_up_for_retry] == [
        "edgar_days"
    ]
    edgar.filings[withdrawn].withdrawn = True
    night(instance, edgar, january(20))

    edgar.today = january(22)
    (weekly,) = tick(instance, "weekly_schedule", edgar.today).run_requests
    result = launch(instance, "maintain", weekly)
    assert facts(result, "withdrawals")["withdrawals"]["withdrawn_filings"] == [withdrawn]
    assert facts(result, "compaction")["compaction"]["files_merged"] > 0
    assert facts(result, "vacuum")["vacuum"]["releases_dropped"] == [1, 3, 4]
    assert not facts(night(instance, edgar, january(23)), "release")["release"]["new"]
    assert [len(edgar.asked(each)) for each in (original, withdrawn, joint, late)] == [1, 1, 3, 1]
    # A week on, no recent release names the small files.
    assert vacuum(make_plan(LakeFiles.at(lake), Choices.gather())).files_deleted > 0

    built = call("build", "--lake", tmp_path / "clean")
    assert built.status == 0, built.err
    weekly, clean = Lake.open(lake), Lake.open(tmp_path / "clean")
    ids = [row["filing_id"] for row in rows(weekly, "filings")]
    assert len(ids) == 6
    assert {original, amendment, joint, late} <= {*ids}
    for name in ALL_TABLES.keys() - HISTORY:
        assert rows(weekly, name) == rows(clean, name), name
    for name in ("inputs", "outcomes"):
        logs = [
            {row["filing_id"]: row["input_hash"] for row in rows(x, name)} for x in (weekly, clean)
        ]
        assert logs[0] == logs[1] | {withdrawn: logs[0][withdrawn]}
    assert [hits(weekly, asked) for asked in QUESTIONS] == [
        hits(clean, asked) for asked in QUESTIONS
    ]
    assert hits(weekly, "restated walnut inventory")[0][0] == amendment

    pinned = Lake.open(lake, release=kept)
    assert hits(pinned, "zeppelin hangar")[0][0] == withdrawn
    assert withdrawn in pinned.table("pages")["filing_id"].to_pylist()
