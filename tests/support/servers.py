"""Servers for tests, on free loopback ports."""

import http.client
import json
import os
import pwd
import shutil
import socket
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=120):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.1)
    return result


def program(name, elsewhere=()):
    """Skips the test if the program is missing, but never in CI."""
    found = shutil.which(name) or max(elsewhere, default=None)
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return Path(found).resolve()


@contextmanager
def unprivileged_folder():
    """A folder, and the `subprocess` arguments to run as its owner. Gitea and PostgreSQL refuse to run as root."""
    with tempfile.TemporaryDirectory(prefix="opcritic-test-", ignore_cleanup_errors=True) as folder:
        owner = {"cwd": folder}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        yield Path(folder), owner


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    content: bytes

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.content) if self.content else None


@dataclass
class Response:
    status: int = 200
    body: object = b""
    """Bytes, or anything that becomes JSON."""
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.answer(Request(self.command, self.path, headers, content))
        if response is None:
            return
        raw = isinstance(response.body, bytes)
        body = response.body if raw else json.dumps(response.body).encode()
        with suppress(ConnectionError):
            self.send_response(response.status)
            kind = {} if raw else {"content-type": "application/json"}
            for name, value in {**kind, **response.headers, "content-length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        """A Response, or None to hang up without one."""
        raise NotImplementedError


class Proxy(LoopbackServer):
    """Stands between opcritic and a forge. Set `intercept` to a function of a request and of `forward`."""

    def __init__(self, upstream):
        self.upstream = urlsplit(upstream).netloc
        self.requests = []
        self.intercept = lambda request, forward: forward()
        super().__init__()

    @property
    def writes(self):
        return [each for each in self.requests if each.method != "GET" and "/repos/" in each.path]

    def answer(self, request):
        self.requests.append(request)
        return self.intercept(request, lambda: self._forward(request))

    def _forward(self, request):
        connection = http.client.HTTPConnection(self.upstream)
        try:
            connection.request(request.method, request.target, request.content, request.headers)
            answer = connection.getresponse()
            headers = {name.lower(): value for name, value in answer.getheaders()}
            for own in ("transfer-encoding", "connection", "date", "server"):
                headers.pop(own, None)
            return Response(answer.status, answer.read(), headers)
        finally:
            connection.close()
