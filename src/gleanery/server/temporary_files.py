"""Answers that are written whole to a file first, so that a failure is not sent as a short file."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

T = TypeVar("T")


class TemporaryFileResponse(FileResponse):
    """Discards the file once it is sent, also if the client hangs up."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            discard(Path(self.path))


def write_temporary(format: str, write: Callable[[Path], T]) -> tuple[Path, T]:
    path = Path(tempfile.mkdtemp(prefix="gleanery-")) / f"export.{format}"
    try:
        return path, write(path)
    except BaseException:
        discard(path)
        raise


def discard(path: Path) -> None:
    shutil.rmtree(path.parent)


def file_name_for(name: str, format: str) -> str:
    stem = re.sub(r"[^\w.-]+", "-", name).strip("-.") or "export"
    return f"{stem}.{format}"
