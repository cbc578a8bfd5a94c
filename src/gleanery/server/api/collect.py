"""Hub pages, their links, and the reading list."""

import io
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from gleanery.collect.options import ClassifyOptions, CollectOptions
from gleanery.collect.schemas import AddResult, CollectStatus, LinkInfo, QueuedUrlInfo, QueueStatus
from gleanery.core.options import with_option_fields
from gleanery.core.schemas import Schema
from gleanery.server.api.dependencies import Body, Window
from gleanery.server.api.responses import (
    FILE_ROUTE,
    JobStarted,
    Paged,
    TableFormat,
    download,
    job_started,
)
from gleanery.server.guard import Caller

Urls = Annotated[list[str], Query()]
Relevancy = Annotated[
    float | None, Query(ge=0, le=1, description="Every link from this score, promoted or not.")
]

router = APIRouter(prefix="/collect", tags=["Collect"])


class AddUrlsBody(Body):
    """`text` is a list in any text form that `gleanery add` reads, and `source` a label."""

    urls: list[str] = []
    text: str | None = None
    source: str | None = None

    @property
    def inputs(self) -> list[Any]:
        return [*self.urls, io.StringIO(self.text)] if self.text else self.urls


@with_option_fields(CollectOptions)
class CollectBody(Body):
    """The flags of `gleanery collect`."""


@with_option_fields(ClassifyOptions)
class ClassifyBody(Body):
    """`taxonomy` has a category on each line, as `Name: what it is`. An empty one removes it."""

    taxonomy: str | None = None


class RemovedUrls(Schema):
    removed: list[str]


@router.get("/sources")
def list_hubs(
    workspace: Caller, window: Window, status: QueueStatus | None = None
) -> Paged[QueuedUrlInfo]:
    return window.reply(workspace.collect_rows("collect", status=status, **vars(window)))


@router.post("/sources")
def add_hubs(workspace: Caller, body: AddUrlsBody) -> AddResult:
    return workspace.add(body.inputs, source=body.source)


@router.delete("/sources")
def remove_hubs(workspace: Caller, url: Urls) -> RemovedUrls:
    """Take away sources, with the links that no other source has."""
    return {"removed": workspace.remove(url)}


@router.get("/candidates")
def list_candidates(
    workspace: Caller, window: Window, status: QueueStatus | None = None
) -> Paged[QueuedUrlInfo]:
    return window.reply(workspace.collect_rows("classify", status=status, **vars(window)))


@router.post("/candidates")
def add_candidates(workspace: Caller, body: AddUrlsBody) -> AddResult:
    """Put links straight on the reading list."""
    return workspace.add(body.inputs, phase="classify", source=body.source)


@router.delete("/candidates")
def remove_candidates(workspace: Caller, url: Urls) -> RemovedUrls:
    return {"removed": workspace.remove(url, phase="classify")}


@router.post("/start", status_code=202)
def collect(workspace: Caller, body: CollectBody | None = None) -> JobStarted:
    return job_started(workspace.collect(**(body or CollectBody()).arguments(), background=True))


@router.post("/classify", status_code=202)
def classify(workspace: Caller, body: ClassifyBody | None = None) -> JobStarted:
    arguments = (body or ClassifyBody()).arguments()
    if (text := arguments.get("taxonomy")) is not None:
        arguments["taxonomy"] = io.StringIO(text) if text.strip() else "none"
    return job_started(workspace.classify(**arguments, background=True))


@router.get("/links")
def list_links(workspace: Caller, window: Window, relevancy: Relevancy = None) -> Paged[LinkInfo]:
    """The reading list, best first."""
    return window.reply(workspace.links(relevancy=relevancy, **vars(window)))


@router.get("/links/export", **FILE_ROUTE)
def export_links(
    workspace: Caller, format: TableFormat = "md", relevancy: Relevancy = None
) -> FileResponse:
    return download("reading-list", format, partial(workspace.export_links, relevancy=relevancy))


@router.get("/status")
def collect_status(workspace: Caller) -> CollectStatus:
    return workspace.collect_status()
