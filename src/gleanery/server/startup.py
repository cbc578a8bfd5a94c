"""Starts and stops the server and its worker."""

import os
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager

import uvicorn

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.notices import Notice
from gleanery.server.app import make_app
from gleanery.server.guard import HostPolicy
from gleanery.workspace import Workspace
from gleanery.workspace.users import UserWorkspace

_GRACE_SECONDS = 3
_STARTUP_POLL_SECONDS = 0.02


@contextmanager
def run_server(
    workspace: Workspace,
    stop: threading.Event,
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    hostnames: Sequence[str] = (),
    login: bool = False,
    concurrency: int | None = 8,
    example: str | None = None,
) -> Iterator[str]:
    """Serve within the block, which gets the URL.

    `stop` is set if the server or its worker ends. With no `concurrency` there is no worker.
    """
    hosts = HostPolicy(host, hostnames)
    needs_login = login or not hosts.is_local
    if needs_login and all(token["revoked_at"] for token in workspace.tokens()):
        raise UsageError(
            Notice("This server would ask for a token, and there is no account yet.", "no_account")
        )
    config = uvicorn.Config(
        make_app(UserWorkspace(workspace), hosts, needs_login, example),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    with closing(_listen(host, port)) as listener, ThreadPoolExecutor(2, "gleanery") as pool:
        url = _format_url(host, listener.getsockname()[1])
        tasks: list[Callable[[], None]] = [lambda: server.run([listener])]
        if concurrency is not None:
            tasks.append(lambda: workspace.work(concurrency=concurrency, stop=stop))
        futures: list[Future[None]] = [pool.submit(task) for task in tasks]
        try:
            for future in futures:
                future.add_done_callback(lambda _: stop.set())
            while not (server.started or stop.wait(_STARTUP_POLL_SECONDS)):
                pass
            yield url
        finally:
            server.should_exit = True
            stop.set()
        for future in futures:
            future.result()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise UsageError(f"A port is from 0 to 65535, not {port}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "there is no such address"
        raise GleaneryError(
            Notice(f"Cannot listen on {host}, port {port}: {cause}.", "cannot_listen")
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit it
    return listener


def _format_url(host: str, port: int) -> str:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
    return f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
