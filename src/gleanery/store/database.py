"""Opens the database, and hands out transactions."""

import json
import logging
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from gleanery.core.errors import MissingPartError, NewerWorkspaceError, UsageError, WorkspaceError
from gleanery.core.paths import expand_path
from gleanery.store.schema import REVISION, metadata

_BUSY_SECONDS = 60
_VACUUM_BUSY_SECONDS = 2
_AUTO_VACUUM_FULL = 1
_WAL_BYTES_KEPT = 8 * 2**20  # or the write-ahead log stays as large as the largest write
_ENGINE_OPTIONS: dict[str, Any] = {
    "json_serializer": json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode,
    "hide_parameters": True,  # they may hold cookies
}
# How SQLite and psycopg refuse an object that a caller passed in place of its id.
_UNBOUND_TYPE = re.compile(r"(?:Error binding parameter \d+:|cannot adapt) type '(\w+)'")
_READ_REVISION = "SELECT version_num FROM alembic_version"
_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
_LIMIT_IDLE = "SET LOCAL idle_in_transaction_session_timeout = '30s'"
# A server that vanishes does not close its connections, so they must time out by themselves.
_TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": "30000"}

_log = logging.getLogger("gleanery")


class Database:
    """SQLite by path, or PostgreSQL by URL. Opening it migrates it."""

    def __init__(self, location: str | Path) -> None:
        text = str(location)
        if "://" in text and not text.startswith("sqlite:///"):
            self._engine = _create_postgres_engine(text)
            self.name = self._engine.url.set(drivername="postgresql", query={}).render_as_string()
        else:
            self.name = str(expand_path(text.removeprefix("sqlite:///")).absolute())
            self._engine = _create_sqlite_engine(Path(self.name))
        self.is_sqlite = self._engine.dialect.name == "sqlite"
        self.always_limit_idle = False
        """Whether every write has `limit_idle`, as in a worker."""
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @property
    def url(self) -> str:
        """Unlike `name`, it holds the password."""
        return self._engine.url.render_as_string(hide_password=False)

    def read(self, *, snapshot: bool = False) -> AbstractContextManager[sa.Connection]:
        """On PostgreSQL, each statement sees the latest commits unless `snapshot`."""
        return self._transaction("BEGIN", _SNAPSHOT if snapshot else None)

    def write(self, *, limit_idle: bool = False) -> AbstractContextManager[sa.Connection]:
        """A short transaction, which must not span a network call.

        With `limit_idle`, PostgreSQL ends it if this process freezes. Its locks would otherwise
        keep another process from taking over a job.
        """
        setting = _LIMIT_IDLE if limit_idle or self.always_limit_idle else None
        # A read that turns into a write fails at once if another process is writing.
        return self._transaction("BEGIN IMMEDIATE", setting)

    def reclaim_space(self) -> None:
        """Give back at once what deleting has freed. Call it outside any transaction."""
        if self.is_sqlite:
            _shrink_sqlite(Path(self.name))
            return
        with self._translating_errors(), self._engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            quote = connection.dialect.identifier_preparer.format_table
            names = ", ".join(map(quote, metadata.tables.values()))
            connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {names}")  # FULL would lock all out

    def output_path(self, output: str | Path) -> Path:
        """The absolute path of a file to write, which must not be one of the database's own."""
        path, own = expand_path(output).absolute(), Path(self.name).resolve()
        if str(path.resolve()) in (f"{own}{ending}" for ending in ("", "-wal", "-shm", "-queue")):
            raise UsageError(f"{path} is the workspace itself. Write to another file.")
        return path

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, on_sqlite: str, on_postgres: str | None) -> Iterator[sa.Connection]:
        with self._translating_errors(), self._engine.begin() as connection:
            opening = on_sqlite if self.is_sqlite else on_postgres
            if opening:
                connection.exec_driver_sql(opening)
            self._refuse_newer(connection.exec_driver_sql(_READ_REVISION).scalar())
            yield connection

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError:
            raise  # a mistake of ours, not a state of the database
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
            if unbound := _UNBOUND_TYPE.search(cause):
                needed = "A name, an id or a plain value is needed here"
                raise UsageError(f"{needed}, not an object of type {unbound[1]}.") from error
            hint = " Check that its disk has room." if "disk I/O" in cause else ""
            raise WorkspaceError(f"Cannot use the workspace {self.name}: {cause}.{hint}") from error
        except sa.exc.TimeoutError as error:
            raise WorkspaceError(f"The workspace {self.name} has no free connection.") from error

    def _migrate(self) -> None:
        with self._translating_errors():
            revision = self._read_revision()
            self._refuse_newer(revision)
            if revision == REVISION:
                return
            from gleanery.store.upgrade import upgrade  # Alembic is slow to import

            if self.is_sqlite:
                self._turn_on_wal()
                upgrade(self._engine, Path(self.name))
                self.reclaim_space()
            else:
                upgrade(self._engine, None)

    def _read_revision(self) -> str | None:
        """None for a new workspace. On PostgreSQL it may stand beside other programs' tables."""
        with self._engine.connect() as connection:
            tables = sa.inspect(connection).get_table_names()
            uses_alembic = "alembic_version" in tables
            revision = connection.exec_driver_sql(_READ_REVISION).scalar() if uses_alembic else None
        is_ours = revision is not None and len(revision) == len(REVISION) and "host_turns" in tables
        if not is_ours and (uses_alembic or (tables and self.is_sqlite)):
            raise WorkspaceError(f"{self.name} is another program's database, not a workspace.")
        return revision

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


def save_row(connection: sa.Connection, table: sa.Table, **values: Any) -> sa.Row[Any]:
    """Insert the row, or update the one with its primary key. Returns it, whole and locked."""
    insert = upsert(connection, table).values(values)
    saving = insert.on_conflict_do_update(index_elements=table.primary_key, set_=values)
    return connection.execute(saving.returning(table)).one()


def database_time(connection: sa.Connection) -> datetime:
    return datetime.fromtimestamp(clock(connection), UTC)


def clock(connection: sa.Connection) -> float:
    """Seconds since 1970 by the database's clock, on which all machines agree."""
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(
        connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one()
    )


def _create_sqlite_engine(path: Path) -> sa.Engine:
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
        connection.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES_KEPT}")
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool, **_ENGINE_OPTIONS)


def _create_postgres_engine(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError) as error:
        raise UsageError("The workspace's URL is malformed.") from error
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise UsageError("A workspace is a file's path or a postgresql:// URL.")
    try:
        url = url.set(drivername="postgresql+psycopg", query=_TIMEOUTS | dict(url.query))
        return sa.create_engine(url, pool_pre_ping=True, **_ENGINE_OPTIONS)
    except ImportError as error:
        raise MissingPartError.for_extra("postgres", "A PostgreSQL workspace") from error


def _shrink_sqlite(file: Path) -> None:
    """Make the file shrink with every commit from now on, and empty its write-ahead log.

    A file that does not yet shrink is rewritten once. If that cannot be done now, for lack of
    room or because another process is writing, no data is harmed and the next call tries again.
    """
    try:
        connection = sqlite3.connect(file, _VACUUM_BUSY_SECONDS, isolation_level=None)
        with closing(connection):
            if connection.execute("PRAGMA auto_vacuum").fetchone()[0] != _AUTO_VACUUM_FULL:
                connection.execute("PRAGMA auto_vacuum = FULL")
                connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.OperationalError as error:
        _log.warning("The unused space in %s was not given back yet: %s.", file, error)
