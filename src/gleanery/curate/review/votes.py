"""How many curators must agree on a merge. The workspace stores it, so every process obeys it."""

import sqlalchemy as sa

from gleanery.core.records import utc_now
from gleanery.core.text import counted
from gleanery.curate.settling import take_turn
from gleanery.store.database import Database, upsert
from gleanery.store.schema import audit_log, workspace_settings

_NAME = "merge_votes"


def read_votes(connection: sa.Connection) -> int:
    query = sa.select(workspace_settings.c.value).where(workspace_settings.c.name == _NAME)
    return int(connection.scalar(query) or 1)


def store_votes(connection: sa.Connection, user: str, count: int) -> None:
    """A change is logged, since it decides who may merge."""
    take_turn(connection)
    if (before := read_votes(connection)) == count:
        return
    insert = upsert(connection, workspace_settings).values(name=_NAME, value=str(count))
    connection.execute(
        insert.on_conflict_do_update(index_elements=["name"], set_={"value": str(count)})
    )
    summary = f"A merge now needs {counted(count, 'vote')}, not {before}."
    entry = {"action": "set_votes", "user_id": user, "summary": summary, "at": utc_now()}
    connection.execute(audit_log.insert().values(**entry, automatic=False))


def require_votes(database: Database, user: str, least: int) -> None:
    """Raise the stored number to that of a process's settings, which can never lower it."""
    with database.read() as connection:
        if read_votes(connection) >= least:
            return
    with database.write() as connection:
        take_turn(connection)
        store_votes(connection, user, max(least, read_votes(connection)))
