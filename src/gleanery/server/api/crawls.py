"""Crawls and their pages."""

from functools import partial

from fastapi import APIRouter
from fastapi.responses import FileResponse

from gleanery.core.options import with_option_fields
from gleanery.core.schemas import Schema
from gleanery.crawl.options import CrawlOptions, ExtractOptions
from gleanery.crawl.schemas import CrawledUrlInfo, CrawlInfo, StoredPageInfo, UrlStatus
from gleanery.curate.schemas import EntityInfo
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

router = APIRouter(tags=["Crawls"])


@with_option_fields(CrawlOptions)
class CrawlBody(Body):
    """The flags of `gleanery crawl`."""

    seed_url: str


@with_option_fields(ExtractOptions)
class ExtractBody(Body):
    """The flags of `gleanery extract`."""


class DeletedCrawl(Schema):
    pages: int


@router.post("/crawl/start", status_code=202)
def start_crawl(workspace: Caller, body: CrawlBody) -> JobStarted:
    """Once its job has completed, its entities are waiting for review.

    A crawl with credentials is yours alone, and its entities go to review only with `share`.
    """
    options = body.arguments("seed_url")
    options["search_term"] = options.get("search_term") or None
    return job_started(workspace.crawl(body.seed_url, **options, background=True))


@router.get("/crawl/jobs")
def list_crawls(workspace: Caller, window: Window) -> Paged[CrawlInfo]:
    """Crawls and imports, the newest first."""
    return window.reply(workspace.crawls(**vars(window)))


@router.get("/crawl/jobs/{jobId}")
def get_crawl(workspace: Caller, jobId: str) -> CrawlInfo:
    return workspace.crawls(jobId)[0]


@router.delete("/crawl/jobs/{jobId}")
def delete_crawl(workspace: Caller, jobId: str) -> DeletedCrawl:
    """Delete a crawl and the pages that no other has. Its entities and decisions stay."""
    return {"pages": workspace.delete_crawl(jobId)}


@router.get("/crawl/jobs/{jobId}/pages")
def list_crawled_pages(
    workspace: Caller, jobId: str, window: Window, status: UrlStatus | None = None
) -> Paged[CrawledUrlInfo]:
    """Every address that the crawl met."""
    return window.reply(workspace.crawl_pages(jobId, status=status, **vars(window)))


@router.get("/crawl/jobs/{jobId}/export", **FILE_ROUTE)
def export_crawl(workspace: Caller, jobId: str, format: TableFormat = "jsonl") -> FileResponse:
    """Its pages as clean Markdown, each with its url, title, authors and date."""
    (found,) = workspace.crawls(jobId)
    name = f"crawl-{found['id']}" + ("" if found["complete"] else "-incomplete")
    return download(name, format, partial(workspace.export_crawl, found["id"]))


@router.post("/crawl/jobs/{jobId}/extract", status_code=202)
def extract(workspace: Caller, jobId: str, body: ExtractBody | None = None) -> JobStarted:
    options = (body or ExtractBody()).arguments()
    return job_started(workspace.extract(jobId, **options, background=True))


@router.get("/pages/{encodedUrl:path}/entities")
def list_entities_of_page(workspace: Caller, encodedUrl: str, window: Window) -> Paged[EntityInfo]:
    found = workspace.entities(page=encodedUrl, **vars(window))
    if not found.total:  # the address may be another spelling, or be unknown
        found = workspace.entities(page=workspace.page(encodedUrl)["url"], **vars(window))
    return window.reply(found)


@router.get("/pages")
def get_page(workspace: Caller, url: str) -> StoredPageInfo:
    """A stored page, as Markdown and as HTML."""
    return workspace.page(url)
