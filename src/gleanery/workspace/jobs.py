"""The verbs that all kinds of job share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from gleanery.core.errors import GleaneryError, WorkspaceError
from gleanery.jobs.leases import JobTakenError, Lease
from gleanery.jobs.outcomes import Interrupted, OnProgress, Outcome
from gleanery.jobs.records import Job, get_job, unfinished_jobs
from gleanery.jobs.runner import Handler, run_job
from gleanery.workspace.base import Base

T = TypeVar("T", bound=Outcome)


class JobKind(NamedTuple):
    run: Callable[[Job, OnProgress | None], Outcome]
    """Takes the job to its end, as a rule through `Jobs._see_through`."""
    outcome: Callable[[Job], Any]
    """How the job stands, with no work done."""


class Jobs(Base):
    def resume(
        self, job_id: str | None = None, *, on_progress: OnProgress | None = None
    ) -> list[Any]:
        """Go on with one interrupted job, or with all that no live process is running.

        Each gives what the verb that started it would have: a `Run`, a `Crawl` and so on.
        """
        if job_id is not None:
            job = self._job(job_id)
            return [self._kind_of(job).run(job, on_progress)]
        outcomes = []
        for job in map(self._job, unfinished_jobs(self._database, self._user)):
            kind = self._kind_of(job)
            try:
                outcomes.append(kind.run(job, on_progress))
            except JobTakenError:
                continue
            except WorkspaceError:
                raise
            except GleaneryError as error:  # the others go on
                outcomes.append(replace(kind.outcome(self._job(job.id)), warnings=[str(error)]))
        return outcomes

    def _job_kinds(self) -> dict[str, JobKind]:
        """A class of verbs adds its own to those of `super()`."""
        return {}

    def _kind_of(self, job: Job) -> JobKind:
        if (kind := self._job_kinds().get(job.kind)) is None:
            raise GleaneryError(f"Job {job.id} is of the kind {job.kind!r}, which is not resumed.")
        return kind

    def _job(self, job_id: str) -> Job:
        return get_job(self._database, self._user, job_id)

    def _see_through(
        self, job: Job, handler: Callable[[Lease], Handler], outcome: Callable[[Job], T]
    ) -> T:
        """Run the job in this process. Raises `Interrupted` if Ctrl-C parks it."""
        ended = run_job(self._database, job.id, {job.kind: handler})
        result = outcome(self._job(job.id))
        if not ended:
            raise Interrupted(result)
        return result
