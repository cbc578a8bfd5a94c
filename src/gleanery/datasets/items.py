"""A dataset's items: stored a page at a time, and read back as a stream."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import new_id
from gleanery.datasets.catalog import note_change
from gleanery.store.batches import rows_where_in
from gleanery.store.database import Database
from gleanery.store.schema import datasets, items

Values = dict[str, Any]

RAW_COLUMNS = ("raw_markdown", "raw_html")
_SIZED = ("extracted_data", "displayed", *RAW_COLUMNS)
_STORED = ("id", "source_url", "page_url")
_BATCH = 1000


@dataclass(slots=True)
class Item:
    page_number: int
    item_index: int
    item_key: str
    extracted_data: Values
    displayed: Values
    """The page's wording of each value that typing changed."""
    scraped_at: datetime
    source_url: str | None
    page_url: str
    raw_markdown: str | None = None
    raw_html: str | None = None


@dataclass(frozen=True, slots=True)
class Stored:
    """An item as it is compared with those of another run."""

    id: str
    page_number: int
    values: Values
    displayed: Values
    link: str | None

    @property
    def shown(self) -> Values:
        return {**self.values, **self.displayed}


def store_items(connection: sa.Connection, dataset_id: str, new: Sequence[Item]) -> None:
    """Store these pages' items, in place of any that those pages had."""
    if not new:
        return
    pages = items.c.page_number.in_({item.page_number for item in new})
    connection.execute(items.delete().where(items.c.dataset_id == dataset_id, pages))
    rows = [
        {"id": new_id("item"), "dataset_id": dataset_id}
        | {name: getattr(item, name) for name in Item.__slots__}
        for item in new
    ]
    connection.execute(items.insert(), rows)
    note_change(connection, dataset_id, size_bytes=datasets.c.size_bytes + size_of(rows))


def size_of(rows: Iterable[Mapping[Any, Any]]) -> int:
    """What these rows of the table count for in their dataset's `size_bytes`."""
    texts = [[row.get(name) for name in _SIZED] for row in rows]
    return len(json.dumps(texts, ensure_ascii=False).encode())


def clear_items(connection: sa.Connection, dataset_id: str) -> None:
    connection.execute(items.delete().where(items.c.dataset_id == dataset_id))
    note_change(connection, dataset_id, size_bytes=0)


def stored_keys(connection: sa.Connection, dataset_id: str) -> list[str]:
    query = sa.select(items.c.item_key).where(items.c.dataset_id == dataset_id)
    return list(connection.scalars(query))


def stored_items(
    connection: sa.Connection, dataset_id: str, *, displayed: bool = True
) -> Iterator[Stored]:
    """Without `displayed`, the page's wording is left empty, which is quicker."""
    after = (-1, -1)
    while batch := _batch(connection, dataset_id, after, _STORED, displayed=displayed):
        yield from map(_stored, batch)
        after = (batch[-1].page_number, batch[-1].item_index)


def first_page_items(connection: sa.Connection, dataset_id: str) -> list[Stored]:
    """Up to a batch of them."""
    batch = _batch(connection, dataset_id, (1, -1), _STORED)
    return [_stored(row) for row in batch if row.page_number == batch[0].page_number]


def stored_by_id(connection: sa.Connection, ids: Sequence[str]) -> Iterator[Stored]:
    """In the order given."""
    names = "page_number item_index extracted_data displayed id source_url page_url".split()
    rows = rows_where_in(connection, sa.select(*items.c[tuple(names)]), items.c.id, ids)
    found = {row.id: _stored(row) for row in rows}
    return (found[id] for id in ids)


def _stored(row: sa.Row[Any]) -> Stored:
    page_number, _, values, displayed, id, link, page_url = tuple(row)
    return Stored(id, page_number, values, displayed or {}, link if link != page_url else None)


def retype_items(
    connection: sa.Connection,
    dataset_id: str,
    retype: Callable[[Values, datetime], tuple[Values, Values]],
) -> None:
    """Make each item's values, and what is displayed of them, anew from the page's wording."""
    after, growth = (-1, -1), 0
    update = items.update().where(items.c.id == sa.bindparam("item"))
    while batch := _batch(connection, dataset_id, after, ("id", "scraped_at")):
        made = ((row.id, retype(_as_displayed(row), row.scraped_at)) for row in batch)
        changes = [
            {"item": key, "extracted_data": new[0], "displayed": new[1]} for key, new in made
        ]
        connection.execute(update, changes)
        growth += size_of(changes) - size_of(row._mapping for row in batch)
        after = (batch[-1].page_number, batch[-1].item_index)
    note_change(connection, dataset_id, size_bytes=datasets.c.size_bytes + growth)


def stream_rows(
    database: Database, dataset_id: str, columns: Sequence[str], *, displayed: bool = False
) -> Iterator[Values]:
    """The rows in the listing's order, each with exactly these columns."""
    raw = [name for name in RAW_COLUMNS if name in columns]
    after = (-1, -1)
    while True:
        with database.read() as connection:
            batch = _batch(connection, dataset_id, after, raw)
        yield from (_flat(row, columns, raw, displayed) for row in batch)
        if len(batch) < _BATCH:
            return
        after = (batch[-1].page_number, batch[-1].item_index)


def stream_chosen(
    database: Database, ids: Sequence[str], columns: Sequence[str], *, displayed: bool = False
) -> Iterator[Values]:
    """As `stream_rows`, for these items in this order."""
    raw = [name for name in RAW_COLUMNS if name in columns]
    query = sa.select(*items.c[("id", "extracted_data", "displayed", *raw)])
    for start in range(0, len(ids), _BATCH):
        wanted = ids[start : start + _BATCH]
        with database.read() as connection:
            found = {row.id: row for row in rows_where_in(connection, query, items.c.id, wanted)}
        yield from (_flat(found[id], columns, raw, displayed) for id in wanted if id in found)


def _flat(row: sa.Row[Any], columns: Sequence[str], raw: list[str], displayed: bool) -> Values:
    values = _as_displayed(row) if displayed else row.extracted_data
    values |= {name: getattr(row, name) for name in raw}
    return {name: values.get(name) for name in columns}


def _as_displayed(row: sa.Row[Any]) -> Values:
    return {**row.extracted_data, **row.displayed}


def _batch(
    connection: sa.Connection,
    dataset_id: str,
    after: tuple[int, int],
    extra: Sequence[str],
    *,
    displayed: bool = True,
) -> Sequence[sa.Row[Any]]:
    place = (items.c.page_number, items.c.item_index)
    wording = items.c.displayed if displayed else sa.null()
    query = (
        sa.select(*place, items.c.extracted_data, wording, *(items.c[n] for n in extra))
        .where(items.c.dataset_id == dataset_id, sa.tuple_(*place) > after)
        .order_by(*place)
        .limit(_BATCH)
    )
    return connection.execute(query).all()
