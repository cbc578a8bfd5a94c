"""What the workspace remembers of collecting: the topic, the taxonomy and the dataset."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.matching.relevance.categories import Category
from gleanery.matching.relevance.wording import DEFAULT_TOPIC
from gleanery.store.database import clock, upsert
from gleanery.store.schema import collect_state

_ONLY = "workspace"
_STAMP_LENGTH = 16


class State(NamedTuple):
    topic: str = DEFAULT_TOPIC
    taxonomy: tuple[Category, ...] = ()
    dataset_id: str | None = None


def read_state(connection: sa.Connection) -> State:
    row = connection.execute(collect_state.select()).first()
    return _state_of(row) if row else State()


def take_turn(connection: sa.Connection, **changes: Any) -> State:
    """Every writer of the collect tables calls this first, and so waits for the one before."""
    values = {"id": _ONLY, **changes}
    insert = upsert(connection, collect_state).values(values)
    locking = insert.on_conflict_do_update(index_elements=["id"], set_=values)
    return _state_of(connection.execute(locking.returning(collect_state)).one())


def now(connection: sa.Connection) -> datetime:
    return datetime.fromtimestamp(clock(connection), UTC)


def as_text(moment: datetime) -> str:
    """Of one length, so that such texts sort as their times do."""
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _state_of(row: sa.Row[Any]) -> State:
    taxonomy = tuple(Category(*pair) for pair in row.taxonomy or ())
    return State(row.topic or DEFAULT_TOPIC, taxonomy, row.dataset_id)


def stamp_of(value: object) -> str:
    """A topic's starts `judged_for` on every row that was judged for it."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:_STAMP_LENGTH]


def is_scored_for(topic: str, table: sa.FromClause) -> sa.ColumnElement[bool]:
    """Whether a source's links, or a candidate's page, were last scored for this topic."""
    return sa.func.coalesce(table.c.judged_for, "").startswith(stamp_of(topic))


def ask_to_rescore(connection: sa.Connection, table: sa.Table, *chosen: Any) -> None:
    """Only the topic's stamp is kept, so that the scores stand until there are new ones."""
    marked = sa.func.substr(table.c.judged_for, 1, _STAMP_LENGTH, type_=sa.Text) + " again"
    connection.execute(table.update().where(*chosen).values(judged_for=marked))


def awaits_score(topic: str, table: sa.FromClause) -> sa.ColumnElement[bool]:
    return (table.c.status == "done") & ~is_scored_for(topic, table)
