"""The status and the message with which the server answers an error."""

from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from gleanery.core.errors import (
    GleaneryError,
    LimitError,
    MissingPartError,
    NotFoundError,
    UsageError,
    WorkspaceError,
)
from gleanery.core.notices import FrontEnd
from gleanery.core.text import storable
from gleanery.core.urls.secrets import without_secrets

# Any other error says that things are not in the state that the request needs.
_STATUSES = {
    NotFoundError: 404,
    UsageError: 422,
    MissingPartError: 422,
    LimitError: 422,
    WorkspaceError: 503,
}


def error_response(
    status: int, detail: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse({"detail": without_secrets(storable(detail))}, status, headers)


def describe_error(error: Exception, front_end: FrontEnd) -> tuple[int, str]:
    """The HTTP status, and the message with its hint for that front end."""
    if isinstance(error, GleaneryError):
        statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return next(statuses, 409), error.explain(front_end)
    if isinstance(error, RequestValidationError):
        return 422, " ".join(dict.fromkeys(map(_describe_invalid_input, error.errors()[:5])))
    if isinstance(error, HTTPException):
        return error.status_code, f"{error.detail.rstrip('.')}."
    return 500, "This is a fault in Gleanery. The server's log has the details."


def _describe_invalid_input(invalid: Mapping[str, Any]) -> str:
    place, *path = invalid["loc"]
    name = ".".join(map(str, path)) or "the body"
    if invalid["type"] == "json_invalid":
        return "The body is not valid JSON."
    if isinstance(invalid.get("input"), bytes) or (not path and invalid["type"] == "missing"):
        return "Send a JSON object, with the header Content-Type: application/json."
    if invalid["type"] == "missing":
        return f"The {place} lacks {name}."
    if invalid["type"] == "extra_forbidden":
        return f"There is no such key as {name}. /openapi.json lists them."
    return f"{name}: {invalid['msg'].removeprefix('Value error, ').rstrip('.')}."
