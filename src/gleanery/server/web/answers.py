"""What pages answer: a filled template, the end of an action, or an error."""

from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from gleanery.core.text import counted
from gleanery.core.urls import is_web
from gleanery.core.version import VERSION
from gleanery.server.web import wording
from gleanery.server.web.asking import PAGE_SIZE
from gleanery.server.web.differences import marked

_TITLES = {404: "Not found", 503: "The database does not answer"}


def link(path: str, **parameters: Any) -> str:
    kept = {name: value for name, value in parameters.items() if value not in (None, "", [], ())}
    return f"{path}?{urlencode(kept, doseq=True)}" if kept else path


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("gleanery.server.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= wording.FILTERS | {"counted": counted}
_templates.tests["web"] = lambda value: isinstance(value, str) and is_web(value)
_templates.globals |= {"link": link, "marked": marked, "PAGE_SIZE": PAGE_SIZE, "VERSION": VERSION}


def page(request: Request, template: str, *, status_code: int = 200, **facts: Any) -> HTMLResponse:
    query = request.query_params

    def here(**changes: Any) -> str:
        """This page's address with these parameters. Any change goes back to the first rows."""
        kept = {name: query.getlist(name) for name in query if not changes or name != "offset"}
        return link(request.url.path, **{n: v for n, v in (kept | changes).items() if n != "path"})

    state = request.state
    user = state.workspace.user if state.needs_login and state.is_known else None
    common = {"here": here, "query": query, "user": user, "theme": request.cookies.get("theme")}
    return HTMLResponse(_templates.get_template(template).render(common | facts), status_code)


def done(
    request: Request,
    place: str,
    message: str | None = None,
    *,
    undo: int | None = None,
    onward: tuple[str, str] | None = None,
) -> Response:
    """Go to `place`. The page's script shows the message, with its undo or a link onward."""
    if not _is_from_script(request):
        return RedirectResponse(place, 303)
    told = message and wording.plain(message)
    return JSONResponse({"place": place, "message": told, "undo": undo, "onward": onward})


def decided(request: Request, place: str, outcome: dict[str, Any], **more: Any) -> Response:
    return done(request, place, outcome["summary"], undo=outcome["action_id"], **more)


def failure(request: Request, status: int, message: str) -> Response:
    told = wording.plain(message)
    if _is_from_script(request):
        return JSONResponse({"detail": told}, status)
    title = _TITLES.get(status, "That did not work")
    return page(request, "error.html", status_code=status, title=title, message=told)


def _is_from_script(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"
