import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dagster_project.instance import open_instance
from filinglake.settings.root import Settings
from filinglake.storage.files import LakeFiles


@pytest.fixture
def lake(tmp_path, monkeypatch):
    """Where the definitions will keep a keyword-only lake."""
    monkeypatch.setenv("FILINGLAKE_LAKE", str(tmp_path / "lake"))
    monkeypatch.setenv("FILINGLAKE_PROFILE", "lexical")
    monkeypatch.setenv("FILINGLAKE_BUILD__WORKERS", "1")
    return tmp_path / "lake"


@pytest.fixture
def instance(lake):
    with open_instance(LakeFiles.at(lake), Settings()) as instance:
        yield instance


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
