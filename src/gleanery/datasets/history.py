"""A recipe's datasets over time: carrying rows forward, and letting old datasets go."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import new_id
from gleanery.datasets.amending import Amendable, amend_items
from gleanery.datasets.catalog import note_change
from gleanery.datasets.deleting import delete_datasets
from gleanery.datasets.items import RAW_COLUMNS, Stored, size_of
from gleanery.datasets.pairing import Pairing, pairing_of
from gleanery.datasets.roles import renamed
from gleanery.extract.details.plan import ERROR
from gleanery.store.schema import datasets, items

EARLIER_RUN = 0
"""The page number of a row that this run did not see."""
_BATCH = 500


def carry_over(connection: sa.Connection, earlier: dict[str, Any], dataset: dict[str, Any]) -> int:
    """Put before the dataset's rows those of the earlier one that it lacks. Returns how many."""
    count, size, held = 0, 0, set[str]()
    with pairing_of(connection, earlier, dataset) as pairing:
        _keep_details(connection, pairing, dataset)
        gone = _not_seen_again(pairing, dataset)
        while batch := list(islice(gone, _BATCH)):
            places = {item.id: position for position, item in enumerate(batch, count)}
            size += _copy(connection, places, dataset["id"], pairing.renames)
            count += len(batch)
            held.update(
                n for item in batch for n, value in item.values.items() if value is not None
            )
    fields = dataset["schema"]["fields"]
    names = {field["name"] for field in fields}
    older = (field for field in pairing.earlier_fields if field["name"] not in names)
    held.update(RAW_COLUMNS if count else ())
    note_change(
        connection,
        dataset["id"],
        fields=[*fields, *(field for field in older if field["name"] in held)],
        total_items=datasets.c.total_items + count,
        size_bytes=datasets.c.size_bytes + size,
    )
    return count


def clashes(earlier: Sequence[dict[str, Any]], later: Sequence[dict[str, Any]]) -> list[str]:
    """The fields whose values in the two datasets could not share a column."""
    kinds = {field["name"]: (field["type"], field.get("multiple")) for field in earlier}
    return [
        field["name"]
        for field in later
        if kinds.get(field["name"]) not in (None, (field["type"], field.get("multiple")))
    ]


def prune(connection: sa.Connection, recipe_id: str, keep: int) -> int:
    """Keep the last complete datasets, and the incomplete ones among the last runs.

    The last complete one that has rows always stays, since a site may say "no results" in error.
    """
    query = sa.select(datasets.c.id, datasets.c.status, datasets.c.total_items).where(
        datasets.c.recipe_id == recipe_id, datasets.c.status != "in_progress"
    )
    ended = connection.execute(query.order_by(datasets.c.id.desc())).all()
    complete = [row for row in ended if row.status == "complete"]
    kept = complete[:keep] + [row for row in complete if row.total_items][:1]
    doomed = [row.id for row in ended[keep:] if row not in kept]
    delete_datasets(connection, recipe_id, doomed)
    return len(doomed)


def _not_seen_again(pairing: Pairing, dataset: dict[str, Any]) -> Iterator[Stored]:
    """A name with another date is another row, as in a table of each day's readings."""
    if not (pairing.is_by_address or "key" in dataset["metadata"]):
        dates = pairing.dates
        pairing.unpair(
            old.id
            for old, new in pairing.unequal_pairs()
            if any(old.values.get(name) != new.values.get(name) for name in dates)
        )
    return pairing.removed()


def _copy(
    connection: sa.Connection, places: dict[str, int], dataset_id: str, renames: dict[str, str]
) -> int:
    """Copy items, by id, to these places among a dataset's earlier rows. Returns their size."""
    rows = connection.execute(items.select().where(items.c.id.in_(places))).mappings()
    copies = [
        {**row, "dataset_id": dataset_id, "page_number": EARLIER_RUN}
        | {"id": new_id("item"), "item_index": places[row["id"]]}
        | {part: renamed(row[part], renames) for part in ("extracted_data", "displayed")}
        for row in rows
    ]
    connection.execute(items.insert(), copies)
    return size_of(copies)


def _keep_details(connection: sa.Connection, pairing: Pairing, dataset: dict[str, Any]) -> None:
    """A row whose detail page failed this time keeps what that page said before."""
    names = {f["name"] for f in dataset["schema"]["fields"] if f.get("detail")} - {ERROR}
    pairs = pairing.unequal_pairs() if names else ()
    before = {new.id: old for old, new in pairs if new.values.get(ERROR)}

    def restored(item: Amendable) -> Amendable:
        old = before[item.id]
        values, displayed = (
            {name: held[name] for name in names & held.keys()}
            for held in (old.values, old.displayed)
        )
        return item._replace(values=item.values | values, displayed=item.displayed | displayed)

    amend_items(connection, dataset["id"], list(before), restored)
