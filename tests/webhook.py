"""A stand-in for a chat service's webhook, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(monkeypatch):
    """It keeps `alerts`, and answers with `statuses` while there are any."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.alerts, server.statuses = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/secret-token"
        monkeypatch.setenv("FILINGLAKE_OPERATIONS__WEBHOOK", address)
        yield server
        server.shutdown()
