"""Makes consistent copies of a workspace, even while others write to it."""

import secrets
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from gleanery.core.errors import UsageError, WorkspaceError
from gleanery.core.notices import Notice
from gleanery.store.database import Database
from gleanery.store.schema import audit_log, host_turns, jobs, metadata, workers

_BATCH = 500
_NOT_COPIED = (workers, host_turns)  # they describe only what is running now


def back_up_workspace(database: Database, path: str | Path, *, overwrite: bool) -> Path:
    """Check the path that a user has named, back up to it, and return it."""
    if not database.is_sqlite:
        raise UsageError(Notice("Back up PostgreSQL with pg_dump.", "backup_of_postgres"))
    if "://" in str(path):
        raise UsageError(Notice("A backup is a file.", "backup_to_url"))
    target = database.output_path(path)
    if target.is_dir():
        raise UsageError(f"{target} is a folder. Name a file.")
    if target.exists() and not (overwrite and target.is_file()):
        raise UsageError(Notice(f"{target} exists.", "file_exists"))
    back_up(Path(database.name), target)
    return target


def back_up(workspace: Path, target: Path) -> None:
    """Copy a SQLite file. The copy appears whole or not at all, and only its owner can read it."""
    partial = target.with_name(f".gleanery-{secrets.token_hex(4)}.part")
    try:
        partial.touch(mode=0o600)
        with (
            closing(sqlite3.connect(workspace, timeout=60)) as source,
            closing(sqlite3.connect(partial)) as copy,
        ):
            source.backup(copy)
        for ending in ("-wal", "-shm"):  # left by a file that is replaced, they would corrupt this
            Path(f"{target}{ending}").unlink(missing_ok=True)
        partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise WorkspaceError(f"Cannot back up {workspace} to {target}: {cause}.") from error
    finally:
        if partial.parent.is_dir():
            partial.unlink(missing_ok=True)


def copy_workspace(
    source: Database, target: Database, report: Callable[[str, float], None]
) -> dict[str, int]:
    """Copy into an empty workspace of either kind, all or nothing. Returns each table's size."""
    tables = [table for table in metadata.sorted_tables if table not in _NOT_COPIED]
    if source.name == target.name:
        raise UsageError(f"{target.name} is the workspace itself.")
    counts = dict.fromkeys((table.name for table in tables), 0)
    with source.read(snapshot=True) as reading, target.write() as writing:
        for table in tables:
            if writing.execute(sa.select(sa.literal(1)).select_from(table).limit(1)).first():
                raise UsageError(
                    f"{target.name} is not empty: it has {table.name}. Name a new one."
                )
        for index, table in enumerate(tables):
            rows = reading.execute(table.select(), execution_options={"yield_per": _BATCH})
            for batch in rows.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in batch])
                counts[table.name] += len(batch)
                report(f"{table.name}: {counts[table.name]:,}", index / len(tables))
        # The runners of these jobs work on the source, so in the copy no one holds them.
        writing.execute(jobs.update().where(jobs.c.status == "running").values(lease_owner=None))
        if not target.is_sqlite:
            sequence = sa.func.pg_get_serial_sequence(audit_log.name, "id")
            writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(audit_log.c.id))))
    return counts
