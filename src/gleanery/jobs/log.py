"""A job's log: who ran it, how it went, and how it ended."""

from typing import Any

import sqlalchemy as sa

from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.text import clean
from gleanery.core.url_secrets import without_secrets
from gleanery.store.batches import insert_rows
from gleanery.store.schema import job_log


def note(connection: sa.Connection, job_id: str, *messages: str) -> None:
    rows = [
        {"id": new_id("line"), "job_id": job_id, "at": utc_now(), "message": text}
        for text in map(without_secrets, map(clean, messages))
    ]
    insert_rows(connection, job_log, rows)


def lines_of(connection: sa.Connection, job_id: str) -> list[dict[str, Any]]:
    query = job_log.select().where(job_log.c.job_id == job_id).order_by(job_log.c.id)
    return [{"at": iso(row.at), "message": row.message} for row in connection.execute(query)]
