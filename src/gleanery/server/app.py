"""Joins the REST API, MCP and the web app behind the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from gleanery.core.errors import GleaneryError
from gleanery.core.version import VERSION
from gleanery.server import api
from gleanery.server import web as ui
from gleanery.server.api.errors import explained, problem
from gleanery.server.guard import FOR_PROGRAMS, Guard
from gleanery.server.mcp.server import http_server
from gleanery.server.reach import Reach
from gleanery.server.web.answers import failure
from gleanery.workspace.users import UserWorkspace


def make_app(local: UserWorkspace, reach: Reach, needs_login: bool, example: str | None) -> ASGIApp:
    """`example` is a listing's URL for the first page to suggest."""
    tools = http_server()
    # The guard checks the Host and the Origin of every path, by rules that these cannot state.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp = tools.streamable_http_app(
        json_response=True, stateless_http=True, transport_security=security
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with tools.session_manager.run():
            yield

    handlers: Any = dict.fromkeys(
        (GleaneryError, RequestValidationError, HTTPException, Exception), _answer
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
    app.router.routes.extend(mcp.routes)
    app.include_router(ui.router)
    app.mount("/static", ui.static)
    app.state.example = example
    return Guard(app, local, reach, needs_login)


def _answer(request: Request, error: Exception) -> Response:
    status, message = explained(error)
    is_unrouted = isinstance(error, HTTPException) and status in (404, 405)
    if not request.url.path.startswith(FOR_PROGRAMS):
        return failure(request, status, "There is no such page." if is_unrouted else message)
    hint = " /openapi.json lists the routes." * is_unrouted
    return problem(status, message + hint, getattr(error, "headers", None))
