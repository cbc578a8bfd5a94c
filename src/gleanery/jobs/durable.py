"""DBOS's queue and cron. They hold only ids, and can be rebuilt from the jobs table.

A workflow that is pending must still fit after an upgrade. So neither the version, nor the names,
nor the steps below may ever change.
"""

import logging
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, SetEnqueueOptions
from dbos import error as raised

from gleanery.core.errors import UsageError, WorkspaceError
from gleanery.jobs.processes import LEASE_SECONDS
from gleanery.store.database import Database

FAILURES = (raised.DBOSException, sa.exc.SQLAlchemyError, sqlite3.Error)

_VERSION, _QUEUE, _TICK = "1", "jobs", "*/5 * * * * *"
_POLL_SECONDS = 0.5
_OPEN = ["ENQUEUED", "PENDING"]
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_LANES = 4


class Duties(NamedTuple):
    run: Callable[[str], None]
    tick: Callable[[], None]


_duties: list[Duties] = []  # DBOS is one to a process, and calls functions by name


@DBOS.step(name="run")
def _run(job_id: str) -> None:
    for duties in _duties:
        duties.run(job_id)


@DBOS.workflow(name="job")
def _job(job_id: str) -> None:
    _run(job_id)


@DBOS.step(name="start_due")
def _start_due() -> None:
    for duties in _duties:
        duties.tick()


@DBOS.workflow(name="tick")
def _tick(at: datetime, context: Any) -> None:
    _start_due()


class Durable:
    def __init__(self, database: Database, worker_id: str, slots: int, duties: Duties) -> None:
        if _duties:
            raise UsageError("This process runs a worker already.")
        _duties.append(duties)
        try:
            DBOS(config=_config(database, worker_id))
            logging.getLogger("dbos").addFilter(_briefly)
            DBOS.launch()
            self._queue = DBOS.register_queue(
                _QUEUE,
                worker_concurrency=slots,
                # One host's jobs may fill only a part of a worker, so that others get their turn.
                partition_worker_concurrency=-(-slots // _LANES),
                polling_interval_sec=_POLL_SECONDS,
                on_conflict="always_update",
            )
            DBOS.apply_schedules(
                [{"schedule_name": "tick", "workflow_fn": _tick, "schedule": _TICK}]
            )
        except BaseException as error:
            self.close()
            if isinstance(error, (*FAILURES, OSError)):
                raise WorkspaceError(f"Cannot start the queue: {first_line(error)}") from error
            raise

    def level(
        self, waiting: Mapping[str, str], live_workers: Callable[[], Collection[str]]
    ) -> None:
        """Queue the waiting jobs, given with their lanes, and take back those of dead workers."""
        held = DBOS.list_workflows(status=_OPEN, load_input=False, load_output=False)
        holders = {one.executor_id for one in held if one.status == "PENDING" and one.executor_id}
        # Asked only now, or a worker that has just started would be taken for dead.
        if holders and (dead := holders.difference(live_workers())):
            DBOS.recover_workflows(sorted(dead))
        queued = {one.deduplication_id for one in held}
        for job_id, lane in waiting.items():
            if job_id not in queued:
                options = SetEnqueueOptions(deduplication_id=job_id, queue_partition_key=lane)
                with (
                    suppress(raised.DBOSQueueDeduplicatedError),
                    options,
                ):  # another worker was quicker
                    self._queue.enqueue(_job, job_id)

    def forget_ended(self) -> None:
        ended = DBOS.list_workflows(status=_ENDED, load_input=False, load_output=False, limit=5000)
        if ended:
            DBOS.delete_workflows([one.workflow_id for one in ended])

    def close(self) -> None:
        DBOS.destroy(workflow_completion_timeout_sec=3)
        _duties.clear()


def first_line(error: BaseException) -> str:
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


def _config(database: Database, worker_id: str) -> DBOSConfig:
    return {
        "name": "gleanery",
        "system_database_url": _queue_file(database) if database.is_sqlite else database.url,
        "application_version": _VERSION,
        "executor_id": worker_id,
        "log_level": "ERROR",
        "use_listen_notify": False,
        "sys_db_pool_size": 5,
        "db_engine_kwargs": {"pool_pre_ping": True},
        "sys_db_idle_transaction_timeout_sec": LEASE_SECONDS,
    }


def _queue_file(database: Database) -> str:
    """Beside the workspace, so that its polling takes no lock there and no backup holds it."""
    path = Path(f"{database.name}-queue")
    path.touch(mode=0o600)
    # The workspace's lock keeps two workers from setting this at once. DBOS does not set it.
    with database.write(), closing(sqlite3.connect(path, timeout=60)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return sa.URL.create("sqlite", database=str(path)).render_as_string()


def _briefly(record: logging.LogRecord) -> bool:
    """An outage is no occasion for tracebacks."""
    text = record.getMessage().partition("\n")[0].removesuffix("Traceback (most recent call last):")
    record.msg, record.args, record.exc_info = text, None, None
    return not text.rstrip().endswith("background workflow:")  # the worker has said what it was
