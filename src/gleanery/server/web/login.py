"""Logging in with a token, which the browser then keeps as a cookie."""

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.server.web.answers import page
from gleanery.server.web.asking import Asked, Caller, Sent

router = APIRouter()

COOKIE = "gleanery_token"

_MONTH = 30 * 86_400


@router.get("/login")
def form(request: Request, asked: Asked) -> Response:
    if request.state.is_known:
        return RedirectResponse(asked.place("next"), 303)
    return page(request, "login.html", next=asked.place("next"), is_wrong=False)


@router.post("/login")
def log_in(request: Request, desk: Caller, sent: Sent) -> Response:
    token, following = sent.text("token") or "", sent.place("next")
    if desk.holder_of(token) is None:
        return page(request, "login.html", status_code=401, next=following, is_wrong=True)
    response = RedirectResponse(following, 303)
    is_secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(COOKIE, token, _MONTH, secure=is_secure, httponly=True, samesite="lax")
    return response


@router.post("/logout")
def log_out() -> Response:
    response = RedirectResponse("/login", 303)
    response.delete_cookie(COOKIE)
    response.headers["Clear-Site-Data"] = '"cache"'
    return response
