"""Which processes are alive: the runners that hold jobs, and the workers."""

import os
import socket
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import new_id
from gleanery.store.database import Database, clock, save_row
from gleanery.store.schema import jobs, workers

LEASE_SECONDS = 30.0
"""How long a runner or a worker may be silent before it counts as dead."""
HEARTBEAT_SECONDS = 2.0

_FORGET_WORKER_SECONDS = 10 * LEASE_SECONDS
_ON_DEMAND_PREFIX = "ondemand"


def this_process() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def may_be_alive(process: str) -> bool:
    """False only for a process of this machine that is known to be gone."""
    pid, _, host = process.partition("@")
    if host != socket.gethostname() or os.name != "posix":
        return True
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        return True
    return not _is_zombie(pid)


def _is_zombie(pid: str) -> bool:
    """A killed process stays in the process table until its parent waits for it."""
    try:
        return "\nState:\tZ" in Path(f"/proc/{pid}/status").read_text(errors="replace")
    except OSError:
        return False  # this system has no /proc


def is_held(job: sa.Row[Any], now: float) -> bool:
    """Whether a live process has an unexpired lease on the job."""
    return bool(job.lease_owner and job.lease_expires_at > now and may_be_alive(job.lease_owner))


def running_jobs(connection: sa.Connection) -> list[str]:
    """The ids of the jobs that a live process holds."""
    query = sa.select(*jobs.c["id", "lease_owner", "lease_expires_at"])
    rows = connection.execute(query.where(jobs.c.status == "running")).all()
    now = clock(connection)
    return [row.id for row in rows if is_held(row, now)]


def was_renewed_lately(connection: sa.Connection, job_id: str) -> bool:
    """Whether the job's runner is still busy with it, as when it writes a file after the end."""
    is_fresh = jobs.c.lease_expires_at > clock(connection)
    return bool(connection.scalar(sa.select(is_fresh).where(jobs.c.id == job_id)))


def new_worker_id(*, on_demand: bool) -> str:
    return new_id(_ON_DEMAND_PREFIX if on_demand else "worker")


def register_worker(database: Database, worker_id: str) -> None:
    """Record that the worker is alive. It must do so again within `LEASE_SECONDS`."""
    with database.write() as connection:
        expires_at = clock(connection) + LEASE_SECONDS
        save_row(connection, workers, id=worker_id, process=this_process(), expires_at=expires_at)


def unregister_worker(database: Database, worker_id: str) -> None:
    """Remove the worker's row, and the rows of workers that died long ago."""
    with database.write() as connection:
        long_gone = workers.c.expires_at < clock(connection) - _FORGET_WORKER_SECONDS
        connection.execute(workers.delete().where((workers.c.id == worker_id) | long_gone))


def live_workers(connection: sa.Connection, *, with_on_demand: bool = False) -> dict[str, str]:
    """Each live worker's process, by its id. On-demand ones take no one else's jobs."""
    query = workers.select().where(workers.c.expires_at > clock(connection))
    if not with_on_demand:
        query = query.where(~workers.c.id.startswith(_ON_DEMAND_PREFIX))
    return {row.id: row.process for row in connection.execute(query) if may_be_alive(row.process)}
