"""Reads and writes many rows: by id, within the limit on parameters, or a page at a time."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, TypeVar

import sqlalchemy as sa

from gleanery.core.records import ResultPage
from gleanery.store.database import Database

ROWS_PER_WRITE = 1_000

_KEYS_PER_QUERY = 5_000
_PAUSE_SECONDS = 0.12  # a writer that waits for SQLite looks again every 0.1 s
Item = TypeVar("Item")


def split_batches(items: Sequence[Item]) -> list[Sequence[Item]]:
    """Split into batches that a short transaction can write. No items give one empty batch."""
    starts = range(0, len(items) or 1, ROWS_PER_WRITE)
    return [items[start : start + ROWS_PER_WRITE] for start in starts]


@contextmanager
def write_batch(database: Database, number: int) -> Iterator[sa.Connection]:
    """One of a series of transactions. SQLite queues no writers, so a pause lets them in."""
    if number and database.is_sqlite:
        time.sleep(_PAUSE_SECONDS)
    with database.write() as connection:
        yield connection


def rows_where_in(
    connection: sa.Connection,
    query: sa.Select[Any],
    column: sa.ColumnElement[Any],
    keys: Iterable[Any],
) -> Iterator[sa.Row[Any]]:
    """The rows whose `column` is one of the keys, however many those are."""
    wanted = sorted(set(keys))
    for start in range(0, len(wanted), _KEYS_PER_QUERY):
        batch = wanted[start : start + _KEYS_PER_QUERY]
        yield from connection.execute(query.where(column.in_(batch))).all()


def insert_rows(
    connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]
) -> None:
    if rows:
        connection.execute(table.insert(), rows)


def update_rows(
    connection: sa.Connection, table: sa.Table, changes: Mapping[Any, Mapping[str, Any]]
) -> None:
    """`changes` holds new values by primary key."""
    (key,) = table.primary_key.columns
    update = table.update().where(key == sa.bindparam("row_id"))
    rows = ({"row_id": row_id, **values} for row_id, values in changes.items() if values)
    # One statement serves the rows that change the same columns.
    for _, alike in groupby(sorted(rows, key=sorted), key=sorted):
        connection.execute(update, list(alike))


def changed_values(row: sa.Row[Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the wanted values that the row does not have already."""
    return {name: value for name, value in wanted.items() if getattr(row, name) != value}


def select_page(
    connection: sa.Connection, query: sa.Select[Any], limit: int | None, offset: int
) -> ResultPage[sa.Row[Any]]:
    """One page of the query's rows, with the total of all pages."""
    rows = connection.execute(query.limit(limit).offset(offset)).all()
    is_past_end = offset and not rows
    is_last_page = limit is None or len(rows) < limit
    if is_last_page and not is_past_end:
        return ResultPage(rows, offset + len(rows))
    counting = sa.select(sa.func.count()).select_from(query.order_by(None).subquery())
    return ResultPage(rows, connection.execute(counting).scalar_one())
