"""Logging in with a token, which the browser then keeps as a cookie."""

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.server.guard import COOKIE, Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import render

router = APIRouter()

_COOKIE_SECONDS = 30 * 86_400


@router.get("/login")
def show_form(request: Request, query: Query) -> Response:
    if request.state.is_known:
        return RedirectResponse(query.local_path("next"), 303)
    return render(request, "login.html", next=query.local_path("next"), is_wrong=False)


@router.post("/login")
def log_in(request: Request, workspace: Caller, form: Form) -> Response:
    token, next_path = form.text("token") or "", form.local_path("next")
    if workspace.holder_of(token) is None:
        return render(request, "login.html", status_code=401, next=next_path, is_wrong=True)
    response = RedirectResponse(next_path, 303)
    is_secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(
        COOKIE, token, _COOKIE_SECONDS, secure=is_secure, httponly=True, samesite="lax"
    )
    return response


@router.post("/logout")
def log_out() -> Response:
    response = RedirectResponse("/login", 303)
    response.delete_cookie(COOKIE)
    response.headers["Clear-Site-Data"] = '"cache"'
    return response
