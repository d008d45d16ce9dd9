"""Downloading full submissions, a few at a time, and verifying each."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from filinglake.errors import UnreadableInputError
from filinglake.parsing.submission.header import accession_of, is_submission
from filinglake.parsing.submission.members import split_submission
from filinglake.sources.edgar.client import EdgarClient
from filinglake.sources.edgar.errors import EdgarMissingError
from filinglake.sources.edgar.selection import Entry

FILINGS_FOLDER = "/Archives/edgar/data/"
# Enough to reach the rate limit when a reply takes half a second. Each may hold 100 MB.
_IN_FLIGHT = 4


def address(client: EdgarClient, accession: str, cik: int) -> str:
    # An accession number starts with the submitter's CIK, which is often an agent's.
    return f"{client.settings.archives_url}{FILINGS_FOLDER}{cik}/{accession}.txt"


def download(client: EdgarClient, entry: Entry, max_mb: int) -> bytes:
    """Raises EdgarMissingError if none of the parties' folders has it."""
    for cik in entry.ciks:
        try:
            url = address(client, entry.accession, cik)
            return client.get(url, partial(_verified, entry.accession), max_mb)
        except EdgarMissingError:
            continue
        except UnreadableInputError as error:
            raise UnreadableInputError(f"{error} Raise parsing.max_file_mb.") from None
    raise EdgarMissingError(
        f"EDGAR lists {entry.accession} but does not have it. The next run asks again."
    )


def downloads(
    client: EdgarClient, entries: Iterable[Entry], max_mb: int
) -> Generator[tuple[Entry, Future[bytes]], None, None]:
    """In the order given. Closing it early stops the client."""
    ahead: deque[tuple[Entry, Future[bytes]]] = deque()
    with ThreadPoolExecutor(_IN_FLIGHT) as pool:
        try:
            for entry in entries:
                ahead.append((entry, pool.submit(download, client, entry, max_mb)))
                if len(ahead) == _IN_FLIGHT:
                    yield ahead.popleft()
            while ahead:
                yield ahead.popleft()
        except BaseException:
            client.pace.stop()
            raise


def _verified(accession: str, body: bytes) -> bytes:
    if not is_submission(body):
        raise ValueError("it is not a submission")
    # A few submissions of the 1990s have no header.
    if (found := accession_of(body)) not in (accession, None):
        raise ValueError(f"it is the submission {found}")
    try:
        _, documents = split_submission(body)
    except UnreadableInputError:
        raise ValueError("it is cut off") from None
    if not documents and not found:
        raise ValueError("it is cut off")
    return body
