"""Starts, queues, resumes, retries and cancels one user's jobs, whatever their kind."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, UsageError, WorkspaceError
from gleanery.core.notices import Notice
from gleanery.core.records import ResultPage, check_window, iso
from gleanery.core.settings import Settings
from gleanery.jobs import passwords, store
from gleanery.jobs.ai_models import UsageInfo, model_usage
from gleanery.jobs.kinds import Handler, JobKind, JobKinds
from gleanery.jobs.leases import Lease
from gleanery.jobs.outcomes import BaseOutcome, Interrupted, OnProgress, Progress
from gleanery.jobs.runner import run_job
from gleanery.jobs.store import UNFINISHED, Job, JobInfo, JobLogLine, JobTakenError, JobWithResult
from gleanery.store.database import Database
from gleanery.store.schema import job_log, jobs

_WAIT_POLL_SECONDS = 0.25


class _CannotQueueError(UsageError):
    """The job uses a file that a worker may not."""


@dataclass(frozen=True)
class Launcher:
    """Most methods return the outcome of the job's kind: a `Run`, a `Crawl` and so on."""

    database: Database
    settings: Settings
    user_id: str
    kinds: JobKinds
    is_local: bool = True
    """False if the request came through a server, whose files the user may not touch."""

    def submit(
        self,
        kind: str,
        arguments: dict[str, Any],
        background: bool,
        on_progress: OnProgress | None = None,
        password: str | None = None,
    ) -> Any:
        """Create a job and start it. Unlike the arguments, `password` is not stored."""
        job_id = store.create_job(self.database, self.user_id, kind, arguments)
        self._give_password(job_id, password)
        return self.start(job_id, background, on_progress)

    def queue_once(self, kind: str, arguments: dict[str, Any], log_message: str) -> str:
        """Queue a background job unless the same one is under way, and return its id."""
        alike = self._select_unfinished().where(jobs.c.kind == kind, jobs.c.background)
        with self.database.write() as connection:
            for row in connection.execute(alike).all():
                if row.arguments == arguments:
                    return str(row.id)
            job_id = store.add_job(connection, self.user_id, kind, arguments)
            store.hand_to_workers(connection, job_id, log_message)
        return job_id

    def start(self, job_id: str, background: bool, on_progress: OnProgress | None = None) -> Any:
        """Launch a new job. One that was wrongly asked for is not left to be resumed."""
        try:
            return self.launch(job_id, background, on_progress)
        except _CannotQueueError:
            passwords.drop(job_id)
            with self.database.write() as connection:
                connection.execute(jobs.delete().where(jobs.c.id == job_id))
            raise
        except UsageError:
            if self.get(job_id).status in UNFINISHED:
                self.cancel(job_id)
            raise

    def launch(self, job_id: str, background: bool, on_progress: OnProgress | None = None) -> Any:
        """Queue the job, or run it here. Raises `Interrupted` if Ctrl-C parks it."""
        job = self.get(job_id)
        if background:
            return self._queue(job)
        try:
            has_ended = self.run_here(job, on_progress)
        except (JobTakenError, WorkspaceError):
            raise
        except GleaneryError as error:
            for problem in self._run_follow_ups(job):
                error.add_note(problem)
            raise
        outcome = self._deliver(job)
        if not has_ended:
            raise Interrupted(outcome)
        return replace(outcome, warnings=[*outcome.warnings, *self._run_follow_ups(job)])

    def resume(
        self,
        job_id: str | None,
        background: bool,
        on_progress: OnProgress | None = None,
        password: str | None = None,
    ) -> list[Any]:
        """Go on with one interrupted job, or with all that no live process is running."""
        if job_id is not None:
            if self.get(job_id).status in UNFINISHED:
                self._give_password(job_id, password)
            return [self.launch(job_id, background, on_progress)]
        if password is not None:
            raise UsageError("A password is for one job. Name it.")
        outcomes = []
        for unfinished in self._list_unfinished():
            try:
                outcomes.append(self.launch(unfinished, background, on_progress))
            except JobTakenError:
                continue
            except WorkspaceError:
                raise
            except GleaneryError as error:  # the others go on
                job = self.get(unfinished)
                outcomes.append(replace(self._kind(job).outcome(job), warnings=[error.notice]))
        return outcomes

    def retry(
        self,
        job_id: str,
        background: bool | None,
        on_progress: OnProgress | None = None,
        password: str | None = None,
    ) -> Any:
        """Try a job that has ended again. If `background` is None, it runs where it ran before."""
        job = self.get(job_id)
        if job.status in UNFINISHED:
            code = "job_running" if job.background else "job_interrupted"
            raise UsageError(Notice(f"Job {job_id} has not ended.", code))
        with self.database.write() as connection:
            retry_id = self._kind(job).again(connection, job)
            store.write_log(connection, job_id, f"Tried again as {retry_id}.")
        self._give_password(retry_id, password)
        if background is None:
            background = job.background
        return self.start(retry_id, background, on_progress)

    def cancel(self, job_id: str) -> JobInfo:
        """End a job, keeping what it has stored. One that is running ends within seconds."""
        job = self.get(job_id)
        if job.status not in UNFINISHED:
            raise JobTakenError(f"Job {job_id} has already ended ({job.status}).")
        with self.database.write() as connection:
            store.request_cancel(connection, job_id)
        with suppress(JobTakenError):  # its runner will see the request
            self.run_here(job)
        return self.describe(job_id)

    def wait(self, job_id: str, timeout: float | None = None) -> Any:
        """The job's outcome once it has ended, or as it stands after `timeout` seconds.

        It waits for the job's output file too, and raises if that could not be written.
        """
        started = time.monotonic()
        while True:
            job = self.get(job_id)
            if (outcome := self._final_outcome(job)) is not None:
                return outcome
            if timeout is not None and time.monotonic() - started >= timeout:
                return self._kind(job).outcome(job)
            time.sleep(_WAIT_POLL_SECONDS)

    def get(self, job_id: str) -> Job:
        """Raises `NotFoundError` unless the user may see the job."""
        return store.get_job(self.database, self.user_id, job_id, self._shared_kinds)

    def list_jobs(self, status: str | None, limit: int | None, offset: int) -> ResultPage[JobInfo]:
        is_visible = store.is_visible_to(self.user_id, self._shared_kinds)
        with self.database.read() as connection:
            return store.list_jobs(connection, is_visible, status, *check_window(limit, offset))

    def describe(self, job_id: str) -> JobInfo:
        self.get(job_id)
        with self.database.read() as connection:
            return store.list_jobs(connection, jobs.c.id == job_id)[0]

    def describe_with_result(self, job_id: str) -> JobWithResult:
        """As `describe`, with the other fields of the job's outcome under `result`."""
        info, job = self.describe(job_id), self.get(job_id)
        outcome = asdict(self._kind(job).outcome(job)) if self._can_run(job) else {}
        result = {name: value for name, value in outcome.items() if name not in info}
        return {**info, "result": result}

    def read_log(self, job_id: str) -> list[JobLogLine]:
        self.get(job_id)
        query = job_log.select().where(job_log.c.job_id == job_id).order_by(job_log.c.id)
        with self.database.read() as connection:
            rows = connection.execute(query).all()
        return [JobLogLine(at=iso(row.at), message=row.message) for row in rows]

    def model_usage(self, job_id: str | None) -> UsageInfo:
        if job_id is not None:
            self.get(job_id)
        return model_usage(self.database, self.settings, self.user_id, job_id)

    def run_here(
        self,
        job: Job,
        on_progress: OnProgress | None = None,
        stop: threading.Event | None = None,
        afterwards: Callable[[], object] | None = None,
    ) -> bool:
        """Call `run_job` with the handler of the job's kind. False if the job was parked."""

        def make_handler(lease: Lease) -> Handler:
            def report(progress: Progress) -> None:
                lease.set_progress(progress)
                if on_progress:
                    on_progress(progress)

            make = self._kind(job).handler
            assert make is not None
            return make(lease, self.settings, report)

        try:
            return run_job(self.database, job.id, make_handler, stop, afterwards)
        finally:
            with suppress(WorkspaceError):  # which the job has met too, and reports
                passwords.drop_ended(self.database)

    def run_in_worker(self, job: Job, stop: threading.Event) -> str:
        """Run the job and write its output. Returns a few words for the worker's log."""
        ending = "handed back."

        def deliver() -> None:
            nonlocal ending
            try:
                outcome = self._deliver(job)
            except GleaneryError as error:
                ending = str(error)
                remarks = [ending]
            else:
                completeness = "complete" if outcome.complete else "incomplete"
                ending = f"{completeness} ({outcome.stop_reason})."
                already_logged = len(self.get(job.id).warnings)
                remarks = outcome.warnings[already_logged:]
            if remarks:
                with self.database.write() as connection:
                    store.write_log(connection, job.id, *remarks)

        self.run_here(job, stop=stop, afterwards=deliver)
        return ending

    @property
    def _shared_kinds(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind.is_shared]

    def _give_password(self, job_id: str, password: str | None) -> None:
        if password:
            passwords.hold(self.database, job_id, password)

    def _select_unfinished(self) -> sa.Select[Any]:
        return jobs.select().where(jobs.c.user_id == self.user_id, jobs.c.status.in_(UNFINISHED))

    def _list_unfinished(self, *conditions: sa.ColumnElement[bool]) -> list[str]:
        query = self._select_unfinished().with_only_columns(jobs.c.id).where(*conditions)
        with self.database.read() as connection:
            return list(connection.scalars(query.order_by(jobs.c.created_at)))

    def _can_run(self, job: Job) -> bool:
        return job.kind in self.kinds and self.kinds[job.kind].handler is not None

    def _kind(self, job: Job) -> JobKind:
        if not self._can_run(job):
            raise GleaneryError(f"Job {job.id} is of the kind {job.kind!r}, which is not resumed.")
        return self.kinds[job.kind]

    def _queue(self, job: Job) -> BaseOutcome:
        kind = self._kind(job)
        path = kind.local_file(job)
        if path and not self.is_local:
            raise _CannotQueueError(
                "That reads or writes a file, which only the command line may do."
            )
        if path and not self.database.is_sqlite:
            message = f"A worker on PostgreSQL may be on another machine, and cannot use {path}."
            raise _CannotQueueError(Notice(message, "file_out_of_reach"))
        with self.database.write() as connection:
            store.refuse_if_running(connection, store.lock_unfinished(connection, job.id))
            store.hand_to_workers(connection, job.id, "Queued.")
        return kind.outcome(self.get(job.id))

    def _deliver(self, job: Job) -> BaseOutcome:
        kind = self._kind(job)
        return (kind.deliver or kind.outcome)(self.get(job.id))

    def _final_outcome(self, job: Job) -> BaseOutcome | None:
        """None until the job has ended and its output has been written."""
        if job.status in UNFINISHED:
            return None
        kind = self._kind(job)
        if kind.awaited is None:
            return kind.outcome(job)
        with self.database.read() as connection:
            return kind.awaited(connection, job)

    def _run_follow_ups(self, job: Job) -> list[str]:
        """Run the jobs that this one's end has queued, such as a webhook's call.

        A foreground command cannot count on a worker for them. Returns what went wrong.
        """
        if self.get(job.id).status in UNFINISHED:
            return []
        problems: list[str] = []
        for child_id in self._list_unfinished(jobs.c.parent_id == job.id):
            try:
                self.run_here(self.get(child_id))
            except JobTakenError:
                continue
            except GleaneryError as error:
                problems.append(Notice(str(error), "job_failed", job=child_id))
        return problems
