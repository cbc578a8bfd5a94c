"""What collecting remembers: each job's arguments and counts, and the topic and taxonomy."""

import hashlib
import json
from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from gleanery.collect.options import DEFAULT_HTML_TOKENS, DEFAULT_RELEVANCY
from gleanery.fetch.options import Execution
from gleanery.matching.relevance import DEFAULT_TOPIC, Category
from gleanery.store.database import database_time, save_row
from gleanery.store.schema import classify_candidates, collect_sources, collect_state

Phase = Literal["collect", "classify"]
"""Also the kinds of job."""

TABLES: dict[Phase, sa.Table] = {"collect": collect_sources, "classify": classify_candidates}
ROW_NOUNS: dict[Phase, str] = {"collect": "source", "classify": "candidate"}
OTHER_PHASE: dict[Phase, Phase] = {"collect": "classify", "classify": "collect"}
BLOCKED = ("blocked", "login")
"""The values of `page_status` for a page that the site holds back."""

_ROW_ID = "workspace"
_STAMP_LENGTH = 16


class CollectRequest(BaseModel):
    phase: Phase
    limit: int
    workers: int
    execution: Execution
    proxy: str | None
    model: str | None
    notices: list[str]
    asked_at: str
    """A retry or a refresh takes only what was last tried before this."""
    retry_errors: bool = False
    refresh: bool = False
    label: str | None = None
    relevancy: float = DEFAULT_RELEVANCY
    max_html_tokens: int = DEFAULT_HTML_TOKENS


class CollectCounts(BaseModel):
    """What one job has done so far."""

    done: int = 0
    unfetched: int = 0
    unanswered: int = 0
    """Those of the unfetched for which no server answered at all."""
    unread: int = 0
    """Those that were fetched, but could not be read or judged."""
    rescored: int = 0
    links: int = 0
    promoted: int = 0
    problems: list[str] = []
    """The first few failures that make the run incomplete."""

    @property
    def tried(self) -> int:
        return self.done + self.unfetched + self.unread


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
    return _state_from_row(save_row(connection, collect_state, id=_ROW_ID, **changes))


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
