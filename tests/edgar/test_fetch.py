import gzip
import shutil
from datetime import date, timedelta

import pytest

from filinglake.errors import UsageError
from filinglake.pipeline.build import STEPS
from filinglake.pipeline.edgar_fetch import catch_up, fetch_days, would_fetch
from filinglake.pipeline.edgar_state import FetchState
from filinglake.pipeline.history import record_removals
from filinglake.sources.edgar.errors import EdgarThrottledError, EdgarUnavailableError
from filinglake.storage.delta import Query
from tests.edgar_server import BROKEN, TOO_FAST, cut_short

APPLE = 320193
MONDAY, TUESDAY, WEDNESDAY = (date(2023, 5, day) for day in (15, 16, 17))


def stored(build):
    rows = build.engine.rows(Query("SELECT filing_id FROM inputs WHERE refusal IS NULL"))
    return sorted(row["filing_id"] for row in rows)


def everyone(edgar, since=MONDAY, **changes):
    return edgar.settings(every_filer=True, since=since, **changes)


def test_a_tickers_annual_reports_from_its_recorded_submissions(edgar, build):
    annual = {
        "0000320193-20-000096": date(2020, 10, 30),
        "0000320193-21-000105": date(2021, 10, 29),
        "0000320193-22-000108": date(2022, 10, 28),
    }
    for accession, filed in annual.items():
        edgar.add(APPLE, "10-K", filed, accession=accession)
    settings = edgar.settings(tickers=["aapl"], forms=["10k"], since=2020, until=2022)
    sizes = would_fetch(build.engine.warehouse, build.plan.files, settings)
    assert (len(sizes), min(sizes) > 5e6, edgar.asked(".txt")) == (3, True, [])

    catch_up(build, settings)
    assert stored(build) == list(annual)
    # The ticker is not looked up again, so it may leave the SEC's list.
    edgar.requests.clear()
    catch_up(build, settings)
    assert edgar.asked() == ["/submissions/CIK0000320193.json"]


def test_old_pages_are_read_once_unless_the_selection_widens(edgar, build):
    for form in ("NT 20-F", "NT 20-F", "40-F"):
        catch_up(build, edgar.settings(ciks=[1318605], forms=[form]))
    assert len(edgar.asked("-submissions-001.json")) == 2


def test_a_joint_filing_is_fetched_once(edgar, build):
    joint = edgar.add((11, 12), "8-K", MONDAY)
    catch_up(build, edgar.settings(ciks=[11, 12]))
    catch_up(build, everyone(edgar))
    assert (stored(build), len(edgar.asked(".txt"))) == ([joint], 1)


def test_history_comes_from_quarterly_indexes_and_the_last_days_from_daily_ones(edgar, build):
    days = (date(2022, 11, 1), date(2023, 2, 1), date(2023, 5, 3), date(2023, 5, 4), TUESDAY)
    wanted = [edgar.add(11, "10-K", day) for day in days]
    wanted.append(edgar.add(12, "10-Q", date(2023, 3, 1), indexed=MONDAY))
    edgar.add(11, "10-K", date(2022, 10, 3))
    edgar.add(11, "4", MONDAY)
    settings = everyone(edgar, date(2022, 10, 15))
    catch_up(build, settings)
    assert stored(build) == sorted(wanted)
    assert (len(edgar.asked("master.gz")), len(edgar.asked(".idx"))) == (3, 9)

    edgar.requests.clear()
    catch_up(build, settings)
    assert edgar.asked() == ["/Archives/edgar/daily-index/2023/QTR2/index.json"]


def test_what_until_left_out_is_fetched_later(edgar, build):
    filings = [edgar.add(11, "8-K", day) for day in (date(2022, 3, 1), date(2022, 3, 2), MONDAY)]
    catch_up(build, everyone(edgar, date(2022, 1, 1), until=date(2022, 3, 1)))
    assert stored(build) == filings[:1]
    catch_up(build, everyone(edgar, date(2022, 1, 1)))
    assert stored(build) == filings


def test_an_index_that_is_built_after_the_next_days_is_not_lost(edgar, build):
    filings = [edgar.add(11, "8-K", day) for day in (MONDAY, TUESDAY)]
    edgar.closed.add(MONDAY)
    catch_up(build, everyone(edgar))
    assert stored(build) == filings[1:]
    edgar.closed.clear()
    catch_up(build, everyone(edgar))
    assert stored(build) == filings


def test_a_long_silence_is_reported_and_loses_no_day(edgar, build):
    catch_up(build, everyone(edgar))
    late = edgar.add(11, "8-K", WEDNESDAY)
    edgar.today += timedelta(days=30)
    edgar.closed |= {WEDNESDAY + timedelta(days=n) for n in range(30)}
    assert "no daily index since 2023-05-16" in catch_up(build, everyone(edgar)).gaps[0]
    edgar.closed.clear()
    assert catch_up(build, everyone(edgar)).gaps == []
    assert stored(build) == [late]


def test_a_past_quarter_without_indexes_is_a_fault(edgar, build):
    edgar.fail("index.json", edgar.missing("/daily-index/"))
    with pytest.raises(EdgarUnavailableError, match="no daily index for 2023/QTR2"):
        catch_up(build, everyone(edgar))


def test_an_interrupted_fetch_resumes(edgar, build):
    filings = [edgar.add(11, "8-K", MONDAY) for _ in range(8)]
    edgar.fail(filings[5], *[TOO_FAST] * 4)
    with pytest.raises(EdgarThrottledError):
        catch_up(build, everyone(edgar))
    assert stored(build) == filings[:5]
    edgar.requests.clear()
    catch_up(build, everyone(edgar))
    assert (stored(build), len(edgar.asked(".txt"))) == (filings, 3)


def test_one_bad_filing_holds_nothing_up_and_is_asked_for_again(edgar, build):
    bad, absent, good = (edgar.add(11, "8-K", MONDAY) for _ in range(3))
    edgar.fail(bad, *[cut_short] * 4)
    edgar.fail(absent, edgar.missing("/data/"))
    tally = catch_up(build, everyone(edgar)).tally()
    assert (stored(build), tally["failed"], tally["missing"]) == ([good], 1, 1)
    (row,) = build.engine.rows(Query("SELECT * FROM inputs WHERE refusal = 'quarantined'"))
    assert (row["filing_id"], "cut off" in row["reason"]) == (bad, True)

    catch_up(build, everyone(edgar))
    assert stored(build) == [bad, absent, good]
    assert FetchState.load(build.plan.files).owed == {}


def test_a_filing_withdrawn_before_it_was_fetched_is_given_up(edgar, build):
    gone = edgar.add(11, "8-K", MONDAY)
    edgar.filings[gone].withdrawn = True
    for _ in range(4):
        catch_up(build, everyone(edgar))
        edgar.today += timedelta(days=10)
    assert (stored(build), len(edgar.asked(gone))) == ([], 3)


def test_many_failures_in_a_row_stop_the_fetch(edgar, build):
    filings = [edgar.add(11, "8-K", MONDAY) for _ in range(30)]
    edgar.fail(".txt", *[BROKEN] * 30)
    with pytest.raises(EdgarUnavailableError, match="10 downloads in a row"):
        catch_up(build, everyone(edgar, attempts=1))
    assert len(edgar.asked(".txt")) < 15
    edgar.faults.clear()
    catch_up(build, everyone(edgar))
    assert stored(build) == filings


def test_a_correction_is_fetched_once_even_if_the_first_try_fails(edgar, build):
    accession = edgar.add(11, "8-K", MONDAY, "The account number is 4711.")
    settings, filing = build.plan.settings.edgar, edgar.filings[accession]
    catch_up(build, settings)
    filing.body = filing.body.replace(b"4711", b"[redacted]")
    assert len(would_fetch(build.engine.warehouse, build.plan.files, settings)) == 1
    edgar.fail(accession, *[cut_short] * 4)
    assert catch_up(build, settings).gaps
    fetch_days(build, MONDAY, MONDAY)
    assert [catch_up(build, settings).tally()["fetched"] for _ in range(2)] == [1, 0]

    STEPS["parse"](build.plan, build.engine, build.progress)
    pages = build.engine.rows(Query("SELECT text FROM pages"))
    assert pages == [{"text": "The account number is [redacted]."}]
    assert build.engine.rows(Query("SELECT * FROM quarantine")) == []


def test_a_removed_filing_is_not_fetched(edgar, build):
    record_removals(build.engine.warehouse, [edgar.add(11, "8-K", MONDAY)], "removed")
    catch_up(build, everyone(edgar))
    assert edgar.asked(".txt") == []


def test_a_submission_without_a_header_keeps_its_accession_number(edgar, build, real_data):
    (path,) = (real_data / "edgar" / "filings").glob("headerless_*")
    accession = edgar.add(11, "8-K", MONDAY, body=gzip.decompress(path.read_bytes()))
    catch_up(build, everyone(edgar))
    assert stored(build) == [accession]


def test_a_lost_state_costs_no_download(edgar, build):
    edgar.add(11, "8-K", MONDAY)
    catch_up(build, everyone(edgar))
    shutil.copy(__file__, build.plan.files.folder / "edgar" / "progress.json")
    catch_up(build, everyone(edgar))
    assert len(edgar.asked(".txt")) == 1


def test_days_are_fetched_by_index_date_for_the_followed_companies(edgar, build):
    late = edgar.add(11, "10-K", date(2022, 5, 17), indexed=MONDAY)
    edgar.add(12, "10-K", MONDAY)
    edgar.add(11, "10-K", TUESDAY)
    fetched = fetch_days(build, date(2023, 5, 13), MONDAY)
    assert (stored(build), list(fetched.by_list)) == ([late], ["2023-05-15"])
    assert fetched.tally("2023-05-15")["listed"] == 2


def test_every_filer_needs_a_first_day(edgar, build):
    with pytest.raises(UsageError, match="--since"):
        catch_up(build, everyone(edgar, None))
    assert edgar.requests == []
