"""What every operation of a workspace is given: the database, the settings and the user.

The operations are the functions in each feature's `service.py`. `Workspace` makes methods of them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TextIO

from gleanery.core.cache import LRUCache
from gleanery.core.records import LOCAL_USER
from gleanery.core.settings import Settings
from gleanery.fetch.options import Access, parse_user_url
from gleanery.files.exporters.formats import write_file, write_stream
from gleanery.files.exporters.table import ExportTable
from gleanery.jobs.kinds import JobKinds
from gleanery.jobs.launcher import Launcher
from gleanery.store.database import Database

_ROWS_IN_MEMORY = 400_000


def _new_row_cache() -> LRUCache:
    return LRUCache(_ROWS_IN_MEMORY)


@dataclass
class WorkspaceContext:
    """The copies that a server makes for its users share the database and both caches."""

    database: Database
    settings: Settings
    make_job_kinds: Callable[["WorkspaceContext"], JobKinds]
    user: str = LOCAL_USER
    is_local: bool = True
    """False behind a server. Text then never names a file, and a URL grants no private address."""
    row_cache: LRUCache = field(default_factory=_new_row_cache)
    loaded_models: dict[str, Any] = field(default_factory=dict)

    @property
    def launcher(self) -> Launcher:
        kinds = self.make_job_kinds(self)
        return Launcher(self.database, self.settings, self.user, kinds, self.is_local)

    def job_kinds_for(self, user: str) -> JobKinds:
        """For a worker, which runs each job as the user who asked for it."""
        return self.make_job_kinds(replace(self, user=user))

    def parse_url(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        cookies: Mapping[str, str] | None = None,
        proxy: str | None = None,
    ) -> tuple[str, Access]:
        """The URL that the user typed, and the access to its site that naming it grants."""
        address, access = parse_user_url(url, headers or {}, cookies or {}, proxy)
        return address, replace(access, granted=self.is_local)

    def write_table(
        self, table: ExportTable, output: str | Path | TextIO, format: str | None
    ) -> list[str]:
        """Write to a file or a stream. Returns warnings about what would not fit the format."""
        if isinstance(output, str | Path):
            write_file(table, self.database.output_path(output), format)
        else:
            write_stream(table, output, format)
        return table.warnings

    def close(self) -> None:
        self.row_cache = _new_row_cache()
        self.loaded_models.clear()
        self.database.close()
