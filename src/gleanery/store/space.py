"""Gives the space of deleted rows back to the disk."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from gleanery.store.schema import metadata

_WAIT_SECONDS = 2
_FULL = 1
_log = logging.getLogger("gleanery")


def shrink_sqlite(file: Path) -> None:
    """Make the file shrink with every commit from now on, and empty its write-ahead log.

    A file that does not yet shrink is rewritten once. If that cannot be done now, for lack of
    room or because another process is writing, no data is harmed and the next call tries again.
    """
    try:
        with closing(sqlite3.connect(file, _WAIT_SECONDS, isolation_level=None)) as connection:
            if connection.execute("PRAGMA auto_vacuum").fetchone()[0] != _FULL:
                connection.execute("PRAGMA auto_vacuum = FULL")
                connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.OperationalError as error:
        _log.warning("The unused space in %s was not given back yet: %s.", file, error)


def vacuum_postgres(engine: sa.Engine) -> None:
    """A plain VACUUM, which locks nobody out."""
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        names = map(connection.dialect.identifier_preparer.format_table, metadata.tables.values())
        connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {', '.join(names)}")
