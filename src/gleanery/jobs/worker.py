"""The worker, which is the one way that a job runs in the background.

A job is queued by marking its row, in the transaction that creates it. The worker watches for such
rows and enqueues them in DBOS, which calls back to run each one when the worker has room for it.
DBOS is slow to import, so import this module late.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core import loop
from gleanery.core.errors import GleaneryError, NewerWorkspaceError, UsageError, WorkspaceError
from gleanery.core.limits import MAX_WORKER_DEATHS, check_count
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, origin
from gleanery.jobs import liveness
from gleanery.jobs.kinds import JobKinds
from gleanery.jobs.launcher import Launcher
from gleanery.jobs.leases import count_deaths
from gleanery.jobs.queue import QUEUE_ERRORS, Callbacks, JobQueue, first_line
from gleanery.jobs.runner import stopping_on_signal
from gleanery.jobs.store import UNFINISHED, Job, JobTakenError
from gleanery.store.database import Database, clock
from gleanery.store.schema import jobs

_ON_DEMAND_CONCURRENCY = 8
_MAX_CONCURRENCY = 64
_POLL_SECONDS = 0.5
_CLEAN_UP_SECONDS = 60.0

_log = logging.getLogger("gleanery")
_IS_FOR_WORKERS = jobs.c.background & jobs.c.status.in_(UNFINISHED)

KindsForUser = Callable[[str], JobKinds]


def run_worker(
    database: Database,
    settings: Settings,
    kinds_for_user: KindsForUser,
    start_due: Callable[[], object],
    *,
    concurrency: int,
    until_idle: bool = False,
    stop: threading.Event | None = None,
) -> None:
    """Run every user's jobs until Ctrl-C or `stop`. `start_due` queues the scheduled ones."""
    concurrency = check_count("concurrency", concurrency) or 1
    if concurrency > _MAX_CONCURRENCY:
        raise UsageError(f"A worker runs at most {_MAX_CONCURRENCY} jobs at once.")
    stop = stop or threading.Event()
    worker = _Worker(database, settings, kinds_for_user, stop, start_due=start_due)
    # DBOS refuses to start on a thread whose event loop is running, as a notebook's is.
    with stopping_on_signal(stop), ThreadPoolExecutor(1, "gleanery-worker") as thread:
        try:
            loop.result(thread.submit(worker.run, concurrency, until_idle))
        finally:
            stop.set()


class OnDemandWorker:
    """A worker for only the jobs that it is asked to run, and their children. It starts on need.

    It serves a process that cannot count on another worker, as MCP on standard input. It leaves
    other jobs and the schedules alone, since this process may lack the keys that they need.
    """

    def __init__(
        self, database: Database, settings: Settings, kinds_for_user: KindsForUser
    ) -> None:
        self._requested: set[str] = set()
        self._stop = threading.Event()
        self._worker = _Worker(database, settings, kinds_for_user, self._stop, only=self._requested)
        self._thread = ThreadPoolExecutor(1, "gleanery-worker")
        self._running: Future[None] | None = None
        self._lock = threading.Lock()

    def request(self, job_id: str) -> None:
        """Have a queued job run. Raises what ended the worker, if it has failed."""
        with self._lock:
            self._requested.add(job_id)
            if self._running is None:
                self._running = self._thread.submit(self._worker.run, _ON_DEMAND_CONCURRENCY)
            elif self._running.done():
                failed, self._running = self._running, None  # the next request starts it again
                failed.result()

    def close(self) -> None:
        """Jobs that are under way go back to the queue."""
        self._stop.set()
        self._thread.shutdown()


class _ActiveJob(NamedTuple):
    stop: threading.Event
    family: tuple[str, str]
    """The kind, and the id of the job that it helps or else its own."""
    deaths: int


class _Worker:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        kinds_for_user: KindsForUser,
        stop: threading.Event,
        *,
        start_due: Callable[[], object] = lambda: None,
        only: set[str] | None = None,
    ) -> None:
        self._database = database
        self._settings = settings
        self._kinds_for_user = kinds_for_user
        self._stop = stop
        self._start_due = start_due
        self._only = only
        self._id = liveness.new_worker_id(on_demand=only is not None)
        self._active: dict[str, _ActiveJob] = {}
        self._active_changed = threading.Condition()
        self._outage: str | None = None

    def run(self, concurrency: int, until_idle: bool = False) -> None:
        self._database.always_limit_idle = True
        self._register()
        try:
            self._start_due()
            callbacks = Callbacks(self._run_job, tick=lambda: self._try(self._start_due))
            on_demand = self._only is not None
            queue = JobQueue(self._database, self._id, concurrency, callbacks, on_demand=on_demand)
            with closing(queue):
                process = liveness.this_process()
                _log.info("Worker %s is ready, for %s jobs at once.", process, concurrency)
                try:
                    self._repeat_until_stopped(
                        (liveness.HEARTBEAT_SECONDS, self._register),
                        (_POLL_SECONDS, lambda: self._poll(queue, until_idle)),
                        (_CLEAN_UP_SECONDS, queue.delete_ended),
                    )
                finally:
                    self._stop_active_jobs()
        finally:
            self._try(self._unregister)

    def _repeat_until_stopped(self, *tasks: tuple[float, Callable[[], None]]) -> None:
        """Call each task at once, and then at its interval in seconds."""
        due_at = [0.0] * len(tasks)
        while not self._stop.is_set():
            for index, (interval, task) in enumerate(tasks):
                if time.monotonic() >= due_at[index]:
                    due_at[index] = time.monotonic() + interval
                    self._try(task)
            self._stop.wait(_POLL_SECONDS)

    def _poll(self, queue: JobQueue, until_idle: bool) -> None:
        arguments = (jobs.c.arguments[name].as_string().label(name) for name in ("url", "crawl_id"))
        query: sa.Select[Any] = sa.select(*jobs.c["id", "kind", "parent_id"], *arguments)
        with self._database.read() as connection:
            rows = connection.execute(query.where(_IS_FOR_WORKERS).order_by(jobs.c.id)).all()
            running = set(liveness.running_jobs(connection)) if rows else set()
        if self._outage:
            _log.info("The workspace answers again.")
            self._outage = None
        waiting = {
            row.id: _partition_key(row)
            for row in rows
            if row.id not in running and self._accepts(row) and not _must_wait(row, rows)
        }
        if waiting:
            queue.reconcile(waiting)
        elif until_idle and not rows and not self._active:
            self._stop.set()

    def _accepts(self, job: sa.Row[Any]) -> bool:
        return self._only is None or job.id in self._only or job.parent_id in self._only

    def _run_job(self, job_id: str) -> None:
        """DBOS calls this. Whatever goes wrong, the job's row says what is left to do."""
        stop = threading.Event()
        try:
            if job := self._admit(job_id, stop):
                try:
                    kinds = self._kinds_for_user(job.user_id)
                    launcher = Launcher(self._database, self._settings, job.user_id, kinds)
                    _log.info("%s %s: started.", job.kind, job_id)
                    _log.info("%s %s: %s", job.kind, job_id, launcher.run_in_worker(job, stop))
                finally:
                    with self._active_changed:
                        del self._active[job_id]
                        self._active_changed.notify_all()
        except JobTakenError as error:
            _log.info("%s", error)
        except GleaneryError as error:
            _log.warning("%s: %s", job_id, error)
        except Exception:  # noqa: BLE001  one job must not end the worker
            _log.exception("%s met a fault in Gleanery.", job_id)

    def _admit(self, job_id: str, stop: threading.Event) -> Job | None:
        """Count the job as active, if it may run here now. If not, a later poll enqueues it."""
        with self._database.read() as connection:
            query = jobs.select().where(jobs.c.id == job_id, _IS_FOR_WORKERS)
            row = connection.execute(query).first()
            if row is None or not self._accepts(row) or liveness.is_held(row, clock(connection)):
                return None
        new = _ActiveJob(stop, (row.kind, row.parent_id or row.id), count_deaths(row))
        with self._active_changed:
            if self._stop.is_set() or job_id in self._active:
                return None
            for other in self._active.values():
                helps_job_here = row.parent_id and new.family == other.family
                if helps_job_here or _must_run_apart(new.deaths, other.deaths):
                    return None
            self._active[job_id] = new
        return Job.from_row(row)

    def _stop_active_jobs(self) -> None:
        with self._active_changed:
            self._stop.set()
            for job in self._active.values():
                job.stop.set()
            self._active_changed.wait_for(lambda: not self._active)

    def _try(self, task: Callable[[], object]) -> None:
        """Call the task, and outlast a database outage: the task's turn will come again."""
        try:
            task()
        except NewerWorkspaceError:
            raise
        except (WorkspaceError, *QUEUE_ERRORS) as error:
            cause = first_line(error)
            if cause != self._outage:
                _log.warning("%s. The worker keeps trying.", cause.rstrip("."))
            self._outage = cause

    def _register(self) -> None:
        with self._database.write() as connection:
            liveness.register_worker(connection, self._id)

    def _unregister(self) -> None:
        with self._database.write() as connection:
            liveness.unregister_worker(connection, self._id)


def _must_wait(job: sa.Row[Any], unfinished: Sequence[sa.Row[Any]]) -> bool:
    """Whether the job works on the results of another that has not ended."""
    if job.kind == "classify" and not job.parent_id:
        return any(other.kind == "collect" and other.id < job.id for other in unfinished)
    return job.kind == "extract" and any(other.id == job.crawl_id for other in unfinished)


def _must_run_apart(deaths: int, other_deaths: int) -> bool:
    """A job's last try must not run beside another job that may be the one killing workers."""
    both_suspect = deaths > 0 and other_deaths > 0
    return both_suspect and MAX_WORKER_DEATHS - 1 in (deaths, other_deaths)


def _partition_key(job: sa.Row[Any]) -> str:
    """The site that the job fetches from, or else its kind."""
    return str(origin(job.url)) if job.url and is_web(job.url) else job.kind
