"""Requests to Elasticsearch: retried while it is busy or restarting, and failing in plain words."""

from collections.abc import Callable, Iterable
from functools import cache
from ipaddress import ip_address
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

import elasticsearch
from elasticsearch import ApiError, Elasticsearch, TransportError
from elasticsearch.helpers import streaming_bulk
from elasticsearch.serializer import OrjsonSerializer
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random_exponential

from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.states import REBUILD
from filinglake.settings.index import IndexSettings

T = TypeVar("T")
Action = dict[str, Any]

_BUSY = (429, 502, 503, 504)
_BULK_ACTIONS = 1_000
_BULK_BYTES = 5_000_000  # Far below what a node accepts, since many executors send at once.
_REQUEST_SECONDS = 120
_LONGEST_PAUSE_SECONDS = 10


class _BusyError(Exception):
    """The cluster turned away some items of a bulk request."""


class Connection:
    """It can be pickled; each process keeps one client for each cluster."""

    def __init__(self, settings: IndexSettings, retry_seconds: float) -> None:
        _check(settings)
        self._settings = settings
        self._retry_seconds = retry_seconds
        self._was_accepted = False

    def call(self, request: Callable[[Elasticsearch], T]) -> T:
        """Run a request that is safe to repeat."""
        retrying = Retrying(
            retry=retry_if_exception(self._is_worth_repeating),
            wait=wait_random_exponential(0.1, _LONGEST_PAUSE_SECONDS),
            stop=stop_after_delay(self._retry_seconds),
            reraise=True,
        )
        try:
            answer = retrying(request, _client(self._settings))
        except (ApiError, TransportError, _BusyError) as error:
            raise FilinglakeError(
                f"Elasticsearch at {self._settings.url} {_explain(error)}"
            ) from error
        self._was_accepted = True
        return answer

    def send(self, actions: Iterable[Action]) -> None:
        """Carry out every bulk action. Each names its document, so a repeat changes nothing."""
        actions = iter(actions)
        while pending := dict(enumerate(islice(actions, _BULK_ACTIONS))):
            self.call(lambda client: _send_pending(client, pending))

    def _is_worth_repeating(self, error: BaseException) -> bool:
        # A restarting node refuses a good key until it has recovered the index that stores it.
        refused = isinstance(error, elasticsearch.AuthenticationException)
        return _is_passing(error) or (refused and self._was_accepted)


def _send_pending(client: Elasticsearch, pending: dict[int, Action]) -> None:
    """Takes each action out of `pending` once it is acknowledged."""
    results = streaming_bulk(
        client,
        list(pending.values()),
        chunk_size=_BULK_ACTIONS,
        max_chunk_bytes=_BULK_BYTES,
        raise_on_error=False,
        # Otherwise a write to a deleted index would create it anew, without its mapping.
        require_alias=True,
    )
    reason = None
    for number, (done, result) in zip(list(pending), results, strict=True):
        (item,) = result.values()
        if done or item.get("result") == "not_found":
            del pending[number]
        elif "exception" in item:
            raise item["exception"]
        elif item["status"] in _BUSY:
            reason = item["error"]["reason"]
        else:
            raise FilinglakeError(
                f"Elasticsearch refused the row {item['_id']}: {item['error']['reason']}. "
                "Nothing was published. Put that right and run the build again."
            )
    if pending:
        raise _BusyError(reason)


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, ApiError):
        return error.status_code in _BUSY
    if isinstance(error, elasticsearch.SSLError):
        # A connection cut by a restart is reported as a TLS error too.
        return "EOF" in repr(error.errors)
    return isinstance(error, TransportError | _BusyError)


def _explain(error: Exception) -> str:
    if isinstance(error, TransportError):
        cause = error.errors[0] if error.errors else error.message
        if isinstance(error, elasticsearch.SSLError):
            return f"failed the TLS check ({cause}). Check index.url and index.ca_certs."
        return f"does not answer ({cause}). Start it, or correct index.url."
    if _is_passing(error):
        return f"is overloaded or still starting ({error}). Try again later."
    if isinstance(error, elasticsearch.AuthenticationException):
        return "did not accept the credentials. Set index.api_key to a valid encoded API key."
    if isinstance(error, elasticsearch.AuthorizationException):
        return f"refused access ({error}). Give the API key the privileges that this names."
    if isinstance(error, elasticsearch.NotFoundError):
        return f"has lost the lake's index ({error}). {REBUILD}"
    return f"refused a request ({error}). Check that it is Elasticsearch 8.19 or 9."


def _check(settings: IndexSettings) -> None:
    url = urlsplit(settings.url or "")
    if url.scheme not in ("http", "https") or not url.hostname:
        raise UsageError("Set index.url to Elasticsearch's address, such as https://host:9200.")
    if url.username:
        raise UsageError("index.url holds credentials, which would be shown. Use index.api_key.")
    if url.scheme == "http" and settings.ca_certs:
        raise UsageError("index.ca_certs is set, but index.url does not use TLS. Use https://.")
    if url.scheme == "http" and settings.api_key and not _is_loopback(url.hostname):
        raise UsageError(
            "index.api_key would cross the network in clear. Use https:// in index.url."
        )
    if settings.ca_certs and not settings.ca_certs.expanduser().is_file():
        raise UsageError(f"index.ca_certs names {settings.ca_certs}, which is not a file.")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def _client(settings: IndexSettings) -> Elasticsearch:
    options: dict[str, Any] = {}
    if settings.api_key:
        options["api_key"] = settings.api_key.get_secret_value()
    if settings.ca_certs:
        options["ca_certs"] = str(settings.ca_certs.expanduser())
    try:
        return Elasticsearch(
            settings.url,
            serializer=OrjsonSerializer(),
            request_timeout=_REQUEST_SECONDS,
            max_retries=0,
            **options,
        )
    except ValueError as error:
        raise UsageError(f"index.url or index.ca_certs cannot be used: {error}") from error
