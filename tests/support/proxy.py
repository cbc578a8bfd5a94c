"""An HTTP proxy on loopback, which alone knows the made-up names that a test gives it."""

import socket
import threading
from contextlib import suppress
from itertools import takewhile
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Proxy:
    """`sites` maps `name:port` to the Site that it stands for. Any other name gets a 502."""

    def __init__(self):
        self.sites = {}
        self.asked = []
        self.logins = set()
        proxy = self

        class Handler(StreamRequestHandler):
            rbufsize = 0  # what follows the head is relayed from the socket

            def handle(self):
                method, address, version = self.rfile.readline().decode().split()
                lines = [line.decode() for line in takewhile(bytes.strip, self.rfile)]
                parts = urlsplit(f"//{address}" if method == "CONNECT" else address)
                name = f"{parts.hostname}:{parts.port or 80}"
                proxy.asked.append(name)
                proxy.logins |= {h.split()[-1] for h in lines if h.startswith("Proxy-Auth")}
                if name not in proxy.sites:
                    self.wfile.write(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
                    return
                with socket.create_connection(("127.0.0.1", proxy.sites[name].port)) as site:
                    if method == "CONNECT":
                        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    else:
                        path = "/" + address.split("/", 3)[3]
                        kept = "".join(h for h in lines if not h.startswith(("Proxy-", "Conn")))
                        head = f"{method} {path} {version}\r\n{kept}Connection: close\r\n\r\n"
                        site.sendall(head.encode())
                        reply = site.makefile("rb", 0)
                    threading.Thread(target=_pipe, args=(self.request, site), daemon=True).start()
                    if method != "CONNECT":
                        self.wfile.write(reply.readline() + b"Connection: close\r\n")
                    _pipe(site, self.request)

        self._server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = True
        self._server.handle_error = lambda *arguments: None  # clients hang up on purpose
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _pipe(source, sink):
    with suppress(OSError):
        while chunk := source.recv(65_536):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)
