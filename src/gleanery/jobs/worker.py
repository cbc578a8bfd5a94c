"""A worker: hands waiting jobs to the queue, and runs those that the queue hands to it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import sqlalchemy as sa

from gleanery.core import loop
from gleanery.core.errors import GleaneryError, NewerWorkspaceError, WorkspaceError
from gleanery.core.records import new_id
from gleanery.core.urls import is_web, origin
from gleanery.jobs import durable, presence
from gleanery.jobs.deaths import count_deaths, must_run_apart
from gleanery.jobs.leases import running_jobs
from gleanery.jobs.processes import this_process
from gleanery.jobs.records import UNFINISHED, Job, JobTakenError
from gleanery.jobs.runner import HEARTBEAT_SECONDS, stopping_on_signal
from gleanery.store.database import Database
from gleanery.store.schema import jobs

_ROUND_SECONDS = 0.5
_TIDY_SECONDS = 60.0

_log = logging.getLogger("gleanery")
_IS_FOR_WORKERS = jobs.c.background & jobs.c.status.in_(UNFINISHED)


class Worker:
    def __init__(
        self,
        database: Database,
        run: Callable[[Job, threading.Event], str],
        start_due: Callable[[], object],
        stop: threading.Event,
    ) -> None:
        """`run` takes a job to its end, or until the event is set, and says how that went."""
        self._database, self._run, self._start_due, self._stop = database, run, start_due, stop
        self._id = new_id("worker")
        self._under_way: dict[threading.Event, tuple[str, str] | None] = {}
        self._deaths: dict[threading.Event, int] = {}
        self._changes = threading.Condition()
        self._trouble: str | None = None

    def work(self, slots: int, *, until_idle: bool) -> None:
        self._database.limits_idling = True
        with stopping_on_signal(self._stop):
            self._announce()
            self._start_due()
            duties = durable.Duties(self._run_one, lambda: self._enduring(self._start_due))
            beating = threading.Thread(target=self._beat, name="gleanery-worker", daemon=True)
            beating.start()
            try:
                # DBOS refuses a thread whose event loop is running, as a notebook's is.
                with ThreadPoolExecutor(1, "gleanery-queue") as apart:
                    try:
                        loop.result(apart.submit(self._run_queue, slots, duties, until_idle))
                    finally:
                        self._stop.set()
            finally:
                self._stop.set()
                beating.join()
            self._enduring(self._withdraw)

    def _run_queue(self, slots: int, duties: durable.Duties, until_idle: bool) -> None:
        with closing(durable.Durable(self._database, self._id, slots, duties)) as queue:
            _log.info("Worker %s is ready, for %s jobs at once.", this_process(), slots)
            self._serve(queue, until_idle)

    def _serve(self, queue: durable.Durable, until_idle: bool) -> None:
        tidied = time.monotonic()
        try:
            while not self._stop.is_set():
                self._enduring(lambda: self._round(queue, until_idle))
                if time.monotonic() > tidied + _TIDY_SECONDS:
                    self._enduring(queue.forget_ended)
                    tidied = time.monotonic()
                self._stop.wait(_ROUND_SECONDS)
        finally:
            with self._changes:
                self._stop.set()
                for stop in self._under_way:
                    stop.set()
                self._changes.wait_for(lambda: not self._under_way)

    def _round(self, queue: durable.Durable, until_idle: bool) -> None:
        named = (jobs.c.arguments[name].as_string().label(name) for name in ("url", "crawl_id"))
        query: sa.Select[Any] = sa.select(*jobs.c["id", "kind", "parent_id"], *named)
        with self._database.read() as connection:
            rows = connection.execute(query.where(_IS_FOR_WORKERS).order_by(jobs.c.id)).all()
            running = set(running_jobs(connection))
        if self._trouble:
            _log.info("The workspace answers again.")
            self._trouble = None
        if until_idle and not rows and not self._under_way:
            self._stop.set()
        elif rows:
            ready = (row for row in rows if row.id not in running and not _must_wait(row, rows))
            waiting = {row.id: _lane(row.kind, row.url) for row in ready}
            queue.level(waiting, self._live_workers)

    def _run_one(self, job_id: str) -> None:
        """Whatever goes wrong, the job's row says what is left to do."""
        stop = threading.Event()
        with self._changes:
            if self._stop.is_set():
                return
            self._under_way[stop] = None
        try:
            with self._database.read() as connection:
                row = connection.execute(jobs.select().where(jobs.c.id == job_id)).first()
            if row and row.background and row.status in UNFINISHED and self._takes(row, stop):
                _log.info("%s %s: started.", row.kind, job_id)
                _log.info("%s %s: %s", row.kind, job_id, self._run(Job.of(row), stop))
        except JobTakenError as error:
            _log.info("%s", error)
        except GleaneryError as error:
            _log.warning("%s: %s", job_id, error)
        except Exception:  # noqa: BLE001  one job must not end the worker
            _log.exception("%s met a fault in Gleanery.", job_id)
        finally:
            with self._changes:
                del self._under_way[stop]
                self._deaths.pop(stop, None)
                self._changes.notify_all()

    def _takes(self, job: sa.Row[Any], stop: threading.Event) -> bool:
        """A helper is for another worker. One that is passed over is queued again."""
        run = (job.kind, job.parent_id or job.id)
        with self._changes:
            if job.parent_id and run in self._under_way.values():
                return False
            deaths = count_deaths(job)
            if any(must_run_apart(deaths, other) for other in self._deaths.values()):
                return False
            self._under_way[stop], self._deaths[stop] = run, deaths
        return True

    def _beat(self) -> None:
        while not self._stop.wait(HEARTBEAT_SECONDS):
            try:
                self._enduring(self._announce)
            except NewerWorkspaceError:
                return  # the next round meets it too, and ends the worker

    def _enduring(self, step: Callable[[], object]) -> None:
        """A database that is away may come back, so the step is only put off."""
        try:
            step()
        except NewerWorkspaceError:
            raise
        except (WorkspaceError, *durable.FAILURES) as error:
            if (trouble := durable.first_line(error)) != self._trouble:
                _log.warning("%s The worker keeps trying.", trouble.rstrip(".") + ".")
            self._trouble = trouble

    def _announce(self) -> None:
        with self._database.write() as connection:
            presence.announce(connection, self._id)

    def _withdraw(self) -> None:
        with self._database.write() as connection:
            presence.withdraw(connection, self._id)

    def _live_workers(self) -> set[str]:
        with self._database.read() as connection:
            return {self._id, *presence.live_workers(connection)}


def _must_wait(job: sa.Row[Any], others: Sequence[sa.Row[Any]]) -> bool:
    """Whether a job that was queued before it has yet to bring what it works on."""
    if job.kind == "classify" and not job.parent_id:
        return any(other.kind == "collect" and other.id < job.id for other in others)
    return job.kind == "extract" and any(other.id == job.crawl_id for other in others)


def _lane(kind: str, url: str | None) -> str:
    return str(origin(url)) if url and is_web(url) else kind
