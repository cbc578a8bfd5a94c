"""The worker, which is the one way that a job runs in the background.

A job is queued by marking its row, in the transaction that creates it. The worker watches for such
rows and enqueues them in DBOS, which calls back to run each one when the worker has room for it.
DBOS holds only ids, so its state can be rebuilt. It is slow to import, so import this module late.
"""

import logging
import math
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, ScheduleInput, SetEnqueueOptions, WorkflowStatus
from dbos import error as dbos_errors

from gleanery.core import loop
from gleanery.core.errors import GleaneryError, NewerWorkspaceError, UsageError, WorkspaceError
from gleanery.core.limits import MAX_WORKER_DEATHS, check_count
from gleanery.core.records import LOCAL_USER
from gleanery.core.settings import Settings
from gleanery.core.urls import is_web, origin
from gleanery.jobs import liveness
from gleanery.jobs.kinds import JobKinds
from gleanery.jobs.launcher import Launcher
from gleanery.jobs.leases import count_deaths
from gleanery.jobs.runner import stopping_on_signal
from gleanery.jobs.store import UNFINISHED, Job, JobTakenError
from gleanery.store.database import Database, clock
from gleanery.store.schema import jobs

_ON_DEMAND_CONCURRENCY = 8
_MAX_CONCURRENCY = 64
_POLL_SECONDS = 0.5
_CLEAN_UP_SECONDS = 60.0

_log = logging.getLogger("gleanery")
_QUEUE_ERRORS = (dbos_errors.DBOSException, sa.exc.SQLAlchemyError, sqlite3.Error)
_IS_FOR_WORKERS = jobs.c.background & jobs.c.status.in_(UNFINISHED)

_APPLICATION_VERSION = "1"
_EVERY_FIVE_SECONDS = "*/5 * * * * *"
_FALLBACK_POLL_SECONDS = 60.0
"""DBOS has no need to poll the queue: `reconcile` wakes it whenever a job waits."""
_PARTITION_SHARE = 1 / 4
"""How much of a worker one site's jobs may fill, so that a slow site does not hold up others."""
_DELETE_BATCH = 5000
_OPEN = ["ENQUEUED", "PENDING"]
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class _ActiveJob(NamedTuple):
    stop: threading.Event
    family: tuple[str, str]
    """The kind, and the id of the job that it helps or else its own."""
    deaths: int


class Worker:
    """Runs every user's jobs. `start_due` queues the runs whose scheduled time has come."""

    is_on_demand = False

    def __init__(
        self,
        database: Database,
        settings: Settings,
        kinds_for_user: Callable[[str], JobKinds],
        start_due: Callable[[], object],
        stop: threading.Event | None = None,
    ) -> None:
        self.database = database
        self._settings = settings
        self._kinds_for_user = kinds_for_user
        self._start_due = start_due
        self._stop = stop or threading.Event()
        self.id = liveness.new_worker_id(on_demand=self.is_on_demand)
        self._must_wait = _must_wait(kinds_for_user(LOCAL_USER))
        # DBOS refuses to start on a thread whose event loop is running, as a notebook's is.
        self._thread = ThreadPoolExecutor(1, "gleanery-worker")
        self._active: dict[str, _ActiveJob] = {}
        self._active_changed = threading.Condition()
        self._outage: str | None = None

    def run(self, concurrency: int, *, until_idle: bool = False) -> None:
        """Work until Ctrl-C or `stop`."""
        concurrency = check_count("concurrency", concurrency) or 1
        if concurrency > _MAX_CONCURRENCY:
            raise UsageError(f"A worker runs at most {_MAX_CONCURRENCY} jobs at once.")
        with stopping_on_signal(self._stop), closing(self):
            loop.result(self._thread.submit(self._work, concurrency, until_idle))

    def run_job(self, job_id: str) -> None:
        """DBOS calls this. Whatever goes wrong, the job's row says what is left to do."""
        stop = threading.Event()
        try:
            if job := self._admit(job_id, stop):
                try:
                    kinds = self._kinds_for_user(job.user_id)
                    launcher = Launcher(self.database, self._settings, job.user_id, kinds)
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

    def on_tick(self) -> None:
        self._try(self._start_scheduled)

    def close(self) -> None:
        """Jobs that are under way go back to the queue."""
        self._stop.set()
        self._thread.shutdown()

    def _work(self, concurrency: int, until_idle: bool) -> None:
        self.database.always_limit_idle = True
        register = partial(liveness.register_worker, self.database, self.id)
        register()
        try:
            self._start_scheduled()
            with closing(_JobQueue(self, concurrency)) as queue:
                process = liveness.this_process()
                _log.info("Worker %s is ready, for %s jobs at once.", process, concurrency)
                try:
                    self._repeat_until_stopped(
                        (liveness.HEARTBEAT_SECONDS, register),
                        (_POLL_SECONDS, lambda: self._poll(queue, until_idle)),
                        (_CLEAN_UP_SECONDS, queue.delete_ended),
                    )
                finally:
                    self._stop_active_jobs()
        finally:
            self._try(partial(liveness.unregister_worker, self.database, self.id))

    def _start_scheduled(self) -> None:
        """Queue the scheduled runs, if there is a worker that takes them.

        DBOS hands each tick to any one worker, so an on-demand one must do this for the others.
        """
        with self.database.read() as connection:
            has_taker = bool(liveness.live_workers(connection))
        if has_taker:
            self._start_due()

    def _repeat_until_stopped(self, *tasks: tuple[float, Callable[[], None]]) -> None:
        """Call each task at once, and then at its interval in seconds."""
        due_at = [0.0] * len(tasks)
        while not self._stop.is_set():
            for index, (interval, task) in enumerate(tasks):
                if time.monotonic() >= due_at[index]:
                    due_at[index] = time.monotonic() + interval
                    self._try(task)
            self._stop.wait(_POLL_SECONDS)

    def _poll(self, queue: "_JobQueue", until_idle: bool) -> None:
        query: sa.Select[Any] = sa.select(
            *jobs.c["id", "kind", "parent_id", "pinned_to"],
            jobs.c.arguments["url"].as_string().label("url"),
            self._must_wait.label("must_wait"),
        )
        with self.database.read() as connection:
            rows = connection.execute(query.where(_IS_FOR_WORKERS).order_by(jobs.c.id)).all()
            running = set(liveness.running_jobs(connection)) if rows else set()
            is_pinned = any(row.pinned_to for row in rows)
            others = _find_other_processes(connection) if is_pinned else set()
        if self._outage:
            _log.info("The workspace answers again.")
            self._outage = None
        waiting = {
            row.id: _partition_key(row)
            for row in rows
            if row.id not in running
            and self._accepts(row)
            and not row.must_wait
            and row.pinned_to not in others
        }
        if waiting:
            queue.reconcile(waiting)
        elif until_idle and not rows and not self._active:
            self._stop.set()

    def _accepts(self, job: sa.Row[Any]) -> bool:
        return True

    def _admit(self, job_id: str, stop: threading.Event) -> Job | None:
        """Count the job as active, if it may run here now. If not, a later poll enqueues it."""
        with self.database.read() as connection:
            query = jobs.select().where(jobs.c.id == job_id, _IS_FOR_WORKERS)
            row = connection.execute(query).first()
            if row is None or not self._accepts(row) or liveness.is_held(row, clock(connection)):
                return None
            if row.pinned_to and row.pinned_to in _find_other_processes(connection):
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
        except (WorkspaceError, *_QUEUE_ERRORS) as error:
            cause = _first_line(error)
            if cause != self._outage:
                _log.warning("%s. The worker keeps trying.", cause.rstrip("."))
            self._outage = cause


class OnDemandWorker(Worker):
    """A worker for only the jobs that it is asked to run, and their children. It starts on need.

    It serves a process that cannot count on another worker, as MCP on standard input. It leaves
    other jobs alone, scheduled ones too, since this process may lack the keys that they need.
    """

    is_on_demand = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._requested: set[str] = set()
        self._running: Future[None] | None = None
        self._lock = threading.Lock()

    def request(self, job_id: str) -> None:
        """Have a queued job run. Raises what ended the worker, if it has failed."""
        with self._lock:
            self._requested.add(job_id)
            if self._running is None:
                self._running = self._thread.submit(
                    self._work, _ON_DEMAND_CONCURRENCY, until_idle=False
                )
            elif self._running.done():
                failed, self._running = self._running, None  # the next request starts it again
                failed.result()

    def _accepts(self, job: sa.Row[Any]) -> bool:
        return job.id in self._requested or job.parent_id in self._requested


def _must_wait(kinds: JobKinds) -> sa.ColumnElement[bool]:
    """Whether a job works on the results of another background job that has not ended."""
    other, must_wait = jobs.alias(), sa.or_(sa.false())
    unfinished = sa.exists().where(other.c.background, other.c.status.in_(UNFINISHED))
    for name, kind in kinds.items():
        if kind.waits_for:
            must_wait |= (jobs.c.kind == name) & unfinished.where(kind.waits_for(other))
    return must_wait


def _find_other_processes(connection: sa.Connection) -> set[str]:
    """Those that have a worker. A job that is pinned to one of them is left to it."""
    alive = liveness.live_workers(connection, with_on_demand=True)
    return set(alive.values()) - {liveness.this_process()}


def _must_run_apart(deaths: int, other_deaths: int) -> bool:
    """A job's last try must not run beside another job that may be the one killing workers."""
    both_suspect = deaths > 0 and other_deaths > 0
    return both_suspect and MAX_WORKER_DEATHS - 1 in (deaths, other_deaths)


def _partition_key(job: sa.Row[Any]) -> str:
    """The site that the job fetches from, or else its kind."""
    return str(origin(job.url)) if job.url and is_web(job.url) else job.kind


_workers: list[Worker] = []
"""This process's worker, if it has one. DBOS is a singleton, and calls plain functions."""


# A pending workflow must still be recoverable after an upgrade. So the application's version, and
# the names and steps of these workflows, must never change.
@DBOS.step(name="run")
def _run_step(job_id: str) -> None:
    for worker in _workers:
        worker.run_job(job_id)


@DBOS.workflow(name="job")
def _job_workflow(job_id: str) -> None:
    _run_step(job_id)


@DBOS.step(name="start_due")
def _tick_step() -> None:
    for worker in _workers:
        worker.on_tick()


@DBOS.workflow(name="tick")
def _tick_workflow(at: datetime, context: Any) -> None:
    _tick_step()


class _JobQueue:
    """One worker's connection to DBOS.

    DBOS stores a queue's limits in its database, where they would hold for every worker. So there
    is a queue for each concurrency in use. A job may wait in several: the first worker to claim
    its lease runs it, and the others pass over it.
    """

    def __init__(self, worker: Worker, concurrency: int) -> None:
        if _workers:
            raise UsageError("This process runs a worker already.")
        _workers.append(worker)
        self._database = worker.database
        name = f"on-demand-{concurrency}" if worker.is_on_demand else f"jobs-{concurrency}"
        try:
            DBOS(config=_make_config(self._database, worker.id))
            logging.getLogger("dbos").addFilter(_shorten_log_record)
            DBOS.listen_queues([name])
            DBOS.launch()
            self._queue = DBOS.register_queue(
                name,
                worker_concurrency=concurrency,
                partition_worker_concurrency=math.ceil(concurrency * _PARTITION_SHARE),
                polling_interval_sec=_FALLBACK_POLL_SECONDS,
                on_conflict="always_update",
            )
            tick = ScheduleInput(
                schedule_name="tick", workflow_fn=_tick_workflow, schedule=_EVERY_FIVE_SECONDS
            )
            DBOS.apply_schedules([tick])
        except BaseException as error:
            self.close()
            if isinstance(error, (*_QUEUE_ERRORS, OSError)):
                raise WorkspaceError(f"Cannot start the queue: {_first_line(error)}") from error
            raise

    def reconcile(self, waiting: Mapping[str, str]) -> None:
        """Enqueue the waiting jobs, given with their partition keys, and start those that fit."""
        workflows = DBOS.list_workflows(status=_OPEN, load_input=False, load_output=False)
        if workflows:
            self._clear_stale(workflows)
        enqueued = {one.deduplication_id for one in workflows if one.queue_name == self._queue.name}
        for job_id, partition in waiting.items():
            if job_id not in enqueued:
                options = SetEnqueueOptions(deduplication_id=job_id, queue_partition_key=partition)
                # Another worker may have been quicker.
                with options, suppress(dbos_errors.DBOSQueueDeduplicatedError):
                    self._queue.enqueue(_job_workflow, job_id)
        DBOS.wake_queue(self._queue.name)

    def delete_ended(self) -> None:
        ended = DBOS.list_workflows(
            status=_ENDED, load_input=False, load_output=False, limit=_DELETE_BATCH
        )
        if ended:
            DBOS.delete_workflows([one.workflow_id for one in ended])

    def close(self) -> None:
        DBOS.destroy(workflow_completion_timeout_sec=3)
        _workers.clear()

    def _clear_stale(self, workflows: list[WorkflowStatus]) -> None:
        """Recover the workflows of dead workers, and drop those that wait for a job that ended."""
        # Read after the workflows, or a worker or a job that is brand new would seem to be gone.
        with self._database.read() as connection:
            alive = liveness.live_workers(connection, with_on_demand=True)
            query = sa.select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED))
            unfinished = set(connection.scalars(query))
        dead, needless = set(), []
        for one in workflows:
            job_id = one.deduplication_id  # a tick has none
            if one.status == "PENDING" and one.executor_id and one.executor_id not in alive:
                dead.add(one.executor_id)
            elif one.status == "ENQUEUED" and job_id and job_id not in unfinished:
                needless.append(one.workflow_id)
        if dead:
            DBOS.recover_workflows(sorted(dead))
        if needless:
            DBOS.delete_workflows(needless[:_DELETE_BATCH])


def _first_line(error: BaseException) -> str:
    """The start of an error's message, or of the driver's message that SQLAlchemy has wrapped."""
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


def _make_config(database: Database, worker_id: str) -> DBOSConfig:
    return {
        "name": "gleanery",
        "system_database_url": _make_queue_file(database) if database.is_sqlite else database.url,
        "application_version": _APPLICATION_VERSION,
        "executor_id": worker_id,
        "log_level": "ERROR",
        "use_listen_notify": False,
        "sys_db_pool_size": 5,
        "db_engine_kwargs": {"pool_pre_ping": True},
        "sys_db_idle_transaction_timeout_sec": liveness.LEASE_SECONDS,
    }


def _make_queue_file(database: Database) -> str:
    """Return the URL of a file beside the workspace, so that DBOS takes no lock on that."""
    path = Path(f"{database.name}-queue")
    path.touch(mode=0o600)
    # DBOS does not turn on WAL. The workspace's lock keeps two workers from doing so at once.
    with database.write(), closing(sqlite3.connect(path, timeout=60)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return sa.URL.create("sqlite", database=str(path)).render_as_string()


def _shorten_log_record(record: logging.LogRecord) -> bool:
    """Cut DBOS's tracebacks, which a database outage would flood the log with."""
    text = record.getMessage().partition("\n")[0].removesuffix("Traceback (most recent call last):")
    record.msg, record.args, record.exc_info = text, None, None
    return not text.rstrip().endswith("background workflow:")  # the worker has logged the cause
