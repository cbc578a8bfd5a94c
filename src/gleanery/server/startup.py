"""Joins the REST API, MCP and the web app behind the guard, and runs them with a worker."""

import os
import socket
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from gleanery.core.errors import GleaneryError, UsageError
from gleanery.core.notices import Notice
from gleanery.core.version import VERSION
from gleanery.server import api, published, web
from gleanery.server.errors import describe_error, error_response
from gleanery.server.guard import API_PATHS, Guard, HostPolicy
from gleanery.server.mcp import make_http_server
from gleanery.server.web.responses import render_error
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
        _make_app(UserWorkspace(workspace), hosts, needs_login, example),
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
        futures = [pool.submit(server.run, [listener])]
        if concurrency is not None:
            futures.append(pool.submit(workspace.work, concurrency=concurrency, stop=stop))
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


def _make_app(
    local: UserWorkspace, hosts: HostPolicy, needs_login: bool, example: str | None
) -> ASGIApp:
    """`example` is a listing's URL for the first page to suggest."""
    mcp_server = make_http_server()
    # `Guard` checks every request's Host and Origin, by rules that these settings cannot express.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp_app = mcp_server.streamable_http_app(
        json_response=True, stateless_http=True, transport_security=security
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with mcp_server.session_manager.run():
            yield

    handlers: Any = dict.fromkeys(
        (GleaneryError, RequestValidationError, HTTPException, Exception), _handle_error
    )
    app = FastAPI(
        title="Gleanery",
        version=VERSION,
        lifespan=lifespan,
        docs_url=None,  # these pages load from another host
        redoc_url=None,
        exception_handlers=handlers,
        generate_unique_id_function=lambda route: route.name,
    )
    app.include_router(api.router, dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.include_router(published.router)
    app.router.routes.extend(mcp_app.routes)
    app.include_router(web.router)
    app.mount("/static", web.static)
    app.state.example = example
    return Guard(app, local, hosts, needs_login)


def _handle_error(request: Request, error: Exception) -> Response:
    is_api = request.url.path.startswith(API_PATHS)
    status, message = describe_error(error, "api" if is_api else "web")
    is_unrouted = isinstance(error, HTTPException) and status in (404, 405)
    if not is_api:
        return render_error(request, status, "There is no such page." if is_unrouted else message)
    if is_unrouted:
        message += " /openapi.json lists the routes."
    return error_response(status, message, getattr(error, "headers", None))
