"""Writes a typed table into the user's own SQLite or PostgreSQL database, in one transaction.

It uses the drivers directly, so that a name is only ever quoted, and never read for placeholders.
"""

import json
import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import GleaneryError, MissingPartError, UsageError
from gleanery.core.text import clean
from gleanery.files.exporters.columnar import infer_storage_types
from gleanery.files.exporters.formats import resolve_format
from gleanery.files.exporters.table import ExportTable

_SQLITE_URL = "sqlite:///"
_SQLITE_ENDINGS = (".sqlite", ".sqlite3", ".db")
_URL = re.compile(r"\s*[a-z][a-z0-9+]+://", re.IGNORECASE)
_MAX_NAME_BYTES = 63  # PostgreSQL would cut a longer name, and say nothing
_INCOMPLETE = "_incomplete"
_WAIT_SECONDS = 60
_WORKSPACE_TABLE = "host_turns"  # by which `store.database` knows a workspace
_QUEUE_SCHEMA = "dbos"


class TargetDatabase(ABC):
    name: str
    """Safe to print: it has no password."""
    _TYPES: Mapping[str, str]
    """By storage type, and for a `list`."""
    _RESERVED: Sequence[str] = ()
    """Names that no column can have."""
    _connection: Any

    def replace_table(
        self, name: str, table: ExportTable, complete: bool, before_commit: Callable[[], None]
    ) -> list[str]:
        """Returns warnings. Incomplete rows replace no table, but go to NAME_incomplete."""
        if not name or clean(name) != name or len(name.encode()) > _MAX_NAME_BYTES:
            raise UsageError(f"A table's name is one line of 1 to {_MAX_NAME_BYTES} bytes.")
        kinds, warnings = infer_storage_types(table), []
        names = _name_columns([column.name for column in table.columns], self._RESERVED)
        types = {
            names[c.name]: self._TYPES["list" if c.multiple else kinds[c.name]]
            for c in table.columns
        }
        filled = {names[n] for row in table.rows() for n in names if row[n] is not None}
        warnings += [f"The column {a!r} is named {b!r}." for a, b in names.items() if a != b]
        rows = ([_to_cell(row[n], kinds[n]) for n in names] for row in table.rows())
        with self._transaction():
            if not complete and self._read_columns(name):
                beside = _cut(name, _MAX_NAME_BYTES - len(_INCOMPLETE)) + _INCOMPLETE
                warnings.append(f"{name} is left as it was: the incomplete rows are in {beside}.")
                name = beside
            warnings += self._make_empty(name, types, filled)
            self._insert(f"{self._qualify(name)} ({', '.join(map(_quote, types))})", types, rows)
            before_commit()
        return warnings

    def _make_empty(self, name: str, types: Mapping[str, str], filled: set[str]) -> list[str]:
        """A table that can hold the rows is kept, and with it its indexes, grants and views."""
        known, target = self._read_columns(name), self._qualify(name)
        widened = (self._TYPES["int"], self._TYPES["float"])
        if known.keys() == types.keys() and all(
            types[n] == known[n] or (types[n], known[n]) == widened for n in filled
        ):
            self._clear(target)
            return []
        if known:
            self._connection.execute(f"DROP TABLE {target}")
        columns = ", ".join(f"{_quote(column)} {type}" for column, type in types.items())
        self._connection.execute(f"CREATE TABLE {target} ({columns})")
        remade = f"{name} had other columns, so it was made anew, without its indexes or grants."
        return [remade] if known else []

    def _failure(self, error: Exception) -> GleaneryError:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        return GleaneryError(f"Cannot write to {self.name}, which is left as it was: {cause}.")

    def _qualify(self, name: str) -> str:
        return _quote(name)

    @abstractmethod
    def _transaction(self) -> AbstractContextManager[None]:
        """Connect, and refuse a database that holds a workspace."""

    @abstractmethod
    def _read_columns(self, name: str) -> dict[str, str]:
        """The type of each column. Empty if there is no such table."""

    @abstractmethod
    def _clear(self, target: str) -> None: ...

    @abstractmethod
    def _insert(self, into: str, columns: Iterable[str], rows: Iterable[list[Any]]) -> None: ...


class _SqliteTarget(TargetDatabase):
    _TYPES = {
        "text": "TEXT",
        "int": "INTEGER",
        "float": "REAL",
        "day": "DATE",
        "local": "DATETIME",
        "zoned": "DATETIME",
        "list": "JSON",
    }

    def __init__(self, path: Path) -> None:
        self._path, self.name = path, str(path)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            self._connection = sqlite3.connect(self._path, _WAIT_SECONDS, isolation_level=None)
            with closing(self._connection):  # which rolls back what is not committed
                self._connection.execute("BEGIN IMMEDIATE")
                if self._read_columns(_WORKSPACE_TABLE):
                    raise UsageError(f"{self.name} is a workspace. Write to another file.")
                yield
                self._connection.execute("COMMIT")
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _read_columns(self, name: str) -> dict[str, str]:
        return dict(self._connection.execute("SELECT name, type FROM pragma_table_info(?)", [name]))

    def _clear(self, target: str) -> None:
        self._connection.execute(f"DELETE FROM {target}")

    def _insert(self, into: str, columns: Iterable[str], rows: Iterable[list[Any]]) -> None:
        marks = ", ".join("?" for _ in columns)
        self._connection.executemany(f"INSERT OR ABORT INTO {into} VALUES ({marks})", rows)


class _PostgresTarget(TargetDatabase):
    _TYPES = {
        "text": "text",
        "int": "bigint",
        "float": "double precision",
        "day": "date",
        "local": "timestamp without time zone",
        "zoned": "timestamp with time zone",
        "list": "jsonb",
    }
    _RESERVED = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")

    def __init__(self, text: str) -> None:
        malformed = UsageError(
            "The database's URL is malformed. Write postgresql://USER:PASSWORD@HOST/NAME, with "
            "%40 for an @ in the password."
        )
        try:
            url = sa.make_url(text)
        except (sa.exc.ArgumentError, ValueError):
            raise malformed from None  # the cause would show the password
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise UsageError("A database is a SQLite file or a postgresql:// URL.")
        if text.count("@") > 1:  # a part of the password would be taken for the host, and shown
            raise malformed
        self._url = url
        self.name = sa.URL.create(
            "postgresql", url.username, None, url.host, url.port, url.database
        ).render_as_string()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            import psycopg
        except ImportError as error:
            raise MissingPartError.for_extra("postgres", "Writing to PostgreSQL") from error
        given = self._url.translate_connect_args(username="user", database="dbname")
        given |= {name: ",".join(values) for name, values in self._url.normalized_query.items()}
        try:
            with psycopg.connect(**{"connect_timeout": 10, **given}) as self._connection:
                self._connection.execute(f"SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'")
                (self._schema,) = self._connection.execute("SELECT current_schema()").fetchone()
                self._check_schema()
                yield
        except psycopg.Error as error:
            raise self._failure(error) from None  # it holds the connection, with its password

    def _check_schema(self) -> None:
        if self._schema is None:
            raise UsageError(f"The search path of {self.name} names no schema that exists.")
        if self._schema == _QUEUE_SCHEMA or self._read_columns(_WORKSPACE_TABLE):
            raise UsageError(
                f"The schema {self._schema} of {self.name} holds a workspace. Write to another "
                "database, or name another schema: end the URL in ?options=-csearch_path=SCHEMA"
            )

    def _qualify(self, name: str) -> str:
        """With its schema, or the name could find a table further along the search path."""
        return f"{_quote(self._schema)}.{_quote(name)}"

    def _read_columns(self, name: str) -> dict[str, str]:
        query = (
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
            " WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped"
        )
        return dict(self._connection.execute(query, [self._qualify(name)]).fetchall())

    def _clear(self, target: str) -> None:
        # DELETE could cascade to other tables. This is refused if any refers to it.
        self._connection.execute(f"TRUNCATE ONLY {target}")

    def _insert(self, into: str, columns: Iterable[str], rows: Iterable[list[Any]]) -> None:
        with self._connection.cursor().copy(f"COPY {into} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def names_database(output: object) -> bool:
    """Whether an export's output is a database's URL, or a file with an ending of SQLite's."""
    text = str(output) if isinstance(output, str | Path) else ""
    return bool(_URL.match(text)) or text.lower().endswith(_SQLITE_ENDINGS)


def find_database(output: str | Path, check_path: Callable[[str], Path]) -> TargetDatabase:
    """`check_path` makes a file's path absolute, and refuses one that must not be written."""
    text = str(output)
    if _URL.match(text) and not text.startswith(_SQLITE_URL):
        return _PostgresTarget(text.strip())
    path = check_path(text.removeprefix(_SQLITE_URL))
    resolve_format(path, "csv")  # which checks that it can be written
    return _SqliteTarget(path)


def _quote(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _cut(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore")


def _name_columns(wanted: Sequence[str], reserved: Sequence[str]) -> dict[str, str]:
    """By field, its column's name: its own, unless that is too long, or taken in any case."""
    names, taken = {}, set(reserved)
    for name in wanted:
        stem = clean(name) or "column"
        endings = (f"_{number}" if number > 1 else "" for number in count(1))
        choices = (_cut(stem, _MAX_NAME_BYTES - len(ending)) + ending for ending in endings)
        names[name] = next(choice for choice in choices if choice.lower() not in taken)
        taken.add(names[name].lower())
    return names


def _to_cell(value: Any, kind: str) -> Any:
    """Dates stay ISO 8601 text, which SQLite keeps and PostgreSQL parses."""
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return float(value) if kind == "float" and value is not None else value
