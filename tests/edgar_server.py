"""A stand-in for EDGAR on loopback: its recorded lists and error bodies, and scripted faults.

The two HTML block pages are synthetic, since no whole real one is on record. Only their titles are
the SEC's.
"""

import gzip
import json
import re
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.edgar import dates

CONTACT = "Test Suite tests@example.com"
RECORDED = {
    "/files/company_tickers.json": "company_tickers.json",
    "/Archives/edgar/full-index/1993/QTR4/master.gz": "full_master_1993QTR4.idx",
}


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    sent: int | None = None
    """The connection closes after this many bytes of the body."""


def _page(title):
    return f"<!DOCTYPE html><html><head><title>SEC.gov | {title}</title></head></html>".encode()


TOO_FAST = Reply(403, _page("Request Rate Threshold Exceeded"))
UNDECLARED = Reply(403, _page("Your Request Originates from an Undeclared Automated Tool"))
BROKEN = Reply(500, b"Internal Server Error")


def hang_up(reply):
    return Reply(200, reply.body, reply.headers, sent=len(reply.body) // 2)


def cut_short(reply):
    """Half the file, with a length and a compressed stream that are both in order."""
    return Reply(200, gzip.decompress(reply.body)[: -len(reply.body) // 2])


def cut_stream(reply):
    return Reply(200, reply.body[: len(reply.body) // 2], reply.headers)


@dataclass
class Filing:
    accession: str
    ciks: tuple
    form: str
    filed: date
    indexed: date
    body: bytes
    withdrawn: bool = False


def submission(accession, ciks, form, filed, text):
    parties = "".join(
        f"FILER:\n\tCOMPANY DATA:\n\t\tCOMPANY CONFORMED NAME:\tFICTIONAL {cik} CORP\n"
        f"\t\tCENTRAL INDEX KEY:\t{cik:010d}\n"
        for cik in ciks
    )
    return (
        f"<SEC-DOCUMENT>{accession}.txt : {filed:%Y%m%d}\n<SEC-HEADER>\n"
        f"ACCESSION NUMBER:\t{accession}\nCONFORMED SUBMISSION TYPE:\t{form}\n"
        f"FILED AS OF DATE:\t{filed:%Y%m%d}\n{parties}</SEC-HEADER>\n"
        f"<DOCUMENT>\n<TYPE>{form}\n<SEQUENCE>1\n<FILENAME>report.htm\n<TEXT>\n"
        f"<html><body><p>{text}</p></body></html>\n</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>\n"
    ).encode()


class EdgarServer(ThreadingHTTPServer):
    def __init__(self, recordings):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.recordings = recordings
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.today = dates.today()
        """Each business day before it has an index."""
        self.closed = set()
        """Holidays, and days whose index is not built yet."""
        self.filings = {}
        self.files = {}
        """Bodies by path, which win over all else."""
        self.faults = defaultdict(deque)
        self.requests = []
        """The time and path of each."""

    def settings(self, **changes):
        quick = {"requests_per_second": 500, "backoff_seconds": 0, "block_seconds": 0.2}
        here = {"contact": CONTACT, "archives_url": self.url, "data_url": self.url}
        return EdgarSettings(**here | quick | changes)

    def add(self, cik, form, filed, text=None, *, indexed=None, accession=None, body=None):
        """A filing that an agent submitted for one or several parties. Returns its number."""
        ciks = cik if isinstance(cik, tuple) else (cik,)
        accession = accession or f"0009999999-{filed:%y}-{len(self.filings) + 1:06d}"
        text = text or f"Report number {len(self.filings) + 1} of a fictional company."
        body = body or submission(accession, ciks, form, filed, text)
        self.filings[accession] = Filing(accession, ciks, form, filed, indexed or filed, body)
        return accession

    def fail(self, path_part, *faults):
        """The next requests for such a path get these replies, or these changes to the true one."""
        self.faults[path_part].extend(faults)

    def asked(self, path_part=""):
        return [path for _, path in self.requests if path_part in path]

    def recorded(self, name):
        return (self.recordings / name).read_bytes()

    def missing(self, path):
        if "-index/" in path:
            return Reply(403, self.recorded("error_403_AccessDenied_missing-index.xml"))
        return Reply(404, self.recorded("error_404_NoSuchKey_submissions.xml"))

    def answer(self, path, headers):
        self.requests.append((time.monotonic(), path))
        if "@" not in headers.get("User-Agent", ""):
            return UNDECLARED
        body = self._body(path)
        if body is None:
            reply = self.missing(path)
        else:
            encoding = {} if path.endswith(".gz") else {"Content-Encoding": "gzip"}
            reply = Reply(200, gzip.compress(body, 1), encoding)
        for part, faults in self.faults.items():
            if part in path and faults:
                fault = faults.popleft()
                return fault(reply) if callable(fault) else fault
        return reply

    def _body(self, path):
        if path in self.files:
            return self.files[path]
        name = RECORDED.get(path) or path.removeprefix("/").replace("/", "_")
        if (self.recordings / name).is_file():
            return self.recorded(name)
        routes = {
            r"/Archives/edgar/daily-index/(\d+)/QTR(\d)/index.json": self._listing,
            r"/Archives/edgar/daily-index/\d+/QTR\d/master.(\d+).idx": self._daily,
            r"/Archives/edgar/full-index/(\d+)/QTR(\d)/master.gz": self._quarterly,
            r"/Archives/edgar/data/(\d+)/([\d-]+).txt": self._filing,
            r"/submissions/CIK(\d{10}).json": self._submissions,
        }
        for pattern, route in routes.items():
            if match := re.fullmatch(pattern, path):
                return route(*match.groups())
        return None

    def _days(self, year, quarter):
        days = (date(int(year), 1, 1) + timedelta(days=n) for n in range(366))
        return [day for day in days if _in(day, year, quarter) and self._has_index(day)]

    def _has_index(self, day):
        return day < self.today and day.weekday() < 5 and day not in self.closed

    def _standing(self):
        return [f for f in self.filings.values() if not f.withdrawn and f.indexed <= self.today]

    def _listing(self, year, quarter):
        days = self._days(year, quarter)
        items = [{"name": f"{kind}.{d:%Y%m%d}.idx"} for kind in ("form", "master") for d in days]
        return json.dumps({"directory": {"item": items}}).encode() if days else None

    def _daily(self, digits):
        day = date.fromisoformat(digits)
        # A withdrawal never changes a daily index.
        filings = [filing for filing in self.filings.values() if filing.indexed == day]
        index = self.index(filings, "daily_master.20181231_excerpt.idx", "%Y%m%d")
        return index if self._has_index(day) else None

    def _quarterly(self, year, quarter):
        held = [
            f for f in self._standing() if _in(f.filed, year, quarter) and f.indexed < self.today
        ]
        return self.index(held) if self._days(year, quarter) else None

    def index(self, filings, like="full_master_1993QTR4.idx", dates_as="%Y-%m-%d"):
        preamble = re.match(rb".*?-{20,}\n", self.recorded(like), re.S)[0]
        rows = (
            f"{cik}|FICTIONAL {cik} CORP|{f.form}|{f.filed:{dates_as}}|"
            f"edgar/data/{cik}/{f.accession}.txt\n"
            for f in filings
            for cik in f.ciks
        )
        return preamble + "".join(rows).encode()

    def _filing(self, cik, accession):
        filing = self.filings.get(accession)
        return filing.body if filing in self._standing() and int(cik) in filing.ciks else None

    def _submissions(self, cik):
        if not any(int(cik) in filing.ciks for filing in self.filings.values()):
            return None
        own = [filing for filing in self._standing() if int(cik) in filing.ciks]
        company = json.loads(self.recorded("submissions_CIK0000350001.json"))
        company["filings"]["recent"] |= {
            "accessionNumber": [filing.accession for filing in own],
            "filingDate": [str(filing.filed) for filing in own],
            "form": [filing.form for filing in own],
            "size": [len(filing.body) for filing in own],
        }
        return json.dumps(company).encode()


def _in(day, year, quarter):
    return (day.year, (day.month - 1) // 3 + 1) == (int(year), int(quarter))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.answer(self.path, self.headers)
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(reply.body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body[: reply.sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def edgar(real_data, tmp_path, monkeypatch):
    """A server with no filings, at which the environment points every client."""
    server = EdgarServer(real_data / "edgar" / "service")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for key, value in server.settings().model_dump(exclude_unset=True).items():
        monkeypatch.setenv(f"FILINGLAKE_EDGAR__{key.upper()}", str(value))
    monkeypatch.setattr(dates, "today", lambda: server.today)
    yield server
    server.shutdown()
    server.server_close()
