"""Which workers are alive."""

import sqlalchemy as sa

from gleanery.jobs.processes import LEASE_SECONDS, may_live, this_process
from gleanery.store.database import clock, upsert
from gleanery.store.schema import workers


def announce(connection: sa.Connection, worker_id: str) -> None:
    values = {"process": this_process(), "expires_at": clock(connection) + LEASE_SECONDS}
    insert = upsert(connection, workers).values(id=worker_id, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))


def withdraw(connection: sa.Connection, worker_id: str) -> None:
    long_gone = workers.c.expires_at < clock(connection) - 10 * LEASE_SECONDS
    connection.execute(workers.delete().where((workers.c.id == worker_id) | long_gone))


def live_workers(connection: sa.Connection) -> dict[str, str]:
    """Each one's process, by its id."""
    rows = connection.execute(workers.select().where(workers.c.expires_at > clock(connection)))
    return {row.id: row.process for row in rows if may_live(row.process)}
