"""A recipe's datasets over time: carrying rows forward, and letting old datasets go."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import sqlalchemy as sa

from gleanery.core.records import new_id
from gleanery.datasets.amending import Amendable, amend_items
from gleanery.datasets.catalog import note_change
from gleanery.datasets.changes import pairing_of
from gleanery.datasets.items import RAW_COLUMNS, Stored, size_of
from gleanery.datasets.pairing import Pairing
from gleanery.reading.details.plan import ERROR
from gleanery.store.schema import datasets, items

EARLIER_RUN = 0
"""The page number of a row that this run did not see."""
_BATCH = 500


def carry_over(connection: sa.Connection, earlier: dict[str, Any], dataset: dict[str, Any]) -> int:
    """Put before the dataset's rows those of the earlier one that it lacks. Returns how many."""
    pairing = pairing_of(connection, earlier, dataset)
    _keep_details(connection, pairing, dataset)
    gone = _not_seen_again(pairing, dataset)
    size = 0
    numbered = iter(enumerate(gone))
    while batch := {item.id: position for position, item in islice(numbered, _BATCH)}:
        rows = connection.execute(items.select().where(items.c.id.in_(batch))).mappings().all()
        place = {"dataset_id": dataset["id"], "page_number": EARLIER_RUN}
        copies = [
            {**row, **place, "id": new_id("item"), "item_index": batch[row["id"]]} for row in rows
        ]
        connection.execute(items.insert(), copies)
        size += size_of(rows)
    fields = dataset["schema"]["fields"]
    names = {field["name"] for field in fields}
    older = (field for field in earlier["schema"]["fields"] if field["name"] not in names)
    held = {name for item in gone for name, value in item.values.items() if value is not None}
    held.update(RAW_COLUMNS if gone else ())
    note_change(
        connection,
        dataset["id"],
        fields=[*fields, *(field for field in older if field["name"] in held)],
        total_items=datasets.c.total_items + len(gone),
        size_bytes=datasets.c.size_bytes + size,
    )
    return len(gone)


def clashes(earlier: Sequence[dict[str, Any]], later: Sequence[dict[str, Any]]) -> list[str]:
    """The fields whose values in the two datasets could not share a column."""
    kinds = {field["name"]: (field["type"], field.get("multiple")) for field in earlier}
    return [
        field["name"]
        for field in later
        if kinds.get(field["name"]) not in (None, (field["type"], field.get("multiple")))
    ]


def prune(connection: sa.Connection, recipe_id: str, keep: int) -> int:
    """Keep the last complete datasets, and the incomplete ones among the last runs."""
    query = sa.select(datasets.c.id, datasets.c.status).where(
        datasets.c.recipe_id == recipe_id, datasets.c.status != "in_progress"
    )
    ended = connection.execute(query.order_by(datasets.c.id.desc())).all()
    complete = [row.id for row in ended if row.status == "complete"]
    doomed = [row.id for row in ended[keep:] if row.id not in complete[:keep]]
    for dataset_id in doomed:
        connection.execute(datasets.delete().where(datasets.c.id == dataset_id))
    return len(doomed)


def _not_seen_again(pairing: Pairing, dataset: dict[str, Any]) -> list[Stored]:
    """A name with another date is another row, as in a table of each day's readings."""
    if pairing.is_by_address or "key" in dataset["metadata"]:
        return pairing.removed
    others = [
        old
        for old, new in pairing.pairs
        if any(old.values.get(n) != new.values.get(n) for n in pairing.dates)
    ]
    return sorted([*pairing.removed, *others], key=lambda item: item.position)


def _keep_details(connection: sa.Connection, pairing: Pairing, dataset: dict[str, Any]) -> None:
    """A row whose detail page failed this time keeps what that page said before."""
    names = {f["name"] for f in dataset["schema"]["fields"] if f.get("detail")} - {ERROR}
    before = {new.id: old for old, new in pairing.pairs if new.values.get(ERROR)}

    def restored(item: Amendable) -> Amendable:
        old = before[item.id]
        values, displayed = (
            {name: held[name] for name in names & held.keys()}
            for held in (old.values, old.displayed)
        )
        return item._replace(values=item.values | values, displayed=item.displayed | displayed)

    amend_items(connection, dataset["id"], list(before), restored)
