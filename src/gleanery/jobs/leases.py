"""A lease makes one runner the only writer of a job.

Each claim raises the job's epoch, and each write checks it. So a runner that was taken for dead,
and whose job another has claimed, can write nothing more.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import utc_now
from gleanery.jobs.liveness import LEASE_SECONDS, this_process
from gleanery.jobs.outcomes import Progress
from gleanery.jobs.store import (
    Job,
    JobTakenError,
    Status,
    lock_unfinished,
    refuse_if_running,
    write_log,
)
from gleanery.store.database import Database, clock
from gleanery.store.schema import jobs

_LOG_PROGRESS_SECONDS = 15.0


class Lease:
    def __init__(self, database: Database, job_id: str, stop: threading.Event) -> None:
        """Claim the job. Raises `JobTakenError` if it has ended, or a live runner holds it."""
        self.database = database
        self.stop = stop
        """Set when the runner should store what it has and leave."""
        self._progress: dict[str, Any] | None = None
        self._logged_summary = ""
        self._logged_at = time.monotonic()
        with database.write(limit_idle=True) as connection:
            row = lock_unfinished(connection, job_id)
            refuse_if_running(connection, row)
            self.job = Job.from_row(row)
            self.cancelled: bool = row.cancel_requested
            self.worker_deaths = count_deaths(row)
            self._first_checkpoint = deepcopy(row.checkpoint)
            self._epoch: int = row.lease_epoch
            self._update(
                connection,
                status="running",
                lease_owner=this_process(),
                lease_epoch=self._epoch + 1,
                worker_deaths=self.worker_deaths,
            )
            self._epoch += 1
            write_log(connection, job_id, f"{_describe_claim(row)} by {this_process()}.")
        if self.cancelled:
            stop.set()

    @contextmanager
    def commit(self) -> Iterator[sa.Connection]:
        """A transaction that goes through only while this runner still holds the job."""
        with self.database.write(limit_idle=True) as connection:
            self._update(connection)
            yield connection

    def set_progress(self, progress: Progress) -> None:
        """It is stored with the next write or heartbeat."""
        self._progress = {"summary": progress.summary, "fraction": progress.fraction}

    def save(self, connection: sa.Connection, checkpoint: dict[str, Any]) -> None:
        if self.worker_deaths and checkpoint != self._first_checkpoint:
            self.worker_deaths = 0  # the job has got further, so it is not what kills workers
        self._update(connection, checkpoint=checkpoint, worker_deaths=self.worker_deaths)

    def finish(
        self,
        connection: sa.Connection,
        stop_reason: str,
        warnings: Sequence[str] = (),
        *,
        complete: bool = True,
        status: Status = "completed",
    ) -> None:
        self._update(
            connection,
            status=status,
            complete=complete,
            stop_reason=stop_reason,
            warnings=list(warnings),
            finished_at=utc_now(),
            lease_owner=None,
        )
        self._log_progress(connection)
        ending = "Complete" if complete else status.replace("completed", "incomplete").title()
        why = "" if stop_reason == status else f" ({stop_reason})"
        write_log(connection, self.job.id, *warnings, f"{ending}{why}.")

    def give_up(self, connection: sa.Connection, reason: str, *warnings: str) -> None:
        """Finish a job early, for the reason `cancelled` or `error`."""
        status: Status = "cancelled" if reason == "cancelled" else "failed"
        self.finish(connection, reason, warnings, complete=False, status=status)

    def renew(self) -> None:
        """Extend the lease, and set `stop` if someone has asked to cancel the job."""
        with self.database.write(limit_idle=True) as connection:
            self.cancelled = self._update(connection)
            if time.monotonic() > self._logged_at + _LOG_PROGRESS_SECONDS:
                self._log_progress(connection)
        if self.cancelled:
            self.stop.set()

    def park(self, log_message: str = "Interrupted.") -> None:
        """Release an unfinished job, so that it can be resumed."""
        with self.database.write(limit_idle=True) as connection:
            lock_unfinished(connection, self.job.id)
            self._update(connection, status="queued", lease_owner=None)
            write_log(connection, self.job.id, log_message)

    def _log_progress(self, connection: sa.Connection) -> None:
        if self._progress and self._progress["summary"] != self._logged_summary:
            self._logged_summary = self._progress["summary"]
            self._logged_at = time.monotonic()
            write_log(connection, self.job.id, f"{self._logged_summary}.")

    def _update(self, connection: sa.Connection, **values: Any) -> bool:
        """Write to the job, which also renews the lease. Returns whether a cancel was asked for."""
        held = (jobs.c.id == self.job.id) & (jobs.c.lease_epoch == self._epoch)
        values["lease_expires_at"] = clock(connection) + LEASE_SECONDS
        if self._progress:
            values["progress"] = self._progress
        update = jobs.update().where(held).values(**values).returning(jobs.c.cancel_requested)
        cancelled = connection.execute(update).scalar()
        if cancelled is None:
            raise JobTakenError(f"Another process has taken over job {self.job.id}.")
        return bool(cancelled)


def count_deaths(job: sa.Row[Any]) -> int:
    """How many workers have died running the job since it last made progress.

    No live process may hold the job, so that an owner in its row is a worker that has just died.
    DBOS's own limit on recoveries is no substitute: it would also end a long, healthy job.
    """
    has_lost_worker = job.background and job.lease_owner is not None
    return int(job.worker_deaths) + (1 if has_lost_worker else 0)


def _describe_claim(job: sa.Row[Any]) -> str:
    if job.lease_owner:
        return f"Taken over from {job.lease_owner}"
    return "Resumed" if job.lease_epoch else "Started"
