"""Responses that are sent from a temporary file: downloads, and very long JSON."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import quote

from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from gleanery.core.notices import with_hint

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
    return _TemporaryFileResponse(
        _write_temporary("json", write)[0], media_type=_MEDIA_TYPES["json"]
    )


def _write_temporary(format: str, write: Callable[[Path], T]) -> tuple[Path, T]:
    path = Path(tempfile.mkdtemp(prefix="gleanery-")) / f"export.{format}"
    try:
        return path, write(path)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
