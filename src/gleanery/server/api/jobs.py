"""Jobs, what models have cost, and how the server stands."""

from typing import Literal

from fastapi import APIRouter

from gleanery.core.schemas import Schema
from gleanery.core.version import VERSION
from gleanery.jobs.ai_models import UsageInfo
from gleanery.jobs.store import JobInfo, JobLogLine, JobWithResult, Status
from gleanery.server.api.dependencies import Body, Window
from gleanery.server.api.responses import JobStarted, Paged, job_started
from gleanery.server.guard import Caller

router = APIRouter(tags=["Jobs"])


class RetryBody(Body):
    """A scrape that signs in needs its password again."""

    password: str | None = None


class Health(Schema):
    status: Literal["ok"]
    version: str
    workers: int


class UserInfo(Schema):
    user_id: str


@router.get("/jobs")
def list_jobs(workspace: Caller, window: Window, status: Status | None = None) -> Paged[JobInfo]:
    """Yours, and those of curation and collecting, the newest first."""
    return window.reply(workspace.jobs(status=status, **vars(window)))


@router.get("/jobs/{job_id}")
def get_job(workspace: Caller, job_id: str) -> JobWithResult:
    return workspace.job_with_result(job_id)


@router.get("/jobs/{job_id}/log")
def get_job_log(workspace: Caller, job_id: str, window: Window) -> Paged[JobLogLine]:
    return window.reply(workspace.job_log(job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(workspace: Caller, job_id: str) -> JobInfo:
    """What the job has stored is kept. One that is running ends within seconds."""
    return workspace.cancel(job_id)


@router.post("/jobs/{job_id}/retry", status_code=202)
def retry_job(workspace: Caller, job_id: str, body: RetryBody | None = None) -> JobStarted:
    return job_started(
        workspace.retry(job_id, **(body or RetryBody()).arguments(), background=True)
    )


@router.get("/usage")
def get_usage(workspace: Caller, job_id: str | None = None) -> UsageInfo:
    """The calls, tokens and US dollars that models have used for you, or for one job."""
    return workspace.usage(job_id)


@router.get("/me", tags=["Server"])
def get_user(workspace: Caller) -> UserInfo:
    return {"user_id": workspace.user}


@router.get("/health", tags=["Server"], openapi_extra={"security": []})
def get_health(workspace: Caller) -> Health:
    """It needs no token, and is 503 if the database does not answer."""
    return {"status": "ok", "version": VERSION, "workers": len(workspace.workers())}
