"""Opens the database, and hands out transactions."""

import json
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from gleanery.core.errors import MissingPartError, NewerWorkspaceError, UsageError, WorkspaceError
from gleanery.core.paths import expand_path
from gleanery.store.schema import REVISION
from gleanery.store.space import shrink_sqlite, vacuum_postgres

_BUSY_SECONDS = 60
_LOG_BYTES_KEPT = 8 * 2**20  # or the write-ahead log stays as large as the largest write
_OPTIONS: dict[str, Any] = {
    "json_serializer": json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode,
    "hide_parameters": True,  # they may hold cookies
}
# How SQLite and psycopg refuse an object that a caller passed in place of its id.
_UNBOUND = re.compile(r"(?:Error binding parameter \d+:|cannot adapt) type '(\w+)'")
_READ_REVISION = "SELECT version_num FROM alembic_version"
_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
_WATCH = "SET LOCAL idle_in_transaction_session_timeout = '30s'"
# A server that vanishes sends no word, so the connection must notice by itself.
_PATIENCE = {"connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": "30000"}


class Database:
    """SQLite by path, or PostgreSQL by URL. Opening it migrates it."""

    def __init__(self, location: str | Path) -> None:
        text = str(location)
        if "://" in text and not text.startswith("sqlite:///"):
            self._engine = _postgres_engine(text)
            self.name = self._engine.url.set(drivername="postgresql", query={}).render_as_string()
        else:
            self.name = str(expand_path(text.removeprefix("sqlite:///")).absolute())
            self._engine = _sqlite_engine(Path(self.name))
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        self.limits_idling = False
        """Whether every write is `watched`, as in a worker."""
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @property
    def url(self) -> str:
        """Unlike `name`, it holds the password."""
        return self._engine.url.render_as_string(hide_password=False)

    @contextmanager
    def read(self, *, at_one_moment: bool = False) -> Iterator[sa.Connection]:
        """On PostgreSQL, each statement sees the latest commits unless `at_one_moment`."""
        with self._transaction("BEGIN", _SNAPSHOT if at_one_moment else None) as connection:
            yield connection

    @contextmanager
    def write(self, *, watched: bool = False) -> Iterator[sa.Connection]:
        """A short transaction, which must not span a network call.

        PostgreSQL ends a `watched` one whose process freezes, or its locks would block a takeover.
        """
        setting = _WATCH if watched or self.limits_idling else None
        # A read that turns into a write fails at once if another process is writing.
        with self._transaction("BEGIN IMMEDIATE", setting) as connection:
            yield connection

    def reclaim_space(self) -> None:
        """Give back at once what deleting has freed. Call it outside any transaction."""
        if self.is_sqlite:
            shrink_sqlite(Path(self.name))
        else:
            with self._explaining():
                vacuum_postgres(self._engine)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, on_sqlite: str, on_postgres: str | None) -> Iterator[sa.Connection]:
        with self._explaining(), self._engine.begin() as connection:
            if opening := on_sqlite if self.is_sqlite else on_postgres:
                connection.exec_driver_sql(opening)
            self._refuse_newer(connection.exec_driver_sql(_READ_REVISION).scalar())
            yield connection

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError:
            raise  # a mistake of ours, not a state of the database
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
            if unbound := _UNBOUND.search(cause):
                needed = "A name, an id or a plain value is needed here"
                raise UsageError(f"{needed}, not an object of type {unbound[1]}.") from error
            hint = " Check that its disk has room." * ("disk I/O" in cause)
            hint += " Install pgvector on its server." * ('extension "vector"' in cause)
            raise WorkspaceError(f"Cannot use the workspace {self.name}: {cause}.{hint}") from error
        except sa.exc.TimeoutError as error:
            raise WorkspaceError(f"The workspace {self.name} has no free connection.") from error

    def _migrate(self) -> None:
        with self._explaining():
            with self._engine.connect() as connection:
                tables = sa.inspect(connection).get_table_names()
                known = "alembic_version" in tables
                revision = connection.exec_driver_sql(_READ_REVISION).scalar() if known else None
            is_ours = revision is not None and len(revision) == 4 and "host_turns" in tables
            if not is_ours and (known or (tables and self.is_sqlite)):
                raise WorkspaceError(f"{self.name} is another program's database, not a workspace.")
            self._refuse_newer(revision)
            if revision != REVISION:
                from gleanery.store.upgrade import upgrade  # Alembic is slow to import

                if self.is_sqlite:
                    self._turn_on_wal()
                upgrade(self._engine, Path(self.name) if self.is_sqlite else None)
                if self.is_sqlite:
                    self.reclaim_space()

    def _turn_on_wal(self) -> None:
        """SQLite does not wait for the lock that this needs, so we do."""
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                with self._engine.connect() as connection:
                    # On a file with no pages yet, this takes effect with no rewrite.
                    connection.exec_driver_sql("PRAGMA auto_vacuum = FULL")
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                return
            except sa.exc.OperationalError as error:
                if "locked" not in str(error.orig) or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _refuse_newer(self, revision: str | None) -> None:
        if revision is not None and revision > REVISION:
            raise NewerWorkspaceError(
                f"The workspace {self.name} was written by a newer Gleanery (format {revision}; "
                f"this one reads up to {REVISION}). Upgrade Gleanery to open it."
            )


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes `on_conflict_do_...`."""
    return (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)


def clock(connection: sa.Connection) -> float:
    """Seconds since 1970 by the database's clock, on which all machines agree."""
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(
        connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one()
    )


def _sqlite_engine(path: Path) -> sa.Engine:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)  # it will hold the user's cookies
    except OSError as error:
        raise WorkspaceError(f"Cannot make the workspace {path}: {error.strerror}.") from error
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file, such as {path / 'gleanery.db'}.")

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES_KEPT}")
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool, **_OPTIONS)


def _postgres_engine(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError) as error:
        raise UsageError("The workspace's URL is malformed.") from error
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise UsageError("A workspace is a file's path or a postgresql:// URL.")
    try:
        url = url.set(drivername="postgresql+psycopg", query=_PATIENCE | dict(url.query))
        return sa.create_engine(url, pool_pre_ping=True, **_OPTIONS)
    except ImportError as error:
        raise MissingPartError.for_extra("postgres", "A PostgreSQL workspace") from error
