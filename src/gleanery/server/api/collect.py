"""Hub pages, their links, and the reading list."""

import io
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from gleanery.server.api.asking import Body, Caller, Count, Pace, Score, Window, started
from gleanery.server.api.downloads import A_FILE, TableFormat, download
from gleanery.server.api.shapes import Page, Shape, Started, Values

Status = Literal["new", "scraping", "done", "scrape_error", "extract_error", "classify_error"]
Urls = Annotated[list[str], Query()]
Relevancy = Annotated[
    float | None, Query(ge=0, le=1, description="Every link from this score, promoted or not.")
]

router = APIRouter(prefix="/collect", tags=["Collect"])


class Addition(Body):
    """`text` is a list in any text form that `gleanery add` reads, and `source` a label."""

    urls: list[str] = []
    text: str | None = None
    source: str | None = None

    @property
    def offered(self) -> list[Any]:
        return [*self.urls, *([io.StringIO(self.text)] if self.text else [])]


class Work(Pace):
    limit: Count | None = None
    workers: int | None = None
    topic: str | None = None
    source: str | None = None
    retry_errors: bool = False
    refresh: bool = False
    rescore: bool = False
    ignore_robots: bool = False


class Collect(Work):
    relevancy: Score | None = None
    max_html_tokens: Count | None = None


class Classify(Work):
    """`taxonomy` has a category on each line, as `Name: what it is`. An empty one removes it."""

    taxonomy: str | None = None


class Added(Shape):
    added: list[str]
    existing: list[str]
    invalid: list[dict[str, str]]
    warnings: list[str]


class Removed(Shape):
    removed: list[str]


class Queued(Shape):
    url: str
    status: Status
    source: str | None
    added_at: str
    processed_at: str | None
    data: Values | None
    error: str | None
    preprocessing_stats: Values | None


class Link(Shape):
    title: str
    link: str
    relevance: float | None
    authors: list[str] | None
    date: str | None
    kind: str | None
    summary: str | None
    categories: list[str] | None
    context: str | None
    found_on: str | None
    source: str | None
    mentions: int
    error: str | None


class Standing(Shape):
    topic: str
    categories: list[str]
    dataset_id: str | None
    warnings: list[str]
    sources: Values
    links: dict[str, int]
    candidates: Values
    usage: Values


@router.get("/sources", response_model=Page[Queued])
def list_hubs(workspace: Caller, window: Window, status: Status | None = None) -> Any:
    return window.of(workspace.collect_rows("collect", status=status, **vars(window)))


@router.post("/sources", response_model=Added)
def add_hubs(workspace: Caller, body: Addition) -> Any:
    return workspace.add(body.offered, source=body.source)


@router.delete("/sources", response_model=Removed)
def remove_hubs(workspace: Caller, url: Urls) -> Any:
    """Take away sources, with the links that no other source has."""
    return {"removed": workspace.remove(url)}


@router.get("/candidates", response_model=Page[Queued])
def list_candidates(workspace: Caller, window: Window, status: Status | None = None) -> Any:
    return window.of(workspace.collect_rows("classify", status=status, **vars(window)))


@router.post("/candidates", response_model=Added)
def add_candidates(workspace: Caller, body: Addition) -> Any:
    """Put links straight on the reading list."""
    return workspace.add(body.offered, phase="classify", source=body.source)


@router.delete("/candidates", response_model=Removed)
def remove_candidates(workspace: Caller, url: Urls) -> Any:
    return {"removed": workspace.remove(url, phase="classify")}


@router.post("/start", status_code=202, response_model=Started)
def collect(workspace: Caller, body: Collect | None = None) -> Any:
    return started(workspace.collect(**(body or Collect()).given(), background=True))


@router.post("/classify", status_code=202, response_model=Started)
def classify(workspace: Caller, body: Classify | None = None) -> Any:
    given = (body or Classify()).given()
    if (text := given.get("taxonomy")) is not None:
        given["taxonomy"] = io.StringIO(text) if text.strip() else "none"
    return started(workspace.classify(**given, background=True))


@router.get("/links", response_model=Page[Link])
def list_links(workspace: Caller, window: Window, relevancy: Relevancy = None) -> Any:
    """The reading list, best first."""
    return window.of(workspace.links(relevancy=relevancy, **vars(window)))


@router.get("/links/export", **A_FILE)
def export_links(workspace: Caller, format: TableFormat = "md", relevancy: Relevancy = None) -> Any:
    return download("reading-list", format, partial(workspace.export_links, relevancy=relevancy))


@router.get("/status", response_model=Standing)
def collect_status(workspace: Caller) -> Any:
    return workspace.collect_status()
