"""Jobs, their progress and their logs."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.server.web.answers import done, page
from gleanery.server.web.asking import Asked, Caller, Sent
from gleanery.workspace.web_queries import WebWorkspace

router = APIRouter()


@router.get("/jobs")
def index(request: Request, desk: Caller, asked: Asked) -> Response:
    listed = desk.jobs(status=asked.text("status"), **asked.window)
    return page(request, "jobs.html", listed=listed, workers=desk.workers())


@router.get("/jobs/{job_id}")
def job(request: Request, desk: Caller, job_id: str) -> Response:
    return _job_page(request, desk, desk.job_with_result(job_id))


@router.get("/jobs/{job_id}/dataset")
def dataset_of(request: Request, desk: Caller, job_id: str) -> Response:
    """The job's own page, until it has a dataset."""
    found = desk.job_with_result(job_id)  # once, or it could end unseen between two readings
    if dataset_id := found["result"].get("dataset_id"):
        return RedirectResponse(f"/datasets/{dataset_id}", 303)
    return _job_page(request, desk, found)


@router.post("/jobs/{job_id}/cancel")
def cancel(request: Request, desk: Caller, job_id: str, sent: Sent) -> Response:
    desk.cancel(job_id)
    return done(request, sent.place("back"), "Cancelled. What was stored is kept.")


@router.post("/jobs/{job_id}/retry")
def retry(request: Request, desk: Caller, job_id: str) -> Response:
    """One that was interrupted goes on, and one that has ended starts again."""
    found = desk.job(job_id)
    if found["finished_at"]:
        job_id = desk.retry(job_id, background=True).job_id
    else:
        desk.resume(job_id, background=True)
    places = {"crawl": f"/crawl/{job_id}", "scrape": f"/jobs/{job_id}/dataset"}
    return done(request, places.get(found["kind"], f"/jobs/{job_id}"))


def _job_page(request: Request, desk: WebWorkspace, job: dict[str, Any]) -> Response:
    return page(request, "job.html", job=job, log=desk.job_log(job["id"]), workers=desk.workers())
