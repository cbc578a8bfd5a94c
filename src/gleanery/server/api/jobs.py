"""Jobs, what models have cost, and how the server stands."""

from typing import Any, Literal

from fastapi import APIRouter

from gleanery.core.version import VERSION
from gleanery.server.api.asking import Caller, Window, started
from gleanery.server.api.shapes import JobStatus, Page, Shape, Started, Values

router = APIRouter(tags=["Jobs"])


class Job(Shape):
    """A job that has `completed` is not always `complete`."""

    id: str
    kind: str
    user_id: str
    status: JobStatus
    complete: bool | None
    stop_reason: str | None
    warnings: list[str]
    progress: Values | None
    created_at: str
    finished_at: str | None


class JobWithResult(Job):
    result: Values


class LogLine(Shape):
    at: str
    message: str


class Usage(Shape):
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


class Health(Shape):
    status: Literal["ok"]
    version: str
    workers: int


class User(Shape):
    user_id: str


@router.get("/jobs", response_model=Page[Job])
def list_jobs(workspace: Caller, window: Window, status: JobStatus | None = None) -> Any:
    """Yours, and those of curation and collecting, the newest first."""
    return window.of(workspace.jobs(status=status, **vars(window)))


@router.get("/jobs/{job_id}", response_model=JobWithResult)
def get_job(workspace: Caller, job_id: str) -> Any:
    return workspace.job_with_result(job_id)


@router.get("/jobs/{job_id}/log", response_model=Page[LogLine])
def get_job_log(workspace: Caller, job_id: str, window: Window) -> Any:
    return window.of(workspace.job_log(job_id))


@router.post("/jobs/{job_id}/cancel", response_model=Job)
def cancel_job(workspace: Caller, job_id: str) -> Any:
    """What the job has stored is kept. One that is running ends within seconds."""
    return workspace.cancel(job_id)


@router.post("/jobs/{job_id}/retry", status_code=202, response_model=Started)
def retry_job(workspace: Caller, job_id: str) -> Any:
    return started(workspace.retry(job_id, background=True))


@router.get("/usage", response_model=Usage)
def get_usage(workspace: Caller, job_id: str | None = None) -> Any:
    """The calls, tokens and US dollars that models have used for you, or for one job."""
    return workspace.usage(job_id)


@router.get("/me", response_model=User, tags=["Server"])
def get_user(workspace: Caller) -> Any:
    return {"user_id": workspace.user}


@router.get("/health", response_model=Health, tags=["Server"], openapi_extra={"security": []})
def get_health(workspace: Caller) -> Any:
    """It needs no token, and is 503 if the database does not answer."""
    return {"status": "ok", "version": VERSION, "workers": len(workspace.workers())}
