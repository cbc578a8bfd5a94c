"""Starting a crawl, watching it, sharing it and deleting it."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from gleanery.core.text import counted
from gleanery.crawl.options import DEFAULT_MAX_PAGES
from gleanery.server.web.answers import done, page
from gleanery.server.web.asking import Asked, Caller, Sent

router = APIRouter()


@router.get("/crawl")
def index(request: Request, desk: Caller, asked: Asked) -> Response:
    return page(request, "crawls.html", listed=desk.crawls(**asked.window))


@router.post("/crawl")
def start(request: Request, desk: Caller, sent: Sent) -> Response:
    crawl = desk.crawl(
        sent.needed("seed_url", "Give the address at which to start."),
        max_pages=sent.whole("max_pages", 1) or DEFAULT_MAX_PAGES,
        search_term=sent.text("search_term"),
        include_subdomains=sent.has("include_subdomains"),
        refresh=sent.has("refresh"),
        background=True,
    )
    return done(request, f"/crawl/{crawl.job_id}")


@router.get("/crawl/{job_id}")
def crawl(request: Request, desk: Caller, job_id: str, asked: Asked) -> Response:
    job = desk.job(job_id)  # first, or its last pages could be missed
    listed = desk.crawl_pages(job_id, status=asked.text("status"), **asked.window)
    return page(request, "crawl.html", job=job, crawl=desk.crawls(job_id)[0], listed=listed)


@router.post("/crawl/{job_id}/share")
def share(request: Request, desk: Caller, job_id: str) -> Response:
    return done(request, f"/jobs/{desk.extract(job_id, share=True, background=True).job_id}")


@router.post("/crawl/{job_id}/delete")
def delete(request: Request, desk: Caller, job_id: str) -> Response:
    pages = counted(desk.delete_crawl(job_id), "page")
    return done(request, "/crawl", f"Deleted the crawl and {pages}. Its entities are kept.")
