"""Stores the calls to models: their replies, and what they cost."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import SpendingCapError
from gleanery.core.notices import Notice
from gleanery.core.protocols import Bill
from gleanery.core.records import new_id, utc_now
from gleanery.store.database import Database, database_time, save_row
from gleanery.store.schema import jobs, model_calls, model_replies

_REPLY_LIFETIME = timedelta(days=30)
_CAP_WINDOW = timedelta(hours=24)
_CAP_LOCK = 0x676C65616E636170  # any number that no other program on the server takes
_calls = model_calls.c


class StoredReplies:
    """A `ReplyCache` in the database, so that no question is paid for twice."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, request_hash: str) -> str | None:
        query = sa.select(model_replies.c.reply).where(
            model_replies.c.request_hash == request_hash,
            model_replies.c.created_at > utc_now() - _REPLY_LIFETIME,
        )
        with self._database.read() as connection:
            reply: str | None = connection.scalar(query)
        return reply

    def put(self, request_hash: str, model: str, reply: str) -> None:
        values = {"request_hash": request_hash, "model": model, "reply": reply}
        is_expired = model_replies.c.created_at <= utc_now() - _REPLY_LIFETIME
        with self._database.write() as connection:
            connection.execute(model_replies.delete().where(is_expired))
            save_row(connection, model_replies, **values, created_at=utc_now())


class StoredLedger:
    """A `Ledger` in the database, which caps what all processes spend in 24 hours."""

    def __init__(
        self, database: Database, user_id: str, job_id: str | None, cap: float, timeout: float
    ) -> None:
        """A call still open after `timeout` seconds has lost its process, and counts in full."""
        self._database = database
        self._owner = {"user_id": user_id, "job_id": job_id}
        self._cap = cap
        self._timeout = timedelta(seconds=timeout)

    def reserve(self, model: str, purpose: str, charge: float) -> str | None:
        with self._database.write() as connection:
            if charge and not self._has_room(connection, model, charge):
                return None
            return self._insert_call(connection, model, purpose, "pending", Bill(None, charge))

    def settle(self, call_id: str, outcome: str, bill: Bill) -> None:
        update = model_calls.update().where(_calls.id == call_id)
        with self._database.write() as connection:
            connection.execute(update.values(outcome=outcome, **vars(bill)))

    def note_cached(self, model: str, purpose: str) -> None:
        with self._database.write() as connection:
            self._insert_call(connection, model, purpose, "cached", Bill(0.0, 0.0))

    def _has_room(self, connection: sa.Connection, model: str, charge: float) -> bool:
        """False if calls in flight must end first. Raises if that could not make room."""
        if not self._database.is_sqlite:  # on SQLite, a write already excludes all others
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_CAP_LOCK)))
        now = database_time(connection)
        is_open = (_calls.outcome == "pending") & (_calls.created_at > now - self._timeout)
        query = sa.select(_sum(_calls.charge, ~is_open), _sum(_calls.charge, is_open))
        spent, held = connection.execute(query.where(_calls.created_at > now - _CAP_WINDOW)).one()
        if spent + charge > self._cap:
            message = (
                f"The spending cap of ${self._cap:g} in 24 hours stops this call to {model}: "
                f"${spent:.4f} is used, and the call could count for ${charge:.4f}. "
                "Raise GLEANERY_MODEL_BUDGET."
            )
            raise SpendingCapError(Notice(message, "spending_cap"))
        return bool(spent + held + charge <= self._cap)

    def _insert_call(
        self, connection: sa.Connection, model: str, purpose: str, outcome: str, bill: Bill
    ) -> str:
        call_id = new_id("call")
        connection.execute(
            model_calls.insert().values(
                id=call_id,
                model=model,
                purpose=purpose,
                outcome=outcome,
                created_at=database_time(connection),
                **self._owner,
                **vars(bill),
            )
        )
        return call_id


def sum_recent_charges(connection: sa.Connection) -> float:
    """What counts against the cap now."""
    recent = _calls.created_at > database_time(connection) - _CAP_WINDOW
    return float(connection.execute(sa.select(_sum(_calls.charge)).where(recent)).scalar_one())


def usage_by_model(
    connection: sa.Connection, user_id: str, job_id: str | None, kinds: Sequence[str]
) -> list[dict[str, Any]]:
    """The totals of one job, of some kinds of job, or else of the user."""
    one = sa.literal(1)
    query = sa.select(
        _calls.model,
        _sum(one, _calls.outcome != "cached").label("calls"),
        _sum(one, _calls.outcome == "cached").label("cached"),
        _sum(one, _calls.outcome.not_in(("ok", "cached", "pending"))).label("failed"),
        _sum(_calls.input_tokens).label("input_tokens"),
        _sum(_calls.output_tokens).label("output_tokens"),
        _sum(one, _calls.cost.is_(None)).label("unpriced_calls"),
        _sum(_calls.cost).label("known_cost"),
    )
    if job_id is None and not kinds:  # a shared job's costs are for all to see
        query = query.where(_calls.user_id == user_id)
    if job_id is not None:
        query = query.where(_calls.job_id == job_id)
    if kinds:
        query = query.where(_calls.job_id.in_(sa.select(jobs.c.id).where(jobs.c.kind.in_(kinds))))
    rows = connection.execute(query.group_by(_calls.model).order_by(_calls.model))
    return [dict(row) for row in rows.mappings()]


def _sum(
    value: sa.ColumnElement[Any], condition: sa.ColumnElement[bool] | None = None
) -> sa.ColumnElement[Any]:
    return sa.func.coalesce(
        sa.func.sum(value if condition is None else sa.case((condition, value))), 0
    )
