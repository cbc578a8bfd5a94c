"""Crawls and their pages."""

from typing import Any, Literal

from fastapi import APIRouter

from gleanery.fetch.execution import Engine
from gleanery.server.api.asking import Body, Caller, Count, Credentials, Window, started
from gleanery.server.api.shapes import Page, Shape, Started
from gleanery.server.api.shapes.curation import CrawledPage, CrawlJob, Entity, StoredPage

router = APIRouter(tags=["Crawls"])


class Crawl(Credentials):
    """The flags of `gleanery crawl`."""

    seed_url: str
    max_pages: Count | None = None
    search_term: str | None = None
    include_subdomains: bool = False
    include: list[str] | None = None
    exclude: list[str] | None = None
    sitemaps: bool = True
    refresh: bool = False
    extract: bool = True
    share: bool = False
    entity_types: list[str] | None = None
    engine: Engine | None = None
    ignore_robots: bool = False


class Extract(Body):
    entity_types: list[str] | None = None
    again: bool = False
    share: bool = False


class DeletedCrawl(Shape):
    pages: int


@router.post("/crawl/start", status_code=202, response_model=Started)
def start_crawl(workspace: Caller, body: Crawl) -> Any:
    """Once its job has completed, its entities are waiting for review.

    A crawl with credentials is yours alone, and its entities go to review only with `share`.
    """
    options = body.given("seed_url", "entity_types")
    options["search_term"] = body.search_term or None
    return started(
        workspace.crawl(body.seed_url, type=body.entity_types, **options, background=True)
    )


@router.get("/crawl/jobs", response_model=Page[CrawlJob])
def list_crawls(workspace: Caller, window: Window) -> Any:
    """Crawls and imports, the newest first."""
    return window.of(workspace.crawls(**vars(window)))


@router.get("/crawl/jobs/{jobId}", response_model=CrawlJob)
def get_crawl(workspace: Caller, jobId: str) -> Any:
    return workspace.crawls(jobId)[0]


@router.delete("/crawl/jobs/{jobId}", response_model=DeletedCrawl)
def delete_crawl(workspace: Caller, jobId: str) -> Any:
    """Delete a crawl and the pages that no other has. Its entities and decisions stay."""
    return {"pages": workspace.delete_crawl(jobId)}


@router.get("/crawl/jobs/{jobId}/pages", response_model=Page[CrawledPage])
def list_crawled_pages(
    workspace: Caller,
    jobId: str,
    window: Window,
    status: Literal["fetched", "failed", "skipped", "pending"] | None = None,
) -> Any:
    """Every address that the crawl met."""
    return window.of(workspace.crawl_pages(jobId, status=status, **vars(window)))


@router.post("/crawl/jobs/{jobId}/extract", status_code=202, response_model=Started)
def extract(workspace: Caller, jobId: str, body: Extract | None = None) -> Any:
    asked = body or Extract()
    return started(
        workspace.extract(
            jobId, type=asked.entity_types, again=asked.again, share=asked.share, background=True
        )
    )


@router.get("/pages/{encodedUrl:path}/entities", response_model=Page[Entity])
def list_entities_of_page(workspace: Caller, encodedUrl: str, window: Window) -> Any:
    found = workspace.entities(page=encodedUrl, **vars(window))
    if not found.total:  # the address may be another spelling, or be unknown
        found = workspace.entities(page=workspace.page(encodedUrl)["url"], **vars(window))
    return window.of(found)


@router.get("/pages", response_model=StoredPage)
def get_page(workspace: Caller, url: str) -> Any:
    """A stored page, as Markdown and as HTML."""
    return workspace.page(url)
