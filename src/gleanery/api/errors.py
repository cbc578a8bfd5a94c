"""Every error is `{"detail": "what to fix"}`."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from gleanery.core.errors import GleaneryError
from gleanery.core.statuses import status_of
from gleanery.core.text import storable, without_commands
from gleanery.core.url_secrets import without_secrets


class Problem(BaseModel):
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The request cannot be read.",
        401: "The token is missing or not valid.",
        404: "There is no such thing, or it is another user's.",
        409: "It contradicts an earlier decision, or the state of a job or a recipe.",
        413: "The request is too large.",
        422: "A value is wrong.",
    }.items()
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": without_secrets(storable(detail))}, status, headers)


def answer(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, GleaneryError):
        return problem(status_of(error), without_commands(str(error)))
    if isinstance(error, RequestValidationError):
        return problem(422, " ".join(dict.fromkeys(map(_explained, error.errors()[:5]))))
    assert isinstance(error, HTTPException)
    hint = " /openapi.json lists the routes." * (error.status_code in (404, 405))
    return problem(error.status_code, f"{error.detail}.{hint}", error.headers)


def _explained(mistake: Mapping[str, Any]) -> str:
    place, *path = mistake["loc"]
    name = ".".join(map(str, path)) or "the body"
    if mistake["type"] == "json_invalid":
        return "The body is not valid JSON."
    if isinstance(mistake.get("input"), bytes) or (not path and mistake["type"] == "missing"):
        return "Send a JSON object, with the header Content-Type: application/json."
    if mistake["type"] == "missing":
        return f"The {place} lacks {name}."
    if mistake["type"] == "extra_forbidden":
        return f"There is no such key as {name}. /openapi.json lists them."
    return f"{name}: {mistake['msg'].removeprefix('Value error, ').rstrip('.')}."
