"""What the workspace remembers of collecting: the topic, the taxonomy and the dataset."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.matching.relevance import DEFAULT_TOPIC, Category
from gleanery.store.database import clock, upsert
from gleanery.store.schema import collect_state

_ROW_ID = "workspace"
_STAMP_LENGTH = 16


class CollectState(NamedTuple):
    topic: str = DEFAULT_TOPIC
    taxonomy: tuple[Category, ...] = ()
    dataset_id: str | None = None


def read_state(connection: sa.Connection) -> CollectState:
    row = connection.execute(collect_state.select()).first()
    return _state_from_row(row) if row else CollectState()


def acquire_write_lock(connection: sa.Connection, **changes: Any) -> CollectState:
    """Lock the state's row, apply any `changes`, and return the state.

    Every writer of the collect tables calls this first, and so waits for the one before.
    """
    values = {"id": _ROW_ID, **changes}
    insert = upsert(connection, collect_state).values(values)
    locking = insert.on_conflict_do_update(index_elements=["id"], set_=values)
    return _state_from_row(connection.execute(locking.returning(collect_state)).one())


def database_time(connection: sa.Connection) -> datetime:
    return datetime.fromtimestamp(clock(connection), UTC)


def timestamp(connection: sa.Connection) -> str:
    return format_time(database_time(connection))


def format_time(moment: datetime) -> str:
    """Always of the same length, so that the texts sort as their times do."""
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _state_from_row(row: sa.Row[Any]) -> CollectState:
    taxonomy = tuple(Category(*pair) for pair in row.taxonomy or ())
    return CollectState(row.topic or DEFAULT_TOPIC, taxonomy, row.dataset_id)


def make_stamp(value: object) -> str:
    """A short hash. `judged_for` starts with that of the topic that the row was judged for."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:_STAMP_LENGTH]


def is_scored_for(topic: str, table: sa.FromClause) -> sa.ColumnElement[bool]:
    """Whether a source's links, or a candidate's page, were last scored for this topic."""
    return sa.func.coalesce(table.c.judged_for, "").startswith(make_stamp(topic))


def ask_to_rescore(connection: sa.Connection, table: sa.Table, *chosen: Any) -> None:
    """Mark rows as stale. They keep the topic's stamp, so their scores stand until replaced."""
    marked = sa.func.substr(table.c.judged_for, 1, _STAMP_LENGTH, type_=sa.Text) + " again"
    connection.execute(table.update().where(*chosen).values(judged_for=marked))


def awaits_score(topic: str, table: sa.FromClause) -> sa.ColumnElement[bool]:
    return (table.c.status == "done") & ~is_scored_for(topic, table)
