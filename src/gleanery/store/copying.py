"""Copies a workspace whole into an empty one, of either kind."""

from collections.abc import Callable

import sqlalchemy as sa

from gleanery.core.errors import UsageError
from gleanery.store.database import Database
from gleanery.store.schema import audit_log, host_turns, jobs, metadata, workers

_BATCH = 500
_PASSING = (workers, host_turns)


def copy_workspace(
    source: Database, target: Database, report: Callable[[str, float], None]
) -> dict[str, int]:
    """The source as it is at one moment, in one transaction. Returns the rows of each table."""
    tables = [table for table in metadata.sorted_tables if table not in _PASSING]
    if source.name == target.name:
        raise UsageError(f"{target.name} is the workspace itself.")
    counts = dict.fromkeys((table.name for table in tables), 0)
    with source.read(at_one_moment=True) as reading, target.write() as writing:
        for table in tables:
            if writing.execute(sa.select(sa.literal(1)).select_from(table).limit(1)).first():
                raise UsageError(
                    f"{target.name} is not empty: it has {table.name}. Name a new one."
                )
        for place, table in enumerate(tables):
            rows = reading.execute(table.select(), execution_options={"yield_per": _BATCH})
            for batch in rows.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in batch])
                counts[table.name] += len(batch)
                report(f"{table.name}: {counts[table.name]:,}", place / len(tables))
        # Whoever runs a job now does so on the source.
        writing.execute(jobs.update().where(jobs.c.status == "running").values(lease_owner=None))
        if not target.is_sqlite:
            sequence = sa.func.pg_get_serial_sequence(audit_log.name, "id")
            writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(audit_log.c.id))))
    return counts
