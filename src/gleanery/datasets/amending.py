"""Adds values to items that are stored already, and finds the items by their links."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.datasets.catalog import note_change
from gleanery.datasets.items import Values, size_of
from gleanery.store.database import Database
from gleanery.store.schema import datasets, items

_LINK_BATCH = 1000
_ROW_BATCH = 100  # each row may hold a whole page
_PLACE = (items.c.page_number, items.c.item_index)


class Linked(NamedTuple):
    id: str
    link: str | None
    page_url: str


class Amendable(NamedTuple):
    id: str
    values: Values
    displayed: Values
    scraped_at: datetime

    @property
    def shown(self) -> Values:
        return {**self.values, **self.displayed}


def links_of(
    database: Database, dataset_id: str, link_field: str, lacking: Sequence[str]
) -> Iterator[Linked]:
    """The items that have none of the `lacking` values, in the listing's order."""
    query = (
        sa.select(*_PLACE, items.c.id, _link(link_field).label("link"), items.c.page_url)
        .where(items.c.dataset_id == dataset_id)
        .where(*(items.c.extracted_data[name].as_string().is_(None) for name in lacking))
        .order_by(*_PLACE)
        .limit(_LINK_BATCH)
    )
    after = (-1, -1)
    while True:
        with database.read() as connection:
            batch = connection.execute(query.where(sa.tuple_(*_PLACE) > after)).all()
        yield from (Linked(row.id, row.link, row.page_url) for row in batch)
        if len(batch) < _LINK_BATCH:
            return
        after = (batch[-1].page_number, batch[-1].item_index)


def shown_by_link(
    connection: sa.Connection, dataset_id: str, link_field: str, links: Collection[str]
) -> dict[str, Values]:
    """For each of these links that an item has, the page's wording of its values."""
    link = _link(link_field)
    query = sa.select(link, items.c.extracted_data, items.c.displayed).where(
        items.c.dataset_id == dataset_id, link.in_(links)
    )
    return {url: {**values, **displayed} for url, values, displayed in connection.execute(query)}


def read_items(connection: sa.Connection, ids: Sequence[str]) -> list[Amendable]:
    columns = (items.c.id, items.c.extracted_data, items.c.displayed, items.c.scraped_at)
    rows = connection.execute(sa.select(*columns).where(items.c.id.in_(ids)))
    return [Amendable(*row) for row in rows]


def amend_items(
    connection: sa.Connection,
    dataset_id: str,
    ids: Sequence[str] | None,
    amend: Callable[[Amendable], Amendable],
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
    note_change(connection, dataset_id, size_bytes=datasets.c.size_bytes + growth)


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


def _link(field: str) -> sa.ColumnElement[Any]:
    # `source_url` has an item's link even where that column is not kept.
    return items.c.source_url if field == "link" else items.c.extracted_data[field].as_string()


def _size(item: Amendable) -> int:
    return size_of([{"extracted_data": item.values, "displayed": item.displayed}])
