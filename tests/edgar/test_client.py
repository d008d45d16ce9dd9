import gzip
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

import pytest
from pydantic import ValidationError

from filinglake.errors import UnreadableInputError, UsageError
from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.edgar.client import EdgarClient, user_agent
from filinglake.sources.edgar.downloads import download
from filinglake.sources.edgar.errors import (
    BadReplyError,
    EdgarMissingError,
    EdgarRefusedError,
    EdgarThrottledError,
    EdgarUnavailableError,
)
from filinglake.sources.edgar.selection import Entry
from tests.edgar_server import (
    BROKEN,
    TOO_FAST,
    UNDECLARED,
    Reply,
    cut_short,
    cut_stream,
    hang_up,
    submission,
)

DAY = date(2023, 1, 3)


@pytest.fixture
def client(edgar):
    with EdgarClient(edgar.settings()) as client:
        yield client


@pytest.fixture
def entry(edgar):
    return Entry(edgar.add(11, "8-K", DAY), (11,))


@pytest.mark.parametrize("contact", [None, "", "Example Ltd", "me@nowhere"])
def test_no_client_without_an_email_address(edgar, contact):
    with pytest.raises(UsageError, match=r"edgar\.contact"):
        EdgarClient(edgar.settings(contact=contact))


def test_the_contact_becomes_a_valid_header():
    settings = EdgarSettings(contact=" Société Générale\r\n data@example.com ")
    assert user_agent(settings) == "Societe Generale data@example.com"


def test_the_secs_limit_cannot_be_set_aside():
    with pytest.raises(ValidationError, match="under 10"):
        EdgarSettings(requests_per_second=10)


@pytest.mark.parametrize(
    "path", ["/Archives/edgar/daily-index/2023/QTR1/master.20230116.idx", "/x"]
)
@pytest.mark.parametrize("packed", [False, True])
def test_missing_is_told_by_the_body_and_not_retried(edgar, client, path, packed):
    edgar.closed.add(date(2023, 1, 16))
    if packed:
        edgar.fail(path, lambda reply: Reply(reply.status, gzip.compress(reply.body)))
    with pytest.raises(EdgarMissingError):
        client.get(edgar.url + path, bytes)
    assert edgar.asked() == [path]


@pytest.mark.parametrize("reply", [Reply(403, b"Forbidden"), Reply(404, b"<html>Oops</html>")])
def test_a_status_alone_never_means_missing(edgar, client, entry, reply):
    edgar.fail(entry.accession, *[reply] * 4)
    with pytest.raises(BadReplyError, match=str(reply.status)):
        download(client, entry, 1)


def test_a_refusal_names_the_setting_and_is_not_retried(edgar, client, entry):
    edgar.fail(entry.accession, UNDECLARED)
    with pytest.raises(EdgarRefusedError, match=r"edgar\.contact"):
        download(client, entry, 1)
    assert len(edgar.requests) == 1


@pytest.mark.parametrize(
    ("throttle", "seconds"),
    [
        (TOO_FAST, 0.2),
        (Reply(200, TOO_FAST.body), 0.2),
        (Reply(429), 0.2),
        (Reply(429, headers={"Retry-After": "soon"}), 0.2),
        (Reply(429, headers={"Retry-After": 1}), 1),
        (Reply(503, headers={"Retry-After": 1}), 1),
    ],
)
def test_a_throttle_is_waited_out(edgar, client, entry, throttle, seconds):
    edgar.fail(entry.accession, throttle)
    assert download(client, entry, 1) == edgar.filings[entry.accession].body
    (first, _), (second, _) = edgar.requests
    assert second - first >= seconds * 0.99
    assert client.counts["throttles"] == 1


def test_a_long_block_stops_other_clients_before_any_request(edgar, client, entry):
    until = format_datetime(datetime.now(UTC) + timedelta(hours=3), usegmt=True)
    edgar.fail(entry.accession, Reply(429, headers={"Retry-After": until}))
    with EdgarClient(edgar.settings()) as other:
        for each in (client, other):
            with pytest.raises(EdgarUnavailableError, match="no requests until"):
                download(each, entry, 1)
    assert len(edgar.requests) == 1


def test_a_lasting_throttle_is_never_taken_for_missing(edgar, client, entry):
    edgar.fail(entry.accession, *[TOO_FAST] * 4)
    with pytest.raises(EdgarThrottledError):
        download(client, entry, 1)


@pytest.mark.parametrize(
    "fault",
    [
        BROKEN,
        hang_up,
        cut_short,
        cut_stream,
        Reply(200),
        Reply(200, b"<html>Down for maintenance</html>"),
        Reply(200, b"not gzip", {"Content-Encoding": "gzip"}),
        Reply(200, b"-----BEGIN PRIVACY-ENHANCED MESSAGE-----\nProc-Type: 2001"),
        Reply(200, submission("0000000001-23-000001", (11,), "8-K", DAY, "Another filing.")),
    ],
)
def test_a_bad_copy_is_fetched_again(edgar, client, entry, fault):
    edgar.fail(entry.accession, fault)
    assert download(client, entry, 1) == edgar.filings[entry.accession].body
    assert len(edgar.requests) == 2


def test_a_filing_that_quotes_the_block_page_is_a_filing(edgar, client):
    accession = edgar.add(11, "8-K", DAY, "Request Rate Threshold Exceeded")
    assert b"Threshold" in download(client, Entry(accession, (11,)), 1)


def test_another_partys_folder_is_tried(edgar, client):
    accession = edgar.add(12, "8-K", DAY)
    assert accession.encode() in download(client, Entry(accession, (11, 12)), 1)


@pytest.mark.parametrize("body", [gzip.compress(bytes(3 * 2**20)), b"x" * 3 * 2**20], ids=len)
def test_a_file_past_the_limit_is_refused(edgar, client, entry, body):
    edgar.fail(entry.accession, Reply(200, body))
    with pytest.raises(UnreadableInputError, match=r"parsing\.max_file_mb"):
        download(client, entry, 1)


def test_a_server_that_is_down_is_named(edgar, client, entry):
    edgar.shutdown()
    edgar.server_close()
    with pytest.raises(EdgarUnavailableError, match="Cannot reach") as caught:
        download(client, entry, 1)
    assert not isinstance(caught.value, BadReplyError)


def test_real_submissions_pass_whole_and_fail_cut(edgar, real_data):
    paths = sorted((real_data / "edgar" / "filings").glob("*_??????????-??-??????.txt.gz"))
    assert len(paths) > 20
    with EdgarClient(edgar.settings(attempts=1)) as client:
        for path in paths:
            body = gzip.decompress(path.read_bytes())
            entry = Entry(edgar.add(11, "8-K", DAY, accession=path.name[-27:-7], body=body), (11,))
            assert download(client, entry, 8) == body
            edgar.filings[entry.accession].body = body[: len(body) * 9 // 10]
            with pytest.raises(BadReplyError, match="cut off"):
                download(client, entry, 8)


_ASKER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.edgar.client import EdgarClient

url = sys.argv[1]
with EdgarClient(EdgarSettings(contact="a@example.com", archives_url=url, data_url=url)) as client:
    print(flush=True)
    input()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: client.get(url + "/ping", bytes), range(9)))
"""


def test_processes_share_the_default_rate(edgar):
    edgar.files["/ping"] = b"pong"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    askers = [subprocess.Popen([sys.executable, "-c", _ASKER, edgar.url], **pipes) for _ in "abc"]
    for asker in askers:
        asker.stdout.readline()
    started = time.monotonic()
    for asker in askers:
        asker.stdin.write(b"\n")
        asker.stdin.flush()
    assert [(asker.communicate(), asker.returncode)[1] for asker in askers] == [0, 0, 0]
    # A lower bound, which a slow machine cannot break: no request came before its turn.
    arrivals = sorted(at - started for at, _ in edgar.requests)
    assert len(arrivals) == 27
    assert all(at >= number / 8 - 0.01 for number, at in enumerate(arrivals))
