"""A lake that is kept current by commands, as under cron."""

import json
from datetime import date

import pytest

from tests.edgar_server import BROKEN
from tests.lakes import call
from tests.pipeline.filings import column

MONDAY = date(2023, 5, 15)


@pytest.fixture
def lake(edgar, tmp_path, monkeypatch):
    edgar.today = date(2023, 5, 17)
    tickers = {cik: {"cik_str": cik, "ticker": name} for cik, name in ((11, "AAA"), (12, "BBB"))}
    edgar.files["/files/company_tickers.json"] = json.dumps(tickers).encode()
    monkeypatch.setenv("FILINGLAKE_LAKE", str(tmp_path / "lake"))
    monkeypatch.setenv("FILINGLAKE_PROFILE", "lexical")
    monkeypatch.setenv("FILINGLAKE_BUILD__WORKERS", "1")
    return tmp_path / "lake"


def test_a_company_is_dropped_and_taken_back(edgar, lake):
    kept, dropped, joint = (edgar.add(ciks, "8-K", MONDAY) for ciks in (11, 12, (12, 11)))
    call("build", "--ticker=AAA,BBB")
    assert call("build", "--candidate=early").status == 0
    assert call("remove", "--ticker=CCC").status == call("remove").status == 2

    assert call("remove", "--ticker=bbb", "--json").json["removed"] == [dropped]
    later = edgar.add(12, "8-K", MONDAY)
    assert call("promote", "early").status == 0
    assert call("build", "--dry-run", "--json").json["fetch_filings"] == 0
    assert column(lake, "filings", "filing_id") == [kept, joint]

    assert call("build", "--ticker=BBB", "--json").json["fetched"] == 1
    assert column(lake, "filings", "filing_id") == [kept, dropped, joint, later]
    assert call("remove", "--cik=11", "--keep-filings", "--json").json["counts"]["filings"] == 4
    assert "Follows BBB on EDGAR" in call("status").out


def test_a_night_that_fails_is_sent_to_the_webhook_and_stands_in_status(edgar, lake, webhook):
    accession = edgar.add(11, "8-K", MONDAY)
    call("build", "--cik=11")
    edgar.fail("/submissions/", *[BROKEN] * 4)
    assert call("build").status == 1

    (sent,) = webhook.alerts
    assert (sent["job"], sent["reason"][:24]) == ("build", "EDGAR gave no sound copy")
    first, second = call("status", "--json").json["runs"]
    assert (first["fetched"], first["published"], first["failure"]) == (1, [1], None)
    assert first["new_filings"] == [f"FICTIONAL 11 CORP, 8-K, 2023-05-15, {accession}.txt"]
    assert (second["published"], second["failure"]) == ([], sent["reason"])
