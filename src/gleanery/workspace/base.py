"""What every group of verbs has: the database, the settings and the user."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TextIO

from gleanery.core.cache import LRUCache
from gleanery.core.errors import UsageError
from gleanery.core.paths import expand_path
from gleanery.core.records import LOCAL_USER
from gleanery.core.settings import Settings, load_settings
from gleanery.fetch.options import Access, parse_user_url
from gleanery.files.export import write_file, write_stream
from gleanery.files.table import Table
from gleanery.store.database import Database

Json = dict[str, Any]
Names = str | Sequence[str] | None

_ROWS_IN_MEMORY = 400_000


def several(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


class Base:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._user = LOCAL_USER
        self._is_local = True
        """If not, what is named is never a file, and earns no right to a private address."""
        self._recent = LRUCache(_ROWS_IN_MEMORY)
        self._loaded: dict[str, Any] = {}

    @classmethod
    def open(cls, path_or_url: str | Path | None = None) -> Self:
        """Open a SQLite file or a `postgresql://` URL, making or upgrading it as needed."""
        settings = load_settings()
        return cls(Database(path_or_url or settings.db), settings)

    def close(self) -> None:
        self._recent = LRUCache(_ROWS_IN_MEMORY)
        self._loaded.clear()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workspace {self._database.name}>"

    def _named(
        self, url: str, headers: Mapping[str, str], cookies: Mapping[str, str], proxy: str | None
    ) -> tuple[str, Access]:
        address, access = parse_user_url(url, headers, cookies, proxy)
        return address, replace(access, granted=self._is_local)

    def _write(self, table: Table, output: str | Path | TextIO, format: str | None) -> list[str]:
        if isinstance(output, str | Path):
            write_file(table, self._writable(output), format)
        else:
            write_stream(table, output, format)
        return table.warnings

    def _writable(self, output: str | Path) -> Path:
        path = expand_path(output).absolute()
        own = Path(self._database.name).resolve()
        if str(path.resolve()) in (f"{own}{ending}" for ending in ("", "-wal", "-shm", "-queue")):
            raise UsageError(f"{path} is the workspace itself. Write to another file.")
        return path
