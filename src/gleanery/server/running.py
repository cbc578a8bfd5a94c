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
from gleanery.server.reach import Reach
from gleanery.workspace import Workspace
from gleanery.workspace.users import UserWorkspace

_GRACE_SECONDS = 3


@contextmanager
def serving(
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
    """Gives the server's URL. `stop` is set if a part fails. With no `concurrency`, no worker."""
    reach = Reach(host, hostnames)
    needs_login = login or not reach.is_local
    if needs_login and all(token["revoked_at"] for token in workspace.tokens()):
        raise UsageError(
            Notice("This server would ask for a token, and there is no account yet.", "no_account")
        )
    config = uvicorn.Config(
        make_app(UserWorkspace(workspace), reach, needs_login, example),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    with closing(_listening(host, port)) as listener, ThreadPoolExecutor(2, "gleanery") as pool:
        url = _url(host, listener.getsockname()[1])
        duties: list[Callable[[], None]] = [lambda: server.run([listener])]
        if concurrency is not None:
            duties.append(lambda: workspace.work(concurrency=concurrency, stop=stop))
        parts: list[Future[None]] = [pool.submit(duty) for duty in duties]
        try:
            for part in parts:
                part.add_done_callback(lambda _: stop.set())
            while not (server.started or stop.wait(0.02)):
                pass
            yield url
        finally:
            server.should_exit = True
            stop.set()
        for part in parts:
            part.result()


def _listening(host: str, port: int) -> socket.socket:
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


def _url(host: str, port: int) -> str:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
    return f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
