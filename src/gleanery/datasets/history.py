"""A recipe's datasets over time: carrying rows forward in append mode, and deleting old ones."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import new_id
from gleanery.datasets.catalog import bump_revision
from gleanery.datasets.items import RAW_COLUMNS, EditableItem, StoredItem, amend_items, size_of
from gleanery.datasets.pairing import ID_NAME, ITEM_LINK, Pairing, scratch_database
from gleanery.datasets.renames import rename_keys
from gleanery.datasets.schemas import DatasetInfo, FieldInfo
from gleanery.extract.details.plan import ERROR
from gleanery.store.schema import datasets, items, recipes

EARLIER_RUN = 0
"""The page number of a row that this run did not see."""

_BATCH = 500


def carry_over(connection: sa.Connection, earlier: DatasetInfo, dataset: DatasetInfo) -> int:
    """Copy the earlier dataset's rows that this one lacks to its start. Returns how many."""
    count, size, held = 0, 0, set[str]()
    with scratch_database() as scratch:
        pairing = Pairing(connection, scratch, earlier, dataset)
        _keep_details(connection, pairing, dataset)
        gone = _find_rows_to_carry(pairing, dataset)
        while batch := list(islice(gone, _BATCH)):
            positions = {item.id: position for position, item in enumerate(batch, count)}
            size += _copy_items(connection, positions, dataset["id"], pairing.renames)
            count += len(batch)
            for item in batch:
                held.update(name for name, value in item.values.items() if value is not None)
    fields = dataset["schema"]["fields"]
    names = {field["name"] for field in fields}
    older = (field for field in pairing.earlier_fields if field["name"] not in names)
    if count:
        held.update(RAW_COLUMNS)
    bump_revision(
        connection,
        dataset["id"],
        fields=[*fields, *(field for field in older if field["name"] in held)],
        total_items=datasets.c.total_items + count,
        size_bytes=datasets.c.size_bytes + size,
    )
    return count


def find_type_clashes(earlier: Sequence[FieldInfo], later: Sequence[FieldInfo]) -> list[str]:
    """The fields whose values in the two datasets could not share a column."""
    kinds = {field["name"]: (field["type"], field.get("multiple")) for field in earlier}
    return [
        field["name"]
        for field in later
        if kinds.get(field["name"]) not in (None, (field["type"], field.get("multiple")))
    ]


def prune(connection: sa.Connection, recipe_id: str, keep: int) -> None:
    """Keep the last complete datasets, and the incomplete ones among the last runs.

    The last complete one that has rows always stays, since a site may say "no results" in error.
    """
    query = sa.select(datasets.c.id, datasets.c.status, datasets.c.total_items).where(
        datasets.c.recipe_id == recipe_id, datasets.c.status != "in_progress"
    )
    ended = connection.execute(query.order_by(datasets.c.id.desc())).all()
    complete = [row for row in ended if row.status == "complete"]
    kept = complete[:keep] + [row for row in complete if row.total_items][:1]
    delete_datasets(connection, recipe_id, [row.id for row in ended[keep:] if row not in kept])


def delete_datasets(connection: sa.Connection, recipe_id: str, ids: Sequence[str]) -> None:
    """Delete these datasets of a recipe, and the vectors that only they used."""
    own = datasets.select().where(datasets.c.recipe_id == recipe_id)
    embedded = connection.execute(own.where(datasets.c.embedded_revision.is_not(None))).all()
    hashes = {key for row in embedded if row.id in ids for key in _text_hashes(connection, row)}
    for dataset_id in ids:
        connection.execute(datasets.delete().where(datasets.c.id == dataset_id))
    if hashes:
        _delete_unused_vectors(connection, recipe_id, hashes)


def _find_rows_to_carry(pairing: Pairing, dataset: DatasetInfo) -> Iterator[StoredItem]:
    """The earlier rows that this run did not see.

    Unless rows have an id, a link or a stated key, the same name with another date is another row,
    as in a table of each day's readings.
    """
    key = pairing.key
    is_by_address = len(key) == 1 and (key[0] == ITEM_LINK or ID_NAME.search(key[0]))
    if not (is_by_address or "key" in dataset["metadata"]):
        dates = [field["name"] for field in pairing.survey.steady if field["type"] == "date"]
        pairing.unpair(
            old.id
            for old, new in pairing.unequal_pairs()
            if any(old.values.get(name) != new.values.get(name) for name in dates)
        )
    return pairing.removed()


def _copy_items(
    connection: sa.Connection, positions: dict[str, int], dataset_id: str, renames: dict[str, str]
) -> int:
    """Copy items, by id, to these places among a dataset's earlier rows. Returns their size."""
    rows = connection.execute(items.select().where(items.c.id.in_(positions))).mappings()
    copies = [
        {**row, "dataset_id": dataset_id, "page_number": EARLIER_RUN}
        | {"id": new_id("item"), "item_index": positions[row["id"]]}
        | {part: rename_keys(row[part], renames) for part in ("extracted_data", "displayed")}
        for row in rows
    ]
    connection.execute(items.insert(), copies)
    return size_of(copies)


def _keep_details(connection: sa.Connection, pairing: Pairing, dataset: DatasetInfo) -> None:
    """A row whose detail page failed this time keeps what that page said before."""
    names = {f["name"] for f in dataset["schema"]["fields"] if f.get("detail")} - {ERROR}
    pairs = pairing.unequal_pairs() if names else ()
    before = {new.id: old for old, new in pairs if new.values.get(ERROR)}

    def restore(item: EditableItem) -> EditableItem:
        old = before[item.id]
        values, displayed = (
            {name: held[name] for name in names & held.keys()}
            for held in (old.values, old.displayed)
        )
        return item._replace(values=item.values | values, displayed=item.displayed | displayed)

    amend_items(connection, dataset["id"], list(before), restore)


def _delete_unused_vectors(connection: sa.Connection, recipe_id: str, hashes: set[str]) -> None:
    """Keep those that the listing's other datasets use. A search remakes any that it lacks."""
    from gleanery.store.vectors import delete_vectors  # NumPy is slow to import

    source_id = sa.select(recipes.c.source_id).where(recipes.c.id == recipe_id).scalar_subquery()
    of_listing = sa.select(recipes.c.id).where(recipes.c.source_id == source_id)
    newest = sa.select(sa.func.max(datasets.c.id)).group_by(datasets.c.recipe_id)
    in_use = datasets.c.embedded_revision.is_not(None) | datasets.c.id.in_(newest)
    query = datasets.select().where(datasets.c.recipe_id.in_(of_listing), in_use)
    for row in connection.execute(query).all():
        hashes.difference_update(_text_hashes(connection, row))
    delete_vectors(connection, hashes)


def _text_hashes(connection: sa.Connection, dataset: sa.Row[Any]) -> Iterator[str]:
    from gleanery.datasets.views import load_frame, texts_to_embed
    from gleanery.store.vectors import text_hash  # NumPy is slow to import

    return map(text_hash, texts_to_embed(load_frame(connection, dataset.id, dataset.fields)))
