"""A real HTTP server on loopback, described in a few lines of a test."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    path: str
    query: dict
    headers: object
    body: bytes
    at: float


@dataclass
class Reply:
    """`body` is text, bytes, a dict or list (JSON), or an iterator of chunks to stream."""

    body: object = ""
    status: int = 200
    headers: object = field(default_factory=dict)
    delay: float = 0


class Server(ThreadingHTTPServer):
    """`routes` maps a path (or "*") to a body, a `Reply`, or a function of the `Request` that
    gives one. It may also be just that function. `requests` lists what was asked."""

    request_queue_size = 128

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes = {"*": routes} if callable(routes) else routes
        self.requests = []
        self.stopping = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def answer(self):
        if self.server.stopping.is_set():
            raise ConnectionError
        parts = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        query = dict(parse_qsl(parts.query))
        request = Request(
            self.command, self.path, parts.path, query, self.headers, body, time.monotonic()
        )
        self.server.requests.append(request)
        routes = self.server.routes
        reply = routes.get(parts.path, routes.get("*"))
        reply = reply(request) if callable(reply) else reply
        if reply is None:
            reply = Reply("not found", 404)
        self.send(reply if isinstance(reply, Reply) else Reply(reply), parts.path)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def send(self, reply, path):
        self.server.stopping.wait(reply.delay)
        body = reply.body
        kinds = {"js": "text/javascript", "css": "text/css", "txt": "text/plain"}
        kind = kinds.get(path.rpartition(".")[2], "text/html") + "; charset=utf-8"
        if isinstance(body, dict | list):
            body, kind = json.dumps(body), "application/json"
        headers = list(reply.headers.items() if isinstance(reply.headers, dict) else reply.headers)
        if not any(name.lower() == "content-type" for name, _ in headers):
            headers.append(("Content-Type", kind))
        if isinstance(body, Iterator):
            headers.append(("Connection", "close"))
        else:
            headers.append(("Content-Length", str(len(as_bytes(body)))))
            body = [body]
        self.send_response(reply.status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        for chunk in () if self.command == "HEAD" else body:
            if self.server.stopping.is_set():
                raise ConnectionError
            self.wfile.write(as_bytes(chunk))

    def log_message(self, *_):
        pass


def as_bytes(body):
    return body.encode() if isinstance(body, str) else body
