"""Starting a crawl, watching it, sharing it and deleting it."""

from fastapi import APIRouter, Request, Response

from gleanery.core.text import counted
from gleanery.crawl.options import DEFAULT_MAX_PAGES
from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import go_to, render

router = APIRouter()


@router.get("/crawl")
def list_crawls(request: Request, workspace: Caller, query: Query) -> Response:
    return render(request, "crawls.html", listed=workspace.crawls(**query.paging))


@router.post("/crawl")
def start(request: Request, workspace: Caller, form: Form) -> Response:
    crawl = workspace.crawl(
        form.required("seed_url", "Give the address at which to start."),
        max_pages=form.integer("max_pages", 1) or DEFAULT_MAX_PAGES,
        search_term=form.text("search_term"),
        include_subdomains=form.has("include_subdomains"),
        refresh=form.has("refresh"),
        background=True,
    )
    return go_to(request, f"/crawl/{crawl.job_id}")


@router.get("/crawl/{job_id}")
def show_crawl(request: Request, workspace: Caller, job_id: str, query: Query) -> Response:
    job = workspace.job(job_id)  # read first: once it has ended, the page stops refreshing
    listed = workspace.crawl_pages(job_id, status=query.text("status"), **query.paging)
    return render(request, "crawl.html", job=job, crawl=workspace.crawls(job_id)[0], listed=listed)


@router.post("/crawl/{job_id}/share")
def share(request: Request, workspace: Caller, job_id: str) -> Response:
    extraction = workspace.extract(job_id, share=True, background=True)
    return go_to(request, f"/jobs/{extraction.job_id}")


@router.post("/crawl/{job_id}/delete")
def delete(request: Request, workspace: Caller, job_id: str) -> Response:
    pages = counted(workspace.delete_crawl(job_id), "page")
    return go_to(request, "/crawl", f"Deleted the crawl and {pages}. Its entities are kept.")
