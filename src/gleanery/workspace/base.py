"""What every group of verbs has: the database, the settings and the user."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, TextIO

from gleanery.core.errors import UsageError
from gleanery.core.records import LOCAL_USER
from gleanery.core.settings import Settings, load_settings
from gleanery.files.export import write_file, write_stream
from gleanery.files.table import Table
from gleanery.store.database import Database

Json = dict[str, Any]
Names = str | Sequence[str] | None


def several(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


class Base:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._user = LOCAL_USER

    @classmethod
    def open(cls, path_or_url: str | Path | None = None) -> Self:
        """Open a SQLite file or a `postgresql://` URL, making or upgrading it as needed."""
        settings = load_settings()
        return cls(Database(path_or_url or settings.db), settings)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workspace {self._database.name}>"

    def _write(self, table: Table, output: str | Path | TextIO, format: str | None) -> list[str]:
        if isinstance(output, str | Path):
            write_file(table, self._writable(output), format)
        else:
            write_stream(table, output, format)
        return table.warnings

    def _writable(self, output: str | Path) -> Path:
        path = Path(output).expanduser().absolute()
        if path.resolve() == Path(self._database.name).resolve():
            raise UsageError(f"{path} is the workspace itself. Write to another file.")
        return path
