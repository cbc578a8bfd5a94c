"""Jobs, their progress and their logs."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from gleanery.server.guard import Caller
from gleanery.server.web.inputs import Form, Query
from gleanery.server.web.responses import go_to, render

router = APIRouter()


@router.get("/jobs")
def list_jobs(request: Request, workspace: Caller, query: Query) -> Response:
    listed = workspace.jobs(status=query.text("status"), **query.paging)
    return render(request, "jobs.html", listed=listed, workers=workspace.workers())


@router.get("/jobs/{job_id}")
def show_job(request: Request, workspace: Caller, job_id: str) -> Response:
    return _render_job(request, workspace, workspace.job_with_result(job_id))


@router.get("/jobs/{job_id}/dataset")
def show_dataset(request: Request, workspace: Caller, job_id: str) -> Response:
    """Go to the job's dataset, or show the job while it has none yet."""
    found = workspace.job_with_result(job_id)  # read once, or it could end between two reads
    if dataset_id := found["result"].get("dataset_id"):
        return RedirectResponse(f"/datasets/{dataset_id}", 303)
    return _render_job(request, workspace, found)


@router.post("/jobs/{job_id}/cancel")
def cancel(request: Request, workspace: Caller, job_id: str, form: Form) -> Response:
    workspace.cancel(job_id)
    return go_to(request, form.local_path("back"), "Cancelled. What was stored is kept.")


@router.post("/jobs/{job_id}/retry")
def retry(request: Request, workspace: Caller, job_id: str) -> Response:
    """Resume an interrupted job, or retry one that has ended."""
    found = workspace.job(job_id)
    if found["finished_at"]:
        job_id = workspace.retry(job_id, background=True).job_id
    else:
        workspace.resume(job_id, background=True)
    paths = {"crawl": f"/crawl/{job_id}", "scrape": f"/jobs/{job_id}/dataset"}
    return go_to(request, paths.get(found["kind"], f"/jobs/{job_id}"))


def _render_job(request: Request, workspace: Caller, job: Mapping[str, Any]) -> Response:
    log = workspace.job_log(job["id"])
    return render(request, "job.html", job=job, log=log, workers=workspace.workers())
