"""Jobs as users see them."""

from typing import Any, get_args

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.core.records import iso
from gleanery.core.slices import Slice
from gleanery.core.url_secrets import without_secrets
from gleanery.jobs.leases import running_jobs
from gleanery.jobs.records import UNFINISHED, Status, is_visible_to
from gleanery.store.batches import rows_in_window
from gleanery.store.schema import jobs


def list_jobs(
    connection: sa.Connection,
    user_id: str,
    *,
    job_id: str | None = None,
    status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Slice[dict[str, Any]]:
    """The newest first. A job whose runner has died is `queued` again."""
    is_orphan = (jobs.c.status == "running") & jobs.c.id.not_in(running_jobs(connection))
    shown = sa.case((is_orphan, "queued"), else_=jobs.c.status)
    subjects = (jobs.c.arguments[key].as_string() for key in ("name", "url", "crawl_id", "label"))
    query: sa.Select[Any] = sa.select(
        *jobs.c["id", "kind", "complete", "stop_reason", "warnings", "background", "parent_id"],
        *jobs.c["cancel_requested", "progress", "lease_owner", "created_at", "finished_at"],
        jobs.c.user_id,
        shown.label("status"),
        sa.func.coalesce(*subjects).label("subject"),
    ).where(is_visible_to(user_id))
    if job_id is not None:
        query = query.where(jobs.c.id == job_id)
    states = {name: shown == name for name in get_args(Status)} | {
        "interrupted": (shown == "queued") & ~jobs.c.background,
        "incomplete": (shown == "completed") & ~jobs.c.complete,
    }
    if status is not None:
        if status not in states:
            raise UsageError(f"A job cannot be {status!r}. Use {', '.join(states)}.")
        query = query.where(states[status])
    query = query.order_by(jobs.c.created_at.desc(), jobs.c.id.desc())
    return rows_in_window(connection, query, limit, offset).each(_as_json)


def _as_json(row: sa.Row[Any]) -> dict[str, Any]:
    plain = "id kind status complete stop_reason warnings progress background parent_id".split()
    return {
        **{name: getattr(row, name) for name in plain},
        "user_id": row.user_id,
        "subject": row.subject and without_secrets(row.subject),
        "runner": row.lease_owner if row.status == "running" else None,
        "cancel_requested": row.cancel_requested and row.status in UNFINISHED,
        "created_at": iso(row.created_at),
        "finished_at": iso(row.finished_at),
    }
