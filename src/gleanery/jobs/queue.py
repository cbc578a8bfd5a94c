"""The DBOS queue and cron tick. They hold only ids, and can be rebuilt from the jobs table.

A pending workflow must still be recoverable after an upgrade. So the application's version, and
the names and steps of the workflows below, must never change.
"""

import logging
import math
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, SetEnqueueOptions, WorkflowStatus
from dbos import error as dbos_errors

from gleanery.core.errors import UsageError, WorkspaceError
from gleanery.jobs.liveness import LEASE_SECONDS, live_workers
from gleanery.jobs.store import UNFINISHED
from gleanery.store.database import Database
from gleanery.store.schema import jobs

QUEUE_ERRORS = (dbos_errors.DBOSException, sa.exc.SQLAlchemyError, sqlite3.Error)

_APPLICATION_VERSION = "1"
_EVERY_FIVE_SECONDS = "*/5 * * * * *"
_FALLBACK_POLL_SECONDS = 60.0
"""DBOS has no need to poll the queue: `reconcile` wakes it whenever a job waits."""
_PARTITION_SHARE = 1 / 4
"""How much of a worker one site's jobs may fill, so that a slow site does not hold up others."""
_DELETE_BATCH = 5000
_OPEN = ["ENQUEUED", "PENDING"]
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class Callbacks(NamedTuple):
    run_job: Callable[[str], None]
    tick: Callable[[], None]


_callbacks: list[Callbacks] = []
"""Those of this process's worker, if it has one. DBOS is a singleton, and calls plain functions."""


@DBOS.step(name="run")
def _run_step(job_id: str) -> None:
    for callbacks in _callbacks:
        callbacks.run_job(job_id)


@DBOS.workflow(name="job")
def _job_workflow(job_id: str) -> None:
    _run_step(job_id)


@DBOS.step(name="start_due")
def _tick_step() -> None:
    for callbacks in _callbacks:
        callbacks.tick()


@DBOS.workflow(name="tick")
def _tick_workflow(at: datetime, context: Any) -> None:
    _tick_step()


class JobQueue:
    """One worker's connection to DBOS.

    DBOS stores a queue's limits in its database, where they would hold for every worker. So there
    is a queue for each concurrency in use. A job may wait in several: the first worker to claim
    its lease runs it, and the others pass over it.
    """

    def __init__(
        self,
        database: Database,
        worker_id: str,
        concurrency: int,
        callbacks: Callbacks,
        *,
        on_demand: bool,
    ) -> None:
        if _callbacks:
            raise UsageError("This process runs a worker already.")
        _callbacks.append(callbacks)
        self._database = database
        name = f"on-demand-{concurrency}" if on_demand else f"jobs-{concurrency}"
        try:
            DBOS(config=_make_config(database, worker_id))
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
            DBOS.apply_schedules(
                [
                    {
                        "schedule_name": "tick",
                        "workflow_fn": _tick_workflow,
                        "schedule": _EVERY_FIVE_SECONDS,
                    }
                ]
            )
        except BaseException as error:
            self.close()
            if isinstance(error, (*QUEUE_ERRORS, OSError)):
                raise WorkspaceError(f"Cannot start the queue: {first_line(error)}") from error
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
        _callbacks.clear()

    def _clear_stale(self, workflows: list[WorkflowStatus]) -> None:
        """Recover the workflows of dead workers, and drop those that wait for a job that ended."""
        # Read after the workflows, or a worker or a job that is brand new would seem to be gone.
        with self._database.read() as connection:
            alive = live_workers(connection, with_on_demand=True)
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


def first_line(error: BaseException) -> str:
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
        "sys_db_idle_transaction_timeout_sec": LEASE_SECONDS,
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
