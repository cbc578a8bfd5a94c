"""What every operation of a workspace is given: the database, the settings and the user.

An operation is a feature's function that takes this context. `Workspace` makes methods of them.
"""

import threading
from collections.abc import Callable, Hashable, Mapping, Sized
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TextIO, TypeVar

from gleanery.core.records import LOCAL_USER
from gleanery.core.settings import Settings
from gleanery.fetch.options import Access, parse_user_url
from gleanery.files.exporters.formats import write_file, write_stream
from gleanery.files.exporters.table import ExportTable
from gleanery.jobs.kinds import JobKinds
from gleanery.jobs.launcher import Launcher
from gleanery.store.database import Database

T = TypeVar("T", bound=Sized)

_ROWS_IN_MEMORY = 400_000


class LRUCache:
    """A thread-safe cache of the rows of datasets, bounded by the total `len` of its values.

    The value that was last asked for always stays, even if it alone exceeds the capacity.
    """

    def __init__(self, capacity: int = _ROWS_IN_MEMORY) -> None:
        self._capacity = capacity
        self._entries: dict[Hashable, tuple[object, Any]] = {}
        self._key_locks: dict[Hashable, threading.Lock] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, revision: object, make: Callable[[], T]) -> T:
        """The cached value if it is of this revision, or else a new one from `make`."""
        with self._lock:
            key_lock = self._key_locks.setdefault(key, threading.Lock())
        with key_lock:
            entry = self._entries.get(key)
            value: T = entry[1] if entry and entry[0] == revision else make()
            with self._lock:
                self._entries.pop(key, None)
                while self._entries and len(value) + self._size() > self._capacity:
                    oldest = next(iter(self._entries))
                    del self._entries[oldest]
                    self._key_locks.pop(oldest, None)
                self._entries[key] = (revision, value)
        return value

    def _size(self) -> int:
        return sum(len(value) + 1 for _, value in self._entries.values())


@dataclass
class WorkspaceContext:
    """The copies that a server makes for its users share the database and both caches."""

    database: Database
    settings: Settings
    make_job_kinds: Callable[["WorkspaceContext"], JobKinds]
    user: str = LOCAL_USER
    is_local: bool = True
    """False behind a server. Text then never names a file, and a URL grants no private address."""
    row_cache: LRUCache = field(default_factory=LRUCache)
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
        self.row_cache = LRUCache()
        self.loaded_models.clear()
        self.database.close()
