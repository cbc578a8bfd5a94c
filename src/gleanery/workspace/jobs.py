"""The verbs that all kinds of job share."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, UsageError, WorkspaceError
from gleanery.core.settings import Settings
from gleanery.core.slices import Slice, checked_window
from gleanery.jobs import log, records
from gleanery.jobs.leases import Lease, refuse_if_running
from gleanery.jobs.listing import list_jobs
from gleanery.jobs.outcomes import Headway, Interrupted, OnProgress
from gleanery.jobs.records import UNFINISHED, Job, JobTakenError
from gleanery.jobs.runner import Handler, run_job
from gleanery.workspace.base import Base, Json

_POLL_SECONDS = 0.25


class _CannotQueueError(UsageError):
    pass


class JobKind(NamedTuple):
    handler: Callable[[Lease, Settings, OnProgress], Handler]
    outcome: Callable[[Job], Any]
    """How the job stands, with no work done."""
    deliver: Callable[[Job], Any] | None = None
    """The outcome, once the job's file has been written."""
    again: Callable[[sa.Connection, Job], str] = records.add_copy
    """Makes a job that has ended ready for another try, and gives the id of that."""
    local_file: Callable[[Job], str | None] = lambda job: None
    """A file that the job reads or writes."""
    awaited: Callable[[sa.Connection, Job], Any | None] | None = None
    """What `deliver` gave to whoever ran the job, or None while that is still to come."""


class Jobs(Base):
    def resume(
        self,
        job_id: str | None = None,
        *,
        background: bool = False,
        on_progress: OnProgress | None = None,
    ) -> list[Any]:
        """Go on with one interrupted job, or with all that no live process is running.

        Each gives what the verb that started it would have: a `Run`, a `Crawl` and so on.
        """
        if job_id is not None:
            return [self._launch(job_id, background, on_progress)]
        outcomes = []
        for unfinished in records.unfinished_jobs(self._database, self._user):
            try:
                outcomes.append(self._launch(unfinished, background, on_progress))
            except JobTakenError:
                continue
            except WorkspaceError:
                raise
            except GleaneryError as error:  # the others go on
                job = self._job(unfinished)
                outcomes.append(replace(self._kind_of(job).outcome(job), warnings=[str(error)]))
        return outcomes

    def jobs(
        self, *, status: str | None = None, limit: int | None = None, offset: int = 0
    ) -> Slice[Json]:
        """Jobs with their progress, the newest first."""
        most, start = checked_window(limit, offset)
        with self._database.read() as connection:
            return list_jobs(connection, self._user, status=status, limit=most, offset=start)

    def job(self, job_id: str) -> Json:
        self._job(job_id)
        with self._database.read() as connection:
            return list_jobs(connection, self._user, job_id=job_id)[0]

    def job_log(self, job_id: str) -> list[Json]:
        self._job(job_id)
        with self._database.read() as connection:
            return log.lines_of(connection, job_id)

    def wait(self, job_id: str, *, timeout: float | None = None) -> Any:
        """The job's outcome once it has ended, or as it stands after `timeout` seconds.

        It waits for the job's output file too, and raises if that could not be written.
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        while (outcome := self._awaited(job := self._job(job_id))) is None:
            if deadline is not None and time.monotonic() >= deadline:
                return self._kind_of(job).outcome(job)
            time.sleep(_POLL_SECONDS)
        return outcome

    def cancel(self, job_id: str) -> Json:
        """End a job, keeping what it has stored. One that is running ends within seconds."""
        if (job := self._job(job_id)).status not in UNFINISHED:
            raise JobTakenError(f"Job {job_id} has already ended ({job.status}).")
        records.request_cancel(self._database, job_id)
        with suppress(JobTakenError):  # its runner will see the request
            self._run_to_end(job, None)
        return self.job(job_id)

    def retry(
        self, job_id: str, *, background: bool | None = None, on_progress: OnProgress | None = None
    ) -> Any:
        """Try a job that has ended again. By default it runs where it ran before."""
        if (job := self._job(job_id)).status in UNFINISHED:
            verb = "jobs wait` follows" if job.background else "resume` goes on with"
            raise UsageError(f"Job {job_id} has not ended. `gleanery {verb} it.")
        with self._database.write() as connection:
            again = self._kind_of(job).again(connection, job)
            log.note(connection, job_id, f"Tried again as {again}.")
        return self._start(again, job.background if background is None else background, on_progress)

    def _job_kinds(self) -> dict[str, JobKind]:
        """A class of verbs adds its own to those of `super()`."""
        return {}

    def _kind_of(self, job: Job) -> JobKind:
        if (kind := self._job_kinds().get(job.kind)) is None:
            raise GleaneryError(f"Job {job.id} is of the kind {job.kind!r}, which is not resumed.")
        return kind

    def _job(self, job_id: str) -> Job:
        return records.get_job(self._database, self._user, job_id)

    def _start(self, job_id: str, background: bool, on_progress: OnProgress | None) -> Any:
        """As `_launch`, for a new job, which is not left behind if it was wrongly asked for."""
        try:
            return self._launch(job_id, background, on_progress)
        except _CannotQueueError:
            records.delete_job(self._database, job_id)
            raise
        except UsageError:
            if self._job(job_id).status in UNFINISHED:
                self.cancel(job_id)
            raise

    def _launch(self, job_id: str, background: bool, on_progress: OnProgress | None) -> Any:
        """Queue the job, or run it here. Raises `Interrupted` if Ctrl-C parks it."""
        job = self._job(job_id)
        if background:
            return self._queue(job)
        try:
            has_ended = self._run_to_end(job, on_progress)
        except (JobTakenError, WorkspaceError):
            raise
        except GleaneryError as error:
            for problem in self._run_sequels(job):
                error.add_note(problem)
            raise
        outcome = self._delivered(job)
        if not has_ended:
            raise Interrupted(outcome)
        return replace(outcome, warnings=[*outcome.warnings, *self._run_sequels(job)])

    def _queue(self, job: Job) -> Any:
        kind = self._kind_of(job)
        if not self._is_local and kind.local_file(job):
            raise _CannotQueueError(
                "That reads or writes a file, which only the command line may do."
            )
        if not self._database.is_sqlite and (path := kind.local_file(job)):
            raise _CannotQueueError(
                f"A worker on PostgreSQL may be on another machine, and cannot use {path}. "
                "Run this without --background, or export the dataset afterwards."
            )
        with self._database.write() as connection:
            refuse_if_running(connection, records.locked_if_unfinished(connection, job.id))
            records.hand_to_workers(connection, job.id, "Queued.")
        return kind.outcome(self._job(job.id))

    def _run_to_end(
        self,
        job: Job,
        on_progress: OnProgress | None,
        stop: threading.Event | None = None,
        afterwards: Callable[[], object] | None = None,
    ) -> bool:
        """False if it was parked. A worker passes `stop` and `afterwards`."""

        def handler(lease: Lease) -> Handler:
            def report(headway: Headway) -> None:
                lease.tell(headway)
                if on_progress:
                    on_progress(headway)

            return self._kind_of(job).handler(lease, self._settings, report)

        return run_job(self._database, job.id, {job.kind: handler}, stop, afterwards)

    def _delivered(self, job: Job) -> Any:
        kind = self._kind_of(job)
        return (kind.deliver or kind.outcome)(self._job(job.id))

    def _awaited(self, job: Job) -> Any | None:
        if job.status in UNFINISHED:
            return None
        if (kind := self._kind_of(job)).awaited is None:
            return kind.outcome(job)
        with self._database.read() as connection:
            return kind.awaited(connection, job)

    def _run_sequels(self, job: Job) -> list[str]:
        """Run what the job's end has queued, as there may be no worker. Returns what failed."""
        problems = []
        if self._job(job.id).status not in UNFINISHED:
            for sequel in records.unfinished_jobs(self._database, self._user, parent_id=job.id):
                try:
                    self._run_to_end(self._job(sequel), None)
                except JobTakenError:
                    continue
                except GleaneryError as error:
                    problems.append(f"{error} `gleanery jobs retry {sequel}` tries again.")
        return problems
