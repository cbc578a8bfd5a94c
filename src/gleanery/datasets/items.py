"""A dataset's items: stored a page at a time, and read back as a stream."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core.records import iso, new_id
from gleanery.datasets.catalog import bump_revision
from gleanery.store.batches import rows_where_in
from gleanery.store.database import Database
from gleanery.store.schema import datasets, items

Values = dict[str, Any]

RAW_COLUMNS = ("raw_markdown", "raw_html")
_SIZED = ("extracted_data", "displayed", *RAW_COLUMNS)
_STORED = ("id", "source_url", "page_url")
_BATCH = 1000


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


@dataclass(frozen=True, slots=True)
class StoredItem:
    """An item as it is compared with those of another run."""

    id: str
    page_number: int
    values: Values
    displayed: Values
    link: str | None

    @property
    def shown(self) -> Values:
        return {**self.values, **self.displayed}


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


def size_of(rows: Iterable[Mapping[Any, Any]]) -> int:
    """What these rows of the table count for in their dataset's `size_bytes`."""
    texts = [[row.get(name) for name in _SIZED] for row in rows]
    return len(json.dumps(texts, ensure_ascii=False).encode())


def clear_items(connection: sa.Connection, dataset_id: str) -> None:
    connection.execute(items.delete().where(items.c.dataset_id == dataset_id))
    bump_revision(connection, dataset_id, size_bytes=0)


def stored_keys(connection: sa.Connection, dataset_id: str) -> list[str]:
    query = sa.select(items.c.item_key).where(items.c.dataset_id == dataset_id)
    return list(connection.scalars(query))


def stored_items(
    connection: sa.Connection, dataset_id: str, *, displayed: bool = True
) -> Iterator[StoredItem]:
    """Without `displayed`, the page's wording is left empty, which is quicker."""
    after = (-1, -1)
    while batch := _read_batch(connection, dataset_id, after, _STORED, displayed=displayed):
        yield from map(_to_stored_item, batch)
        after = (batch[-1].page_number, batch[-1].item_index)


def first_page_items(connection: sa.Connection, dataset_id: str) -> list[StoredItem]:
    """Up to a batch of them."""
    batch = _read_batch(connection, dataset_id, (1, -1), _STORED)
    return [_to_stored_item(row) for row in batch if row.page_number == batch[0].page_number]


def stored_by_id(connection: sa.Connection, ids: Sequence[str]) -> Iterator[StoredItem]:
    """In the order given."""
    names = "page_number item_index extracted_data displayed id source_url page_url".split()
    rows = rows_where_in(connection, sa.select(*items.c[tuple(names)]), items.c.id, ids)
    found = {row.id: _to_stored_item(row) for row in rows}
    return (found[id] for id in ids)


def _to_stored_item(row: sa.Row[Any]) -> StoredItem:
    page_number, _, values, displayed, id, link, page_url = tuple(row)
    return StoredItem(id, page_number, values, displayed or {}, link if link != page_url else None)


def retype_items(
    connection: sa.Connection,
    dataset_id: str,
    retype: Callable[[Values, datetime], tuple[Values, Values]],
) -> None:
    """Make each item's values, and what is displayed of them, anew from the page's wording."""
    after, growth = (-1, -1), 0
    update = items.update().where(items.c.id == sa.bindparam("item"))
    while batch := _read_batch(connection, dataset_id, after, ("id", "scraped_at")):
        made = ((row.id, retype(_as_displayed(row), row.scraped_at)) for row in batch)
        changes = [
            {"item": key, "extracted_data": new[0], "displayed": new[1]} for key, new in made
        ]
        connection.execute(update, changes)
        growth += size_of(changes) - size_of(row._mapping for row in batch)
        after = (batch[-1].page_number, batch[-1].item_index)
    bump_revision(connection, dataset_id, size_bytes=datasets.c.size_bytes + growth)


def stream_rows(
    database: Database, dataset_id: str, columns: Sequence[str], *, displayed: bool = False
) -> Iterator[Values]:
    """The rows in the listing's order, each with exactly these columns."""
    raw = [name for name in RAW_COLUMNS if name in columns]
    after = (-1, -1)
    while True:
        with database.read() as connection:
            batch = _read_batch(connection, dataset_id, after, raw)
        yield from (_flatten(row, columns, raw, displayed) for row in batch)
        if len(batch) < _BATCH:
            return
        after = (batch[-1].page_number, batch[-1].item_index)


def stream_rows_by_id(
    database: Database, ids: Sequence[str], columns: Sequence[str], *, displayed: bool = False
) -> Iterator[Values]:
    """As `stream_rows`, for these items in this order."""
    raw = [name for name in RAW_COLUMNS if name in columns]
    query = sa.select(*items.c[("id", "extracted_data", "displayed", *raw)])
    for start in range(0, len(ids), _BATCH):
        wanted = ids[start : start + _BATCH]
        with database.read() as connection:
            found = {row.id: row for row in rows_where_in(connection, query, items.c.id, wanted)}
        yield from (_flatten(found[id], columns, raw, displayed) for id in wanted if id in found)


def _flatten(row: sa.Row[Any], columns: Sequence[str], raw: list[str], displayed: bool) -> Values:
    values = _as_displayed(row) if displayed else row.extracted_data
    values |= {name: getattr(row, name) for name in raw}
    return {name: values.get(name) for name in columns}


def _as_displayed(row: sa.Row[Any]) -> Values:
    return {**row.extracted_data, **row.displayed}


def _read_batch(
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


_LINK_BATCH = 1000
_ROW_BATCH = 100  # each row may hold a whole page
_PLACE = (items.c.page_number, items.c.item_index)


class ItemLink(NamedTuple):
    id: str
    link: str | None
    page_url: str


class EditableItem(NamedTuple):
    id: str
    values: Values
    displayed: Values
    scraped_at: datetime

    @property
    def shown(self) -> Values:
        return {**self.values, **self.displayed}


def stream_links(
    database: Database, dataset_id: str, link_field: str, lacking: Sequence[str]
) -> Iterator[ItemLink]:
    """The items that have none of the `lacking` values, in the listing's order."""
    query = (
        sa.select(*_PLACE, items.c.id, _link_column(link_field).label("link"), items.c.page_url)
        .where(items.c.dataset_id == dataset_id)
        .where(*(items.c.extracted_data[name].as_string().is_(None) for name in lacking))
        .order_by(*_PLACE)
        .limit(_LINK_BATCH)
    )
    after = (-1, -1)
    while True:
        with database.read() as connection:
            batch = connection.execute(query.where(sa.tuple_(*_PLACE) > after)).all()
        yield from (ItemLink(row.id, row.link, row.page_url) for row in batch)
        if len(batch) < _LINK_BATCH:
            return
        after = (batch[-1].page_number, batch[-1].item_index)


def shown_by_link(
    connection: sa.Connection, dataset_id: str, link_field: str, links: Collection[str]
) -> dict[str, Values]:
    """For each of these links that an item has, the page's wording of its values."""
    link = _link_column(link_field)
    query = sa.select(link, items.c.extracted_data, items.c.displayed).where(
        items.c.dataset_id == dataset_id, link.in_(links)
    )
    return {url: {**values, **displayed} for url, values, displayed in connection.execute(query)}


def read_items(connection: sa.Connection, ids: Sequence[str]) -> list[EditableItem]:
    columns = (items.c.id, items.c.extracted_data, items.c.displayed, items.c.scraped_at)
    rows = connection.execute(sa.select(*columns).where(items.c.id.in_(ids)))
    return [EditableItem(*row) for row in rows]


def amend_items(
    connection: sa.Connection,
    dataset_id: str,
    ids: Sequence[str] | None,
    amend: Callable[[EditableItem], EditableItem],
) -> None:
    """Store what `amend` makes of these items, or of all, and keep the dataset's size right."""
    growth = 0
    update = items.update().where(items.c.id == sa.bindparam("item"))
    for batch in _id_batches(connection, dataset_id, ids):
        changes = []
        for old in read_items(connection, batch):
            if (new := amend(old)) != old:
                growth += _size(new) - _size(old)
                changes.append(
                    {"item": old.id, "extracted_data": new.values, "displayed": new.displayed}
                )
        if changes:
            connection.execute(update, changes)
    bump_revision(connection, dataset_id, size_bytes=datasets.c.size_bytes + growth)


def _id_batches(
    connection: sa.Connection, dataset_id: str, ids: Sequence[str] | None
) -> Iterator[Sequence[str]]:
    if ids is not None:
        yield from (ids[at : at + _ROW_BATCH] for at in range(0, len(ids), _ROW_BATCH))
        return
    query = sa.select(*_PLACE, items.c.id).where(items.c.dataset_id == dataset_id)
    query = query.order_by(*_PLACE).limit(_ROW_BATCH)
    after = (-1, -1)
    while batch := connection.execute(query.where(sa.tuple_(*_PLACE) > after)).all():
        yield [row.id for row in batch]
        after = (batch[-1].page_number, batch[-1].item_index)


def _link_column(field: str) -> sa.ColumnElement[Any]:
    # `source_url` has an item's link even where that column is not kept.
    return items.c.source_url if field == "link" else items.c.extracted_data[field].as_string()


def _size(item: EditableItem) -> int:
    return size_of([{"extracted_data": item.values, "displayed": item.displayed}])


Json = dict[str, Any]


def ordered_ids(connection: sa.Connection, dataset: Json) -> list[str]:
    return list(connection.scalars(select_in_order(dataset, "id")))


def items_by_id(connection: sa.Connection, dataset: Json, ids: Sequence[str]) -> list[Json]:
    """In the order given, less any that the dataset does not have."""
    names = [f["name"] for f in dataset["schema"]["fields"] if f["name"] not in RAW_COLUMNS]
    rows = rows_where_in(connection, items.select(), items.c.id, ids)
    found = {row.id: row for row in rows if row.dataset_id == dataset["id"]}
    return [_item_json(found[id], names) for id in ids if id in found]


def select_in_order(dataset: Json, *columns: str) -> sa.Select[Any]:
    query = sa.select(*items.c[columns]).where(items.c.dataset_id == dataset["id"])
    return query.order_by(items.c.page_number, items.c.item_index)


def _item_json(row: sa.Row[Any], names: list[str]) -> Json:
    return {
        **{name: getattr(row, name) for name in ("id", "dataset_id", "page_number", "item_index")},
        "extracted_data": {name: row.extracted_data.get(name) for name in names},
        **{name: getattr(row, name) for name in RAW_COLUMNS},
        "scraped_at": iso(row.scraped_at),
        "source_url": row.source_url,
    }


Item = NewItem  # renamed
