"""A dataset's items by their ids, and all of them as a frame."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import iso
from gleanery.datasets.frames import Frame
from gleanery.datasets.items import RAW_COLUMNS
from gleanery.store.batches import rows_where_in
from gleanery.store.schema import items

Json = dict[str, Any]


def ordered_ids(connection: sa.Connection, dataset: Json) -> list[str]:
    return list(connection.scalars(_in_order(dataset, "id")))


def frame_of(connection: sa.Connection, dataset: Json) -> Frame:
    fields = [field for field in dataset["schema"]["fields"] if field["name"] not in RAW_COLUMNS]
    query = _in_order(dataset, "id", "extracted_data").execution_options(yield_per=5_000)
    return Frame(fields, ((row.id, row.extracted_data) for row in connection.execute(query)))


def items_by_id(connection: sa.Connection, dataset: Json, ids: Sequence[str]) -> list[Json]:
    """In the order given, less any that the dataset does not have."""
    names = [f["name"] for f in dataset["schema"]["fields"] if f["name"] not in RAW_COLUMNS]
    rows = rows_where_in(connection, items.select(), items.c.id, ids)
    found = {row.id: row for row in rows if row.dataset_id == dataset["id"]}
    return [_as_json(found[id], names) for id in ids if id in found]


def _in_order(dataset: Json, *columns: str) -> sa.Select[Any]:
    query = sa.select(*items.c[columns]).where(items.c.dataset_id == dataset["id"])
    return query.order_by(items.c.page_number, items.c.item_index)


def _as_json(row: sa.Row[Any], names: list[str]) -> Json:
    return {
        **{name: getattr(row, name) for name in ("id", "dataset_id", "page_number", "item_index")},
        "extracted_data": {name: row.extracted_data.get(name) for name in names},
        **{name: getattr(row, name) for name in RAW_COLUMNS},
        "scraped_at": iso(row.scraped_at),
        "source_url": row.source_url,
    }
