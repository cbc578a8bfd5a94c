"""The replies that routes share: parts of lists, started jobs, errors and files."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar
from urllib.parse import quote

from fastapi.responses import FileResponse

from gleanery.core.notices import with_hint
from gleanery.core.schemas import Schema
from gleanery.files.exporters.formats import FORMATS
from gleanery.server.temporary_files import TemporaryFileResponse, file_name_for, write_temporary

T = TypeVar("T")
if TYPE_CHECKING:
    TableFormat = str
else:
    TableFormat = Literal[*FORMATS]

_MEDIA_TYPES = {name: one.media_type for name, one in FORMATS.items()} | {
    "toml": "application/toml"
}
FILE_ROUTE: dict[str, Any] = {
    "response_class": FileResponse,
    "responses": {
        200: {"description": "The file", "content": {t: {} for t in _MEDIA_TYPES.values()}}
    },
}
"""The arguments for the decorator of a route that returns a `download`."""
_MAX_WARNINGS_LENGTH = 1_000


class Problem(Schema):
    """Every error has this form. `detail` says what to fix."""

    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The request cannot be read.",
        401: "The token is missing or not valid.",
        404: "There is no such thing, or it is another user's.",
        409: "It contradicts an earlier decision, or the state of a job, a recipe or a site.",
        413: "The request is too large.",
        422: "A value is wrong.",
    }.items()
}


class Paged(Schema, Generic[T]):
    """A part of a list. `total` counts the whole."""

    items: list[T]
    total: int
    limit: int
    offset: int


class JobStarted(Schema):
    """Follow it at /api/jobs/{job_id}."""

    job_id: str


def job_started(outcome: Any) -> JobStarted:
    return {"job_id": outcome.job_id}


def download(name: str, format: str, write: Callable[[Path], list[str]]) -> FileResponse:
    path, warnings = write_temporary(format, write)
    headers = {}
    if warnings:
        text = " ".join(with_hint(warning, "api") for warning in warnings)[:_MAX_WARNINGS_LENGTH]
        headers["Gleanery-Warnings"] = quote(text, safe=" ,:'")
    return TemporaryFileResponse(
        path, headers=headers, media_type=_MEDIA_TYPES[format], filename=file_name_for(name, format)
    )


def long_json(write: Callable[[Path], None]) -> FileResponse:
    """An ordinary answer in JSON that may be too long to hold in memory."""
    path, _ = write_temporary("json", write)
    return TemporaryFileResponse(path, media_type=_MEDIA_TYPES["json"])
