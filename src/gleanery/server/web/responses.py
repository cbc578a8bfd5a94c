"""What a route answers: a filled template, a table, the result of an action, or an error."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from gleanery.core.errors import UsageError
from gleanery.core.records import ResultPage
from gleanery.core.urls import is_web
from gleanery.datasets.filters import Condition, format_condition
from gleanery.files.exporters.formats import FORMATS
from gleanery.server.web.formatting import FILTERS, format_message, mark_differences
from gleanery.server.web.inputs import PAGE_SIZE, FormValues

_ERROR_TITLES = {404: "Not found", 503: "The database does not answer"}


def link(path: str, **parameters: Any) -> str:
    """The path with a query string of those parameters that have a value."""
    kept = {name: value for name, value in parameters.items() if value not in (None, "", [], ())}
    return f"{path}?{urlencode(kept, doseq=True)}" if kept else path


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("gleanery.server.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= FILTERS
_templates.tests["web"] = lambda value: isinstance(value, str) and is_web(value)
_templates.globals |= {"link": link, "mark_differences": mark_differences, "PAGE_SIZE": PAGE_SIZE}
_templates.globals["FORMATS"] = FORMATS


def render(request: Request, template: str, *, status_code: int = 200, **values: Any) -> Response:
    query = request.query_params

    def here(**changes: Any) -> str:
        """This page's address with changed parameters. Any change goes back to the first rows."""
        kept = {name: query.getlist(name) for name in query if not changes or name != "offset"}
        parameters = kept | changes
        parameters.pop("path", None)  # it would clash with `link`'s own argument
        return link(request.url.path, **parameters)

    state = request.state
    user = state.workspace.user if state.needs_login and state.is_known else None
    common = {"here": here, "query": query, "user": user, "theme": request.cookies.get("theme")}
    return HTMLResponse(_templates.get_template(template).render(common | values), status_code)


def go_to(
    request: Request,
    path: str,
    *messages: str,
    undo: int | None = None,
    next_link: tuple[str, str] | None = None,
) -> Response:
    """End an action by going to `path`.

    The page's script shows the messages, with a button to undo that action, or a (text, URL) link.
    """
    if not _is_from_script(request):
        return RedirectResponse(path, 303)
    message = " ".join(map(format_message, messages)) or None
    return JSONResponse({"place": path, "message": message, "undo": undo, "onward": next_link})


def report_decision(
    request: Request, path: str, outcome: Mapping[str, Any], summary: str | None = None
) -> Response:
    """End a curator's action with its summary, and offer to undo it."""
    return go_to(request, path, summary or outcome["summary"], undo=outcome["action_id"])


def render_error(request: Request, status: int, message: str) -> Response:
    message = format_message(message)
    if _is_from_script(request):
        return JSONResponse({"detail": message}, status)
    title = _ERROR_TITLES.get(status, "That did not work")
    return render(request, "error.html", status_code=status, title=title, message=message)


def _is_from_script(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"


@dataclass(frozen=True)
class TablePage:
    """Items or golden records, sorted, filtered and searched as the page's address says."""

    rows: ResultPage[Any]
    warnings: Sequence[str] = ()
    error: str | None = None


def load_table(
    query: FormValues,
    browse: Callable[..., ResultPage[Any]],
    search: Callable[..., Mapping[str, Any]],
) -> TablePage:
    """The error of a wrong filter is shown beside the table, so that it can be removed again."""
    selection = {"where": query.texts("where"), **query.paging}
    try:
        if words := query.text("q"):
            found = search(words, mode=query.text("mode") or "hybrid", **selection)
            return TablePage(ResultPage(found["items"], found["total"]), found["warnings"])
        return TablePage(browse(sort=query.text("sort"), **selection))
    except UsageError as error:
        return TablePage(ResultPage([], 0), error=error.notice)


def redirect_for_new_filter(request: Request, query: FormValues) -> RedirectResponse | None:
    """The filter form sends a field, a sign and a value. They become one more `where`."""
    if not (field := query.text("field")):
        return None
    condition = Condition(field, query.text("sign") or "contains", query.text("value") or "")
    kept = {name: query.text(name) for name in ("q", "mode", "sort", "type")}
    where = list(dict.fromkeys([*query.texts("where"), format_condition(condition)]))
    return RedirectResponse(link(request.url.path, where=where, **kept), 303)
