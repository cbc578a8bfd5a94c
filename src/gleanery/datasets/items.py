"""Stores, amends and reads a dataset's items.

An item has typed values, and `displayed`: the page's own wording of those that typing changed.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core.records import iso, new_id
from gleanery.datasets.catalog import bump_revision
from gleanery.datasets.schemas import DatasetInfo, FieldInfo, ItemInfo
from gleanery.store.batches import split_batches, update_rows
from gleanery.store.database import Database
from gleanery.store.schema import datasets, items

Values = dict[str, Any]
RAW_COLUMNS = ("raw_markdown", "raw_html")

_SIZED = ("extracted_data", "displayed", *RAW_COLUMNS)
_COMPARED = ("id", "source_url", "page_url", "extracted_data")
_BATCH = 1000
_AMEND_BATCH = 100  # each row may hold a whole page
_POSITION = (items.c.page_number, items.c.item_index)


@dataclass(slots=True)
class NewItem:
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


class StoredItem(NamedTuple):
    """An item as it is compared with those of another run."""

    id: str
    page_number: int
    values: Values
    displayed: Values
    link: str | None

    @property
    def shown(self) -> Values:
        return {**self.values, **self.displayed}


class EditableItem(NamedTuple):
    id: str
    values: Values
    displayed: Values
    scraped_at: datetime

    @property
    def shown(self) -> Values:
        return {**self.values, **self.displayed}


class ItemLink(NamedTuple):
    id: str
    link: str | None
    page_url: str


def without_raw(fields: Sequence[FieldInfo]) -> list[FieldInfo]:
    return [field for field in fields if field["name"] not in RAW_COLUMNS]


def store_items(connection: sa.Connection, dataset_id: str, new: Sequence[NewItem]) -> None:
    """Store these pages' items, in place of any that those pages had."""
    if not new:
        return
    pages = items.c.page_number.in_({item.page_number for item in new})
    connection.execute(items.delete().where(items.c.dataset_id == dataset_id, pages))
    rows = [
        {"id": new_id("item"), "dataset_id": dataset_id}
        | {name: getattr(item, name) for name in NewItem.__slots__}
        for item in new
    ]
    connection.execute(items.insert(), rows)
    bump_revision(connection, dataset_id, size_bytes=datasets.c.size_bytes + size_of(rows))


def clear_items(connection: sa.Connection, dataset_id: str) -> None:
    connection.execute(items.delete().where(items.c.dataset_id == dataset_id))
    bump_revision(connection, dataset_id, size_bytes=0)


def amend_items(
    connection: sa.Connection,
    dataset_id: str,
    ids: Sequence[str] | None,
    amend: Callable[[EditableItem], EditableItem],
) -> None:
    """Store what `amend` makes of these items, or of all, and keep the dataset's size right."""
    all_ids = (row.id for row in _read_all(connection, select_in_order(dataset_id, "id")))
    waiting, growth = iter(all_ids if ids is None else ids), 0
    while batch := list(islice(waiting, _AMEND_BATCH)):
        before, after = {}, {}
        for old in read_items(connection, batch):
            if (new := amend(old)) != old:
                before[old.id] = {"extracted_data": old.values, "displayed": old.displayed}
                after[old.id] = {"extracted_data": new.values, "displayed": new.displayed}
        update_rows(connection, items, after)
        growth += size_of(after.values()) - size_of(before.values())
    bump_revision(connection, dataset_id, size_bytes=datasets.c.size_bytes + growth)


def retype_items(
    connection: sa.Connection,
    dataset_id: str,
    retype: Callable[[Values, datetime], tuple[Values, Values]],
) -> None:
    """Replace each item's values and `displayed` with what `retype` makes of the page's wording."""

    def amend(item: EditableItem) -> EditableItem:
        return EditableItem(item.id, *retype(item.shown, item.scraped_at), item.scraped_at)

    amend_items(connection, dataset_id, None, amend)


def size_of(rows: Iterable[Mapping[Any, Any]]) -> int:
    """The bytes that these rows of the `items` table add to their dataset's `size_bytes`."""
    texts = [[row.get(name) for name in _SIZED] for row in rows]
    return len(json.dumps(texts, ensure_ascii=False).encode())


def select_in_order(dataset_id: str, *columns: str) -> sa.Select[Any]:
    """These columns of a dataset's items, in the listing's order."""
    query = sa.select(*items.c[columns]).where(items.c.dataset_id == dataset_id)
    return query.order_by(*_POSITION)


def stream_rows(
    database: Database,
    dataset_id: str,
    ids: Sequence[str] | None,
    columns: Sequence[str],
    displayed: bool,
) -> Iterator[Values]:
    """These items in this order, or all in the listing's order, each with exactly these columns."""
    return (values for values, _ in stream_items(database, dataset_id, ids, columns, displayed))


def stream_items(
    database: Database,
    dataset_id: str,
    ids: Sequence[str] | None,
    columns: Sequence[str],
    displayed: bool,
    *others: str,
) -> Iterator[tuple[Values, sa.Row[Any]]]:
    """What `stream_rows` gives, each with its stored row, which has the `others` columns."""
    raw = [name for name in RAW_COLUMNS if name in columns]
    names = ("id", "extracted_data", "displayed", *raw, *others)
    if ids is None:
        rows = _read_all(database, select_in_order(dataset_id, *names))
    else:
        rows = _read_by_id(database, sa.select(*items.c[names]), ids)
    for row in rows:
        values = row.extracted_data | row.displayed if displayed else row.extracted_data
        values |= {name: getattr(row, name) for name in raw}
        yield {name: values.get(name) for name in columns}, row


def stream_links(
    database: Database, dataset_id: str, link_field: str, lacking: Sequence[str]
) -> Iterator[ItemLink]:
    """The items that have none of the `lacking` values, in the listing's order."""
    query = (
        select_in_order(dataset_id, "id", "page_url")
        .add_columns(_link_column(link_field).label("link"))
        .where(*(items.c.extracted_data[name].as_string().is_(None) for name in lacking))
    )
    return (ItemLink(row.id, row.link, row.page_url) for row in _read_all(database, query))


def stored_keys(connection: sa.Connection, dataset_id: str) -> list[str]:
    query = sa.select(items.c.item_key).where(items.c.dataset_id == dataset_id)
    return list(connection.scalars(query))


def stored_items(
    connection: sa.Connection, dataset_id: str, *, displayed: bool = True
) -> Iterator[StoredItem]:
    """All items, in order. Without `displayed` the page's wording is left out, which is quicker."""
    wording = items.c.displayed if displayed else sa.null()
    query = select_in_order(dataset_id, *_COMPARED).add_columns(wording)
    return map(_to_stored_item, _read_all(connection, query))


def first_page_items(connection: sa.Connection, dataset_id: str) -> list[StoredItem]:
    """The items of the first page that the run itself read, up to one batch."""
    query = select_in_order(dataset_id, *_COMPARED, "displayed").where(items.c.page_number >= 1)
    batch = list(islice(_read_all(connection, query), _BATCH))
    return [_to_stored_item(row) for row in batch if row.page_number == batch[0].page_number]


def stored_by_id(connection: sa.Connection, ids: Sequence[str]) -> Iterator[StoredItem]:
    query = sa.select(*items.c[_COMPARED], items.c.displayed, *_POSITION)
    return map(_to_stored_item, _read_by_id(connection, query, ids))


def items_by_id(
    connection: sa.Connection, dataset: DatasetInfo, ids: Sequence[str]
) -> list[ItemInfo]:
    """The items in the order given, without any that the dataset does not have."""
    names = [field["name"] for field in without_raw(dataset["schema"]["fields"])]
    return [
        {
            "id": row.id,
            "dataset_id": row.dataset_id,
            "page_number": row.page_number,
            "item_index": row.item_index,
            "extracted_data": {name: row.extracted_data.get(name) for name in names},
            "raw_markdown": row.raw_markdown,
            "raw_html": row.raw_html,
            "scraped_at": iso(row.scraped_at),
            "source_url": row.source_url,
        }
        for row in _read_by_id(connection, items.select(), ids)
        if row.dataset_id == dataset["id"]
    ]


def read_items(connection: sa.Connection, ids: Sequence[str]) -> list[EditableItem]:
    columns = (items.c.id, items.c.extracted_data, items.c.displayed, items.c.scraped_at)
    rows = connection.execute(sa.select(*columns).where(items.c.id.in_(ids)))
    return [EditableItem(*row) for row in rows]


def shown_by_link(
    connection: sa.Connection, dataset_id: str, link_field: str, links: Collection[str]
) -> dict[str, Values]:
    """For each of these links that an item has, the page's wording of its values."""
    link = _link_column(link_field)
    query = sa.select(link, items.c.extracted_data, items.c.displayed).where(
        items.c.dataset_id == dataset_id, link.in_(links)
    )
    return {url: {**values, **displayed} for url, values, displayed in connection.execute(query)}


def _to_stored_item(row: sa.Row[Any]) -> StoredItem:
    id, link, page_url, values, displayed, page_number, _ = tuple(row)
    return StoredItem(id, page_number, values, displayed or {}, link if link != page_url else None)


def _link_column(field: str) -> sa.ColumnElement[Any]:
    # `source_url` has an item's link even where that column is not kept.
    return items.c.source_url if field == "link" else items.c.extracted_data[field].as_string()


def _read_all(source: Database | sa.Connection, query: sa.Select[Any]) -> Iterator[sa.Row[Any]]:
    """The rows of a `select_in_order` query. A database is read in one transaction per batch."""
    query, after = query.add_columns(*_POSITION).limit(_BATCH), (-1, -1)
    while True:
        with _connect(source) as connection:
            batch = connection.execute(query.where(sa.tuple_(*_POSITION) > after)).all()
        yield from batch
        if len(batch) < _BATCH:
            return
        after = (batch[-1].page_number, batch[-1].item_index)


def _read_by_id(
    source: Database | sa.Connection, query: sa.Select[Any], ids: Sequence[str]
) -> Iterator[sa.Row[Any]]:
    """In the order given, without those that have been deleted."""
    for batch in split_batches(ids):
        with _connect(source) as connection:
            found = {row.id: row for row in connection.execute(query.where(items.c.id.in_(batch)))}
        yield from (found[id] for id in batch if id in found)


def _connect(source: Database | sa.Connection) -> AbstractContextManager[sa.Connection]:
    return source.read() if isinstance(source, Database) else nullcontext(source)
