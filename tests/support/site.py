"""A web site on loopback, whose pages a test sets and whose requests it can read."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    at: float
    body: bytes = b""


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


def in_turn(*replies):
    """A page that gives these replies one by one, and then keeps to the last."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


class Site:
    """`pages` maps a path with its query to HTML, a Reply, or a function of the Request."""

    def __init__(self, tls=None, address="127.0.0.1"):
        self.pages = {}
        self.fallback = Reply("Not here", 404)
        self.requests = []
        self.closing = threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.title(): value for name, value in self.headers.items()}
                reply = site._answer(Request(self.path, headers, time.time(), sent))
                body = reply.body.encode() if isinstance(reply.body, str) else reply.body
                usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
                with suppress(OSError):
                    self.send_response(reply.status)
                    for name, value in (usual | reply.headers).items():
                        if value is not None:
                            self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_HEAD = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer((address, 0), Handler)
        self._server.handle_error = lambda *arguments: None  # clients hang up on purpose
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://{address}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        """The pages asked for, in order."""
        return [r.path for r in self.requests if r.path not in ("/robots.txt", "/favicon.ico")]

    def hang(self, request):
        self.closing.wait(60)
        return Reply(status=503)

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        self.requests.append(request)
        page = self.pages.get(request.path, self.fallback)
        page = page(request) if callable(page) else page
        return page if isinstance(page, Reply) else Reply(page)
