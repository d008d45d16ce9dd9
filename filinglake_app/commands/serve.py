"""`filinglake serve`."""

import gc
import signal
import socket
import sys
from argparse import Namespace
from contextlib import suppress

import uvicorn

from filinglake.errors import FilinglakeError
from filinglake.evaluation.questions import WARM_UP
from filinglake.lake import Lake
from filinglake.settings.serving import ServingSettings
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, show, show_json
from filinglake_app.web.app import make_app
from filinglake_app.web.gate import check_exposure

_GRACE_SECONDS = 10
_HEADER_BYTES = 16 * 1024


def run(args: Namespace) -> int:
    choices = choices_of(args, "serving.host", "serving.port")
    settings = choices.over().serving
    check_exposure(settings)
    lake = Lake(location_of(args), choices, args.release)
    with _listen(settings) as listener:
        config = uvicorn.Config(
            make_app(lake, settings),
            # Unlike httptools, it bounds a request's headers.
            http="h11",
            h11_max_incomplete_event_size=settings.max_request_kb * 1024 + _HEADER_BYTES,
            ws="none",
            # An access log would put every question on the terminal.
            access_log=False,
            log_level="error",
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        lake.search(WARM_UP)  # Loads the models, and fails now if the index is out of reach.
        gc.freeze()  # What is loaded by now stays, so no request should pay for scanning it.
        _announce(listener, lake, args.json)
        # Uvicorn raises the signal again once it has stopped, which would skip Python's clean-up.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    return DONE


def _listen(settings: ServingSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise FilinglakeError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}."
            " Choose another with --port or --host."
        ) from error
    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(listener: socket.socket, lake: Lake, as_json: bool) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    if as_json:
        show_json({"url": url, "release": lake.release.number})
    else:
        show(f"Serving release {lake.release.number} of {lake.files.uri} at {url}")
        show(f"The API is described at {url}/docs. Stop with Ctrl+C.")
    sys.stdout.flush()
