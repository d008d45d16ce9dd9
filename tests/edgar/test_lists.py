import json
import re
from datetime import date

import pytest

from filinglake.errors import UsageError
from filinglake.settings.edgar import EdgarSettings
from filinglake.settings.root import Choices
from filinglake.sources.edgar.client import EdgarClient
from filinglake.sources.edgar.companies import company_filings, look_up_tickers
from filinglake.sources.edgar.dates import Quarter, quarters
from filinglake.sources.edgar.indexes import daily_indexes, quarterly_index, read_master
from filinglake.sources.edgar.selection import Entry, Row, Selection, form_keys
from tests.edgar_server import cut_short, cut_stream

EVERYTHING = Selection(None, form_keys(["all"]))
TESLA = 1318605


@pytest.fixture
def client(edgar):
    with EdgarClient(edgar.settings()) as client:
        yield client


def test_a_daily_index(edgar):
    rows = read_master(edgar.recorded("daily_master.20181231_excerpt.idx"))
    assert len(rows) == 10
    assert rows[3] == Row(1000694, "8-K", date(2018, 12, 31), "0001144204-18-066755")


@pytest.mark.parametrize("fault", [cut_stream, cut_short])
def test_a_quarterly_index_is_whole_or_fetched_again(edgar, client, fault):
    edgar.fail("master.gz", fault)
    entries = EVERYTHING.entries(quarterly_index(client, Quarter(1993, 4)))
    assert len(entries) == 19
    assert Entry("0001021408-01-503754", (895421, 909465)) in entries


def test_a_large_quarter_has_the_known_counts(edgar):
    rows = read_master(edgar.recorded("full_xbrl_2023QTR1.idx"))
    counts = {
        form: len(Selection(None, form_keys([form])).entries(rows)) for form in ("10-K/A", "10-K")
    }
    transition_reports = {row.accession for row in rows if row.form.startswith("10-KT")}
    assert counts == {"10-K/A": 157, "10-K": 4712 + 157 + len(transition_reports)}


def test_a_real_day_has_one_entry_for_each_accession(edgar):
    listed = edgar.recorded("daily_company.20230703.idx").decode("latin-1")
    columns = re.findall(r"^(.{62})(.{12})(\d+) +(\d{8}) +(\S+)", listed, re.M)
    lines = [f"{cik}|{name}|{form}|{day}|{path}\r\n" for name, form, cik, day, path in columns]
    rows = read_master(edgar.index([]) + "".join(lines).encode("latin-1"))
    entries = EVERYTHING.entries(rows)
    assert (len(rows), len(entries)) == (4539, 2870)
    assert sum(row.filed < date(2023, 7, 3) for row in rows) == 190


def test_odd_rows(edgar):
    good = b"7|A|B \xe9 CO|SC 13D|2023-01-03|edgar/data/7/0000000007-23-000001.txt\n"
    assert read_master(edgar.index([])) == []
    assert read_master(edgar.index([]) + b"junk\n" + good) == [
        Row(7, "SC 13D", date(2023, 1, 3), "0000000007-23-000001")
    ]
    for body in (edgar.index([]) + good[:-9], b"<html>Busy</html>"):
        with pytest.raises(ValueError, match=r"cut off|not an index"):
            read_master(body)


def test_days_come_from_the_listing(edgar, client):
    folder = "/Archives/edgar/daily-index"
    recorded = edgar.recorded("index-json_daily-index_2023QTR1.json")
    edgar.files[f"{folder}/2023/QTR1/index.json"] = recorded
    days = daily_indexes(client, Quarter(2023, 1))
    assert len(days) == 62
    assert days.keys().isdisjoint({date(2023, 1, 2), date(2023, 1, 16), date(2023, 2, 20)})
    assert daily_indexes(client, Quarter(2999, 1)) == {}
    for day, digits in {date(1994, 7, 1): "070194", date(1997, 7, 1): "970701"}.items():
        listing = {"directory": {"item": [{"name": f"master.{digits}.idx"}]}}
        edgar.files[f"{folder}/{day.year}/QTR3/index.json"] = json.dumps(listing).encode()
        assert list(daily_indexes(client, Quarter.of(day))) == [day]


def test_quarters_tile_the_calendar():
    found = list(quarters(date(2023, 12, 31), date(2024, 4, 1)))
    assert [str(quarter) for quarter in found] == ["2023/QTR4", "2024/QTR1", "2024/QTR2"]
    assert [quarter.last_day.day for quarter in found] == [31, 31, 30]


def test_tickers_as_people_type_them(client):
    tickers = EdgarSettings(tickers="aapl, brk.b,AAPL").tickers
    assert look_up_tickers(client, tickers) == {"AAPL": 320193, "BRK-B": 1067983}
    with pytest.raises(UsageError, match=r"no ticker AAPLE\. Did you mean .*AAPL"):
        look_up_tickers(client, ["AAPLE"])


@pytest.mark.parametrize("since", [2020, "2020", "2020-01-01"])
def test_a_year_is_its_first_day(since):
    assert EdgarSettings(since=since).since == date(2020, 1, 1)


@pytest.mark.parametrize("written", ["aapl, msft", '["AAPL", "MSFT"]'])
def test_lists_in_the_environment(monkeypatch, written):
    monkeypatch.setenv("FILINGLAKE_EDGAR__TICKERS", written)
    assert Choices.gather().over().edgar.tickers == ["AAPL", "MSFT"]


def test_older_pages_are_read_only_when_the_dates_need_them(edgar, client):
    recent = list(company_filings(client, TESLA, date(2020, 1, 1), date.max))
    assert len(edgar.requests) == 1
    rows = list(company_filings(client, TESLA, date(2010, 1, 1), date.max))
    assert len(rows) == len(recent) + 720
    assert min(row.filed for row in rows if row.form == "10-K") == date(2011, 3, 3)


def test_a_filer_without_filings_and_no_filer(client):
    assert list(company_filings(client, 350001, date.min, date.max)) == []
    with pytest.raises(UsageError, match="no filer with the CIK 5"):
        list(company_filings(client, 5, date.min, date.max))


@pytest.mark.parametrize(
    ("typed", "taken", "left"),
    [
        ("10k", ["10-K", "10-K/A", "10-K405", "10KSB", "10-KT/A"], ["10-Q", "NT 10-K"]),
        ("10-K/A", ["10-K/A"], ["10-K"]),
        ("def14a", ["DEF 14A"], ["DEFA14A"]),
        ("sc 13g", ["SC 13G", "SCHEDULE 13G/A"], ["SC 13D"]),
        ("4", ["4", "4/A"], ["424B2", "40-F"]),
    ],
)
def test_a_form_brings_its_amendments_and_variants(typed, taken, left):
    selection = Selection(None, form_keys([typed]))
    assert [form for form in taken + left if selection.takes(1, form, date(2020, 1, 1))] == taken
