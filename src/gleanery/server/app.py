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
from gleanery.server import api, web
from gleanery.server.api.errors import describe_error, error_response
from gleanery.server.guard import API_PATHS, Guard, HostPolicy
from gleanery.server.mcp.server import make_http_server
from gleanery.server.web.responses import render_error
from gleanery.workspace.users import UserWorkspace


def make_app(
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
