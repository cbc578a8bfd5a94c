"""Brings golden records in line with their clusters.

A golden id is anchored to one entity, unless a split moves it. A cluster takes the oldest
id that is anchored in it and the others redirect, so that undoing a merge brings the old ids back.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.core.records import new_id, utc_now
from gleanery.core.text import fold_key
from gleanery.curate.golden.selection import pick_values
from gleanery.curate.type_store import all_types
from gleanery.store.batches import changed_values, insert_rows, rows_where_in, update_rows
from gleanery.store.schema import golden_records

_SORT_KEY_LENGTH = 100


def publish(connection: sa.Connection, clusters: Sequence[Sequence[sa.Row[Any]]]) -> dict[str, str]:
    """Create, update or redirect the clusters' records. Returns the golden id of each entity.

    Each cluster must be whole, with its entities oldest first.
    """
    members = [entity.id for cluster in clusters for entity in cluster]
    anchored = defaultdict(list)
    for row in rows_where_in(
        connection, golden_records.select(), golden_records.c.anchor_id, members
    ):
        anchored[row.anchor_id].append(row)
    types, now = all_types(connection), utc_now()
    golden_ids: dict[str, str] = {}
    new, changes = [], {}
    for cluster in clusters:
        approved = [entity for entity in cluster if entity.review_status == "approved"]
        records = sorted((r for entity in cluster for r in anchored[entity.id]), key=lambda r: r.id)
        if not records and not approved:
            continue
        wanted = _build_record(types[cluster[0].entity_type], approved)
        if records:
            golden_id = records[0].id
            changes[golden_id] = changed_values(records[0], wanted)
        else:
            golden_id = new_id("gold")
            made = {"id": golden_id, "anchor_id": approved[0].id, "created_at": now}
            new.append(
                {**wanted, **made, "entity_type": approved[0].entity_type, "updated_at": now}
            )
        for other in records[1:]:
            changes[other.id] = changed_values(
                other, {"status": "redirect", "redirect_to": golden_id}
            )
        golden_ids |= {entity.id: golden_id for entity in cluster}
    insert_rows(connection, golden_records, new)
    update_rows(
        connection, golden_records, {k: v | {"updated_at": now} for k, v in changes.items() if v}
    )
    return golden_ids


def _build_record(entity_type: EntityType, approved: Sequence[Any]) -> Mapping[str, Any]:
    values = {name: pick.value for name, pick in pick_values(entity_type, approved).items()}
    return {
        "status": "active" if approved else "withdrawn",
        "redirect_to": None,
        "sort_key": fold_key(str(values.get(entity_type.label, "")))[:_SORT_KEY_LENGTH],
        "fields": values,
        "source_count": len(approved),
    }
