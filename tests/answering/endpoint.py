"""A scripted OpenAI-compatible server, for faults and for replies that no small model gives."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A response that is not a completion."""

    status: int = 200
    body: str = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def schema(self):
        return self.body["response_format"]["json_schema"]["name"]

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])


def completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return Raw(body=json.dumps({"choices": [choice]}))


@contextmanager
def scripted(script):
    """`script` takes a Request and gives a Raw, or the reply's JSON. It keeps `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = Request(body, dict(self.headers))
            server.requests.append(request)
            reply = script(request)
            reply = reply if isinstance(reply, Raw) else completion(json.dumps(reply))
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.handle_error = lambda *arguments: None  # A client that timed out has hung up.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
