"""Checks every request's host, origin, user and size, and adds security headers to the answer."""

import ipaddress
import socket
from collections.abc import Iterable, Mapping
from typing import Annotated
from urllib.parse import quote, urlsplit

from anyio import to_thread
from fastapi import Depends
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gleanery.core.errors import UsageError, WorkspaceError
from gleanery.core.limits import MAX_REQUEST_MEGABYTES
from gleanery.core.urls.secrets import HIDDEN
from gleanery.publishing.links import PATH as PUBLISHED_PATH
from gleanery.server.errors import error_response
from gleanery.workspace.users import UserWorkspace

API_PATHS = ("/api/", "/mcp", "/openapi.json", PUBLISHED_PATH)
COOKIE = "gleanery_token"

_PUBLIC_PATHS = ("/api/health", "/openapi.json", "/login")
_MAX_BYTES = MAX_REQUEST_MEGABYTES << 20
_MAX_BYTES_BEFORE_LOGIN = 1 << 16
_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}
_PUBLISHED_HEADERS = {"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex, nofollow"}


class HostPolicy:
    """By which names the server may be reached, and from which sites' pages."""

    def __init__(self, host: str, hostnames: Iterable[str]) -> None:
        """`host` is the address that it listens on. `hostnames` are further names, as a proxy's."""
        authorities = [name.rpartition("://")[2].partition("/")[0].lower() for name in hostnames]
        self._named = set(map(_parse_hostname, authorities))
        self._origins = {*authorities, *self._named}
        if "" in self._named:
            raise UsageError("A hostname is written as gleanery.example.org.")
        self.is_local = _is_loopback(host) and not self._named
        own = () if _is_loopback(host) else (host.lower(), socket.gethostname().lower())
        self._names = {*own, *self._named}

    def allows_host(self, host_header: str) -> bool:
        """Any other name could be one that an attacker points at this machine (DNS rebinding)."""
        name = _parse_hostname(host_header)
        is_allowed_ip = not self.is_local and _parse_ip(name) is not None
        return _is_loopback(name) or name in self._names or is_allowed_ip

    def is_cross_site(self, method: str, headers: Mapping[str, str]) -> bool:
        """Whether another site's page made the request. A person may follow a link from one."""
        if (origin := headers.get("origin")) is not None:
            authority = origin.lower().partition("://")[2]
            is_named = authority in self._origins  # a proxy may have changed the Host
            return not (is_named or authority == headers.get("host", "").lower())
        is_visit = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit


def _is_loopback(host: str) -> bool:
    address = _parse_ip(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _parse_ip(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _parse_hostname(authority: str) -> str:
    try:
        return (urlsplit(f"//{authority}").hostname or "") if "@" not in authority else ""
    except ValueError:
        return ""


async def _get_workspace(request: Request) -> UserWorkspace:
    workspace: UserWorkspace = request.state.workspace
    return workspace


Caller = Annotated[UserWorkspace, Depends(_get_workspace)]
"""A route's parameter for the workspace of the user who sent the request."""


class Guard:
    """ASGI middleware. A request that passes has the caller's workspace in its state."""

    def __init__(
        self, app: ASGIApp, local: UserWorkspace, hosts: HostPolicy, needs_login: bool
    ) -> None:
        self._app, self._local = app, local
        self._hosts, self._needs_login = hosts, needs_login

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if _is_published(scope):
            # Uvicorn logs the path in its own scope, if anyone gives its access log a handler.
            logged, scope = scope, dict(scope)
            hidden = PUBLISHED_PATH + HIDDEN
            logged.update(path=hidden, raw_path=hidden.encode(), query_string=b"")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if _is_published(scope):
                    headers.update(_PUBLISHED_HEADERS)
                elif self._needs_login and not scope["path"].startswith("/static/"):
                    headers["Cache-Control"] = "no-store"  # or Back would show it after logout
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        refusal = self._check_address(request) or await self._authenticate(request)
        if refusal is None:
            if request.state.is_known:
                max_bytes, limit = _MAX_BYTES, f"{MAX_REQUEST_MEGABYTES} MB"
            else:
                max_bytes = _MAX_BYTES_BEFORE_LOGIN
                limit = f"{max_bytes >> 10} KB before you log in"
            if (replay := await _buffer_body(request, max_bytes)) is not None:
                await self._app(scope, replay, send_with_headers)
                return
            refusal = error_response(413, f"A request may be at most {limit}.")
        await refusal(scope, receive, send_with_headers)

    def _check_address(self, request: Request) -> Response | None:
        if not self._hosts.allows_host(request.headers.get("host", "")):
            return error_response(403, "The server is not known by that name. --hostname adds one.")
        is_cross_site = self._hosts.is_cross_site(request.method, request.headers)
        if is_cross_site and not _is_published(request.scope):
            return error_response(403, "A page of another site may not use this server.")
        if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:
            return error_response(400, "The address holds a NUL. Take that out.")
        return None

    async def _authenticate(self, request: Request) -> Response | None:
        """Put the caller's workspace in the request's state. Returns a refusal if one is due."""
        if _is_published(request.scope):
            request.state.is_known, request.state.workspace = False, self._local
            return None
        path, header = request.scope["path"], request.headers.get("authorization")
        scheme, _, token = (header or "").partition(" ")
        if header is None and self._needs_login:
            scheme, token = "bearer", request.cookies.get(COOKIE, "")
        caller = self._local if header is None and not self._needs_login else None
        if token and scheme.lower() == "bearer":
            try:
                caller = await to_thread.run_sync(self._local.holder_of, token.strip())
            except WorkspaceError:
                return error_response(503, "The database does not answer. Try again in a moment.")
        request.state.is_known, request.state.needs_login = caller is not None, self._needs_login
        request.state.workspace = caller or self._local
        if caller or path in _PUBLIC_PATHS or path.startswith("/static/"):
            return None
        if path.startswith(API_PATHS) or request.headers.get("accept") == "application/json":
            remedy = "Send one from `gleanery tokens create` as `Authorization: Bearer TOKEN`."
            cause = "The token is not valid." if token else "This needs a token."
            return error_response(401, f"{cause} {remedy}", {"WWW-Authenticate": "Bearer"})
        back = f"{path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        return RedirectResponse(f"/login?next={quote(back, safe='')}", 303)


def _is_published(scope: Scope) -> bool:
    """Whether it asks for a secret link, where no token, cookie or origin counts for anything."""
    return bool(scope["path"].startswith(PUBLISHED_PATH))


async def _buffer_body(request: Request, max_bytes: int) -> Receive | None:
    """Read the body, and return a `receive` that replays it. None if it is too large."""
    stated = request.headers.get("content-length", "0")
    if stated.isdecimal() and int(stated) > max_bytes:
        return None
    messages: list[Message] = []
    size = 0
    while not messages or messages[-1].get("more_body"):
        messages.append(await request.receive())
        size += len(messages[-1].get("body", b""))
        if size > max_bytes:
            return None
    waiting = iter(messages)

    async def replay() -> Message:
        return next(waiting, None) or await request.receive()

    return replay
