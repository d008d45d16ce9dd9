"""Requests to EDGAR: declared, paced, retried, and judged by their bodies."""

import re
import time
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Self, TypeVar

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from filinglake.errors import UnreadableInputError, UsageError, first_line
from filinglake.settings.edgar import EdgarSettings
from filinglake.sources.edgar.errors import (
    BadReplyError,
    EdgarMissingError,
    EdgarRefusedError,
    EdgarThrottledError,
    EdgarUnavailableError,
)
from filinglake.sources.edgar.pace import Pace, PausedError

T = TypeVar("T")

_MB = 2**20
# The largest list, a quarterly index, is about 30 MB.
_MAX_LIST_MB = 256
_TIMEOUT = httpx.Timeout(60, connect=15)
_GZIP = b"\x1f\x8b"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_NO_SUCH_FILE = re.compile(rb"<Code>(?:AccessDenied|NoSuchKey)</Code>")
_WEB_PAGE = re.compile(rb"\s*<(?:!DOCTYPE html|html|\?xml)", re.I)
_UNDECLARED = b"Undeclared Automated Tool"
_TOO_FAST = b"Request Rate Threshold Exceeded"
# A filing's envelope is not a web page, so its text can never be taken for one of these notices.
_NOTICE_BYTES = 65536
_LONGEST_PAUSE_SECONDS = 86400


def user_agent(settings: EdgarSettings) -> str:
    folded = unicodedata.normalize("NFKD", settings.contact or "")
    contact = " ".join(re.sub(r"[^\s!-~]", "", folded).split())
    if not _EMAIL.search(contact):
        raise UsageError(
            "The SEC serves only those who say who they are. Give your organisation and e-mail "
            'address with --set edgar.contact="Example Ltd data@example.com", or in '
            "FILINGLAKE_EDGAR__CONTACT."
        )
    return contact


class EdgarClient:
    """Threads may share it."""

    def __init__(self, settings: EdgarSettings) -> None:
        headers = {"User-Agent": user_agent(settings), "Accept-Encoding": "gzip, deflate"}
        self.settings = settings
        self.counts: Counter[str] = Counter()
        """Of `requests`, `retries` and `throttles`."""
        self.pace = Pace(settings.archives_url, settings.requests_per_second)
        self._http = httpx.Client(
            headers=headers,
            timeout=_TIMEOUT,
            follow_redirects=True,
            # A hook, so that each hop of a redirect is paced too.
            event_hooks={"request": [self._before_request]},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()
        self.pace.close()

    def get(self, url: str, read: Callable[[bytes], T], max_mb: int = _MAX_LIST_MB) -> T:
        """What `read` makes of the body. If it raises ValueError, the file is fetched again."""
        retrying = Retrying(
            retry=retry_if_exception(_worth_another_try),
            stop=stop_after_attempt(self.settings.attempts),
            wait=wait_exponential(multiplier=self.settings.backoff_seconds),
            sleep=self.pace.sleep,
            before_sleep=lambda _: self.counts.update(["retries"]),
            reraise=True,
        )
        return retrying(self._get_once, url, read, max_mb)

    def _before_request(self, request: httpx.Request) -> None:
        self.pace.wait_for_turn()
        self.counts["requests"] += 1

    def _get_once(self, url: str, read: Callable[[bytes], T], max_mb: int) -> T:
        try:
            with self._http.stream("GET", url) as reply:
                if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
                    raise self._throttled(reply)
                body = _body(reply, max_mb)
            self._judge(url, reply, body)
            return read(body)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise EdgarUnavailableError(
                f"Cannot reach {url} ({error}). Check the network; the next run goes on from here."
            ) from error
        except (httpx.HTTPError, zlib.error, ValueError) as error:
            cause = first_line(error).rstrip(".")
            raise BadReplyError(
                f"EDGAR gave no sound copy of {url} ({cause}). The next run asks again."
            ) from error

    def _judge(self, url: str, reply: httpx.Response, body: bytes) -> None:
        """EDGAR answers 403 for a missing file, for a throttle and for a refusal alike."""
        status = reply.status_code
        notice = body[:_NOTICE_BYTES] if status != 200 or _WEB_PAGE.match(body) else b""
        if _UNDECLARED in notice:
            raise EdgarRefusedError(
                "EDGAR refuses this client as an undeclared tool. Set edgar.contact to your "
                "organisation's name and a working e-mail address."
            )
        if _TOO_FAST in notice or (status >= 500 and "Retry-After" in reply.headers):
            raise self._throttled(reply)
        if status in (403, 404) and _NO_SUCH_FILE.search(notice):
            raise EdgarMissingError(f"EDGAR has no {url}.")
        if status != 200:
            raise ValueError(f"HTTP status {status}")

    def _throttled(self, reply: httpx.Response) -> EdgarThrottledError:
        self.counts["throttles"] += 1
        asked = _seconds_asked(reply.headers.get("Retry-After", ""))
        seconds = self.settings.block_seconds if asked is None else asked
        self.pace.pause(min(seconds, _LONGEST_PAUSE_SECONDS))
        return EdgarThrottledError(
            "EDGAR goes on throttling this address. If other machines of yours use it too, lower "
            "edgar.requests_per_second. The next run goes on from here."
        )


def _worth_another_try(error: BaseException) -> bool:
    return isinstance(error, EdgarUnavailableError) and not isinstance(error, PausedError)


def _seconds_asked(retry_after: str) -> float | None:
    if retry_after.strip().isdecimal():
        return int(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return None


def _body(reply: httpx.Response, max_mb: int) -> bytes:
    """Unpacked here because httpx accepts a compressed stream that stops half way."""
    limit = max_mb * _MB
    received = bytearray()
    for piece in reply.iter_raw():
        received += piece
        if len(received) > limit:
            break
    body = bytes(received)
    if len(body) <= limit and reply.headers.get("Content-Encoding") in ("gzip", "deflate"):
        body = _inflate(body, limit)
    # Quarterly indexes are gzip files, and error pages are sometimes compressed unasked.
    if len(body) <= limit and body.startswith(_GZIP):
        body = _inflate(body, limit)
    if len(body) > limit:
        raise UnreadableInputError(f"{reply.url} is larger than {max_mb} MB.")
    return body


def _inflate(packed: bytes, limit: int) -> bytes:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # With a gzip or a zlib header.
    body = stream.decompress(packed, limit + 1)
    if len(body) <= limit and not stream.eof:
        raise ValueError("its compressed stream is cut off")
    return body
