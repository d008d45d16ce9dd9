"""What every request passes before any work is done: its host, its token, and the limits."""

import re
from hashlib import sha256
from hmac import compare_digest
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from filinglake.errors import UsageError
from filinglake.settings.serving import ServingSettings

COOKIE = "filinglake"
HEALTH = "/api/health"

_TOKEN = re.compile(r"[!-~]{16,}")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def check_exposure(settings: ServingSettings) -> None:
    """Refuses to serve anyone beyond this machine without a token."""
    if settings.token is not None:
        if not _TOKEN.fullmatch(settings.token.get_secret_value()):
            raise UsageError(
                "serving.token must have 16 or more ASCII characters, and no spaces."
                " Make one with `openssl rand -hex 24`."
            )
    elif exposed := [n for n in (settings.host, *settings.allowed_hosts) if not _is_loopback(n)]:
        raise UsageError(
            f"Other machines could reach the server as {exposed[0]}, so it needs a token."
            " Set FILINGLAKE_SERVING__TOKEN, for instance to the output of `openssl rand -hex 24`."
        )


def cookie_for(token: str) -> str:
    """A browser sends a cookie to every port of a host, so it does not hold the token itself."""
    return sha256(f"{COOKIE}:{token}".encode()).hexdigest()


class Gate:
    def __init__(self, app: ASGIApp, settings: ServingSettings) -> None:
        self._app = app
        self._settings = settings
        self._names = {name.lower() for name in (settings.host, *settings.allowed_hosts)}
        self._under_way = 0  # Only the event loop's thread changes it.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        is_work = scope["path"].startswith("/api/") and scope["path"] != HEALTH
        if refusal := self._refusal(Request(scope), is_work):
            return await refusal(scope, receive, send_with_headers)
        self._under_way += is_work
        try:
            await self._app(scope, receive, send_with_headers)
        finally:
            self._under_way -= is_work

    def _refusal(self, request: Request, is_work: bool) -> JSONResponse | None:
        settings = self._settings
        if not self._is_known_host(request.headers.get("host", "")):
            return problem(400, "The Host header names another server. See serving.allowed_hosts.")
        address = len(request.scope["path"]) + len(request.scope["query_string"])
        if address > settings.max_request_kb * 1024:
            return problem(414, f"The address is over {settings.max_request_kb} kB long.")
        if not is_work:
            return None
        # Asking writes to the lake and may pay for a language model, even if no reply can be read.
        if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return problem(403, "Pages of other sites may not call this API.")
        if not self._has_token(request):
            detail = "This server needs its token. Send `Authorization: Bearer TOKEN`."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        if self._under_way >= settings.max_requests:
            detail = f"The server is busy with {settings.max_requests} requests. Try again."
            return problem(503, detail, {"Retry-After": "1"})
        return None

    def _is_known_host(self, header: str) -> bool:
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        name = match[1] or match[2]
        # The check stops DNS rebinding, which takes a name: an address can't be pointed elsewhere.
        is_own_address = self._settings.token is not None and _address(name) is not None
        return name in self._names or _is_loopback(name) or is_own_address

    def _has_token(self, request: Request) -> bool:
        if self._settings.token is None:
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        presented = cookie_for(given.strip()) if is_bearer else request.cookies.get(COOKIE, "")
        expected = cookie_for(self._settings.token.get_secret_value())
        return compare_digest(presented.encode(), expected.encode())


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"
