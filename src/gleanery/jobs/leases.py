"""A lease makes one runner the only writer of a job."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import utc_now
from gleanery.jobs import log
from gleanery.jobs.deaths import count_deaths
from gleanery.jobs.outcomes import Headway
from gleanery.jobs.processes import LEASE_SECONDS, may_live, this_process
from gleanery.jobs.records import Job, JobTakenError, Status, locked_if_unfinished
from gleanery.store.database import Database, clock
from gleanery.store.schema import jobs

_LOGGED_EVERY_SECONDS = 15.0


class Lease:
    def __init__(self, database: Database, job_id: str, stop: threading.Event) -> None:
        """Claim the job: it must be parked, or its runner silent or dead."""
        self.database = database
        self.stop = stop
        """Set when the runner should store what it has and leave."""
        self._progress: dict[str, Any] | None = None
        self._logged, self._logged_at = "", time.monotonic()
        with database.write(watched=True) as connection:
            row = locked_if_unfinished(connection, job_id)
            refuse_if_running(connection, row)
            self.job = Job.of(row)
            self._found_at = deepcopy(row.checkpoint)
            self.cancelled: bool = row.cancel_requested
            self._epoch: int = row.lease_epoch
            owner = this_process()
            self.worker_deaths = count_deaths(row)
            self._update(
                connection,
                status="running",
                lease_owner=owner,
                lease_epoch=self._epoch + 1,
                worker_deaths=self.worker_deaths,
            )
            self._epoch += 1
            verb = "Resumed" if row.lease_epoch else "Started"
            verb = f"Taken over from {row.lease_owner}" if row.lease_owner else verb
            log.note(connection, job_id, f"{verb} by {owner}.")
        if self.cancelled:
            stop.set()

    @contextmanager
    def commit(self) -> Iterator[sa.Connection]:
        """A transaction that goes through only while this runner still holds the job."""
        with self.database.write(watched=True) as connection:
            self._update(connection)
            yield connection

    def tell(self, headway: Headway) -> None:
        """The next write stores it."""
        self._progress = {"summary": headway.summary, "fraction": headway.fraction}

    def save(self, connection: sa.Connection, checkpoint: dict[str, Any]) -> None:
        # Deaths are counted afresh once the job gets further than where it was found.
        if self.worker_deaths and checkpoint != self._found_at:
            self.worker_deaths = 0
        self._update(connection, checkpoint=checkpoint, worker_deaths=self.worker_deaths)

    def finish(
        self,
        connection: sa.Connection,
        status: Status,
        *,
        complete: bool,
        stop_reason: str,
        warnings: Sequence[str],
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
        log.note(connection, self.job.id, *warnings, f"{ending}{why}.")

    def give_up(self, connection: sa.Connection, reason: str, message: str) -> None:
        """Finish a job that is abandoned, for the reason `cancelled` or `error`."""
        status: Status = "cancelled" if reason == "cancelled" else "failed"
        self.finish(connection, status, complete=False, stop_reason=reason, warnings=[message])

    def renew(self) -> None:
        with self.database.write(watched=True) as connection:
            self.cancelled = self._update(connection)
            if time.monotonic() > self._logged_at + _LOGGED_EVERY_SECONDS:
                self._log_progress(connection)
        if self.cancelled:
            self.stop.set()

    def park(self, why: str = "Interrupted.") -> None:
        """Hand the job back, unless it has ended."""
        with self.database.write(watched=True) as connection:
            locked_if_unfinished(connection, self.job.id)
            self._update(connection, status="queued", lease_owner=None)
            log.note(connection, self.job.id, why)

    def _log_progress(self, connection: sa.Connection) -> None:
        if self._progress and (summary := self._progress["summary"]) != self._logged:
            self._logged, self._logged_at = summary, time.monotonic()
            log.note(connection, self.job.id, f"{summary}.")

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


def reopen(connection: sa.Connection, job_id: str) -> Job:
    """Queue a job again, also one that has ended, and return it as it was."""
    row = connection.execute(jobs.select().where(jobs.c.id == job_id).with_for_update()).one()
    refuse_if_running(connection, row)
    unset = dict.fromkeys(("complete", "stop_reason", "finished_at", "lease_owner"))
    update = jobs.update().where(jobs.c.id == job_id).values(unset)
    connection.execute(
        update.values(
            status="queued",
            background=False,
            warnings=[],
            cancel_requested=False,
            lease_epoch=row.lease_epoch + 1,
            worker_deaths=0,
        )
    )
    return Job.of(row)


def refuse_if_running(connection: sa.Connection, job: sa.Row[Any]) -> None:
    if _is_held(job, clock(connection)):
        raise JobTakenError(f"Job {job.id} is running in process {job.lease_owner}.")


def running_jobs(connection: sa.Connection) -> list[str]:
    """The ids of the jobs that a live process holds."""
    query = sa.select(*jobs.c["id", "lease_owner", "lease_expires_at"])
    rows, now = connection.execute(query.where(jobs.c.status == "running")).all(), clock(connection)
    return [row.id for row in rows if _is_held(row, now)]


def was_renewed_lately(connection: sa.Connection, job_id: str) -> bool:
    """A runner renews its lease until it is done with a job, which may be after the job's end."""
    is_fresh = jobs.c.lease_expires_at > clock(connection)
    return bool(connection.scalar(sa.select(is_fresh).where(jobs.c.id == job_id)))


def _is_held(job: sa.Row[Any], now: float) -> bool:
    return bool(job.lease_owner and job.lease_expires_at > now and may_live(job.lease_owner))
