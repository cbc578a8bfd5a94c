"""The replies that routes share: parts of lists, started jobs, errors and files."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import quote

from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from gleanery.core.notices import with_hint
from gleanery.core.schemas import Schema

T = TypeVar("T")
TableFormat = Literal["csv", "json", "jsonl", "xlsx", "parquet", "md"]

_MEDIA_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "md": "text/markdown",
    "ics": "text/calendar",
    "toml": "application/toml",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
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
        409: "It contradicts an earlier decision, or the state of a job or a recipe.",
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


class _TemporaryFileResponse(FileResponse):
    """Deletes the file's folder once it is sent, also if the client hangs up."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent)


def download(name: str, format: str, write: Callable[[Path], list[str]]) -> FileResponse:
    """The file is written whole first, so that a failure is an error and not a short file."""
    path, warnings = _write_temporary(format, write)
    headers = {}
    if warnings:
        text = " ".join(with_hint(warning, "api") for warning in warnings)[:_MAX_WARNINGS_LENGTH]
        headers["Gleanery-Warnings"] = quote(text, safe=" ,:'")
    stem = re.sub(r"[^\w.-]+", "-", name).strip("-.") or "export"
    return _TemporaryFileResponse(
        path, headers=headers, media_type=_MEDIA_TYPES[format], filename=f"{stem}.{format}"
    )


def long_json(write: Callable[[Path], None]) -> FileResponse:
    """An ordinary answer in JSON that may be too long to hold in memory."""
    path, _ = _write_temporary("json", write)
    return _TemporaryFileResponse(path, media_type=_MEDIA_TYPES["json"])


def _write_temporary(format: str, write: Callable[[Path], T]) -> tuple[Path, T]:
    path = Path(tempfile.mkdtemp(prefix="gleanery-")) / f"export.{format}"
    try:
        return path, write(path)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
