"""A temporary database on disk, for work on more rows than memory should hold."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from gleanery.core.errors import GleaneryError


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """SQLite keeps it in memory while it is small, and removes its file even after a crash."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
            scratch.executescript("PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE")
            yield scratch
    except sqlite3.OperationalError as error:
        raise GleaneryError(
            f"Cannot use a temporary file: {error}. Make room, or name another folder in TMPDIR."
        ) from error
