"""How the audit log and messages name entities."""

from collections import Counter
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from gleanery.curate.settling import Row
from gleanery.curate.type_store import all_types


def named(connection: sa.Connection, rows: Sequence[Row]) -> str:
    """One entity by its name, and several by their numbers, as in `3 artists and 1 gallery`."""
    if len(rows) == 1:
        entity_type = all_types(connection)[rows[0].entity_type]
        return f"the {entity_type.noun} {rows[0].fields.get(entity_type.label, rows[0].id)!r}"
    return numbered(connection, Counter(row.entity_type for row in rows))


def numbered(connection: sa.Connection, counts: Mapping[str, int]) -> str:
    types = all_types(connection)
    parts = [types[name].counted(count) for name, count in counts.items()]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "nothing"
