"""What every request passes: its host, its origin, its user and its size are checked."""

from urllib.parse import quote

from anyio import to_thread
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gleanery.core.errors import WorkspaceError
from gleanery.core.limits import MAX_REQUEST_MEGABYTES
from gleanery.server.api.errors import problem
from gleanery.server.reach import Reach
from gleanery.server.web.login import COOKIE
from gleanery.workspace.users import UserWorkspace

FOR_PROGRAMS = ("/api/", "/mcp", "/openapi.json")

_OPEN = ("/api/health", "/openapi.json", "/login")
_MOST_BYTES, _MOST_BYTES_UNKNOWN = MAX_REQUEST_MEGABYTES << 20, 1 << 16
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


class Guard:
    def __init__(self, app: ASGIApp, local: UserWorkspace, reach: Reach, needs_login: bool) -> None:
        self._app, self._local, self._reach, self._needs_login = app, local, reach, needs_login

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if self._needs_login and not scope["path"].startswith("/static/"):
                    headers["Cache-Control"] = "no-store"  # or Back would show it after logout
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        refusal = self._refusal(request) or await self._identify(request)
        if refusal is None:
            most = _MOST_BYTES if request.state.is_known else _MOST_BYTES_UNKNOWN
            if (replay := await _read_within(request, most)) is not None:
                await self._app(scope, replay, send_with_headers)
                return
            limit = f"{most >> 20} MB" if most >> 20 else f"{most >> 10} KB before you log in"
            refusal = problem(413, f"A request may be at most {limit}.")
        await refusal(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        if not self._reach.knows(request.headers.get("host", "")):
            return problem(403, "The server is not known by that name. --hostname adds one.")
        if self._reach.is_foreign(request.method, request.headers):
            return problem(403, "A page of another site may not use this server.")
        if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:
            return problem(400, "The address holds a NUL. Take that out.")
        return None

    async def _identify(self, request: Request) -> Response | None:
        """Puts the caller's workspace in the request's state, or else refuses."""
        path, header = request.scope["path"], request.headers.get("authorization")
        scheme, _, token = (header or "").partition(" ")
        if header is None and self._needs_login:
            scheme, token = "bearer", request.cookies.get(COOKIE, "")
        caller = self._local if header is None and not self._needs_login else None
        if token and scheme.lower() == "bearer":
            try:
                caller = await to_thread.run_sync(self._local.holder_of, token.strip())
            except WorkspaceError:
                return problem(503, "The database does not answer. Try again in a moment.")
        request.state.is_known, request.state.needs_login = caller is not None, self._needs_login
        request.state.workspace = caller or self._local
        if caller or path in _OPEN or path.startswith("/static/"):
            return None
        if path.startswith(FOR_PROGRAMS) or request.headers.get("accept") == "application/json":
            remedy = "Send one from `gleanery tokens create` as `Authorization: Bearer TOKEN`."
            lack = "The token is not valid." if token else "This needs a token."
            return problem(401, f"{lack} {remedy}", {"WWW-Authenticate": "Bearer"})
        back = f"{path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        return RedirectResponse(f"/login?next={quote(back, safe='')}", 303)


async def _read_within(request: Request, most: int) -> Receive | None:
    """What gives the body again, or None if it is too large."""
    stated = request.headers.get("content-length", "0")
    if stated.isdecimal() and int(stated) > most:
        return None
    messages: list[Message] = []
    size = 0
    while not messages or messages[-1].get("more_body"):
        messages.append(await request.receive())
        size += len(messages[-1].get("body", b""))
        if size > most:
            return None
    waiting = iter(messages)

    async def replay() -> Message:
        return next(waiting, None) or await request.receive()

    return replay
