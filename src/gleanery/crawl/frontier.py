"""A crawl's queue. It lives in `discovered_urls`, and only its head and its keys are in memory."""

import heapq
import math
from dataclasses import dataclass, replace

import sqlalchemy as sa

from gleanery.core.text import storable
from gleanery.crawl.store import stored_key
from gleanery.store.database import upsert
from gleanery.store.schema import discovered_urls

# The lowest priority goes first. A link's priority is its depth, plus any of these that apply.
RETRIED, FROM_SITEMAP, SUSPECT = -1e6, 1e6, 2e6
FEED = -5e5
"""The priority of a feed, whatever its depth."""
MATCH = -1_000.0
"""Multiplied by a link's score against the search term."""

# In memory, these stand in for the priority of an entry that is no longer waiting.
_TAKEN, _STORED = -2e6, -math.inf
_HEAD_SIZE = 300


@dataclass
class FrontierEntry:
    """A row of `discovered_urls`. Its `url_hash` is what the crawl calls the page's key."""

    url_hash: str
    url: str
    depth: int
    priority: float
    found_on: str | None = None
    position: int = 0
    status: str = "pending"
    fetch_attempts: int = 0
    """0 for a page that was reused."""
    error: str | None = None
    """Why it failed or was skipped."""
    page_hash: str | None = None
    """Its own page, or for one that was skipped, the page that it is the same as."""

    @property
    def is_suspect(self) -> bool:
        return self.priority >= SUSPECT + MATCH


class Frontier:
    def __init__(self, connection: sa.Connection, job_id: str, owner: str | None) -> None:
        self._job_id, self._owner = job_id, owner
        self._own = discovered_urls.c.job_id == job_id
        self._priorities: dict[str, float] = {}
        self._unsaved: dict[str, FrontierEntry] = {}
        self._in_flight: set[str] = set()
        self._position = 0
        columns = discovered_urls.c["url_hash", "status", "priority", "position"]
        for key, status, priority, position in connection.execute(
            sa.select(*columns).where(self._own)
        ):
            self._priorities[key] = {"pending": priority, "fetched": _STORED}.get(status, _TAKEN)
            self._position = max(self._position, position)
        self._load_head(connection)

    @property
    def is_empty(self) -> bool:
        return self._bound is None and self.peek() is None

    def knows(self, key: str) -> bool:
        return key in self._priorities

    def holds(self, key: str) -> bool:
        """Whether the page is stored, as a page of this crawl."""
        return self._priorities.get(key) == _STORED

    def would_move_up(self, key: str, priority: float) -> bool:
        """Whether a known link waits at a worse priority, and not for being suspect."""
        return priority < self._priorities[key] < SUSPECT + MATCH

    def add(self, entry: FrontierEntry) -> None:
        self._assign_position(entry)
        self._priorities[entry.url_hash] = entry.priority
        self._unsaved[entry.url_hash] = entry
        if self._bound is None or entry.priority < self._bound:
            heapq.heappush(self._head, (entry.priority, entry.position, entry))

    def peek(self) -> FrontierEntry | None:
        """The next in line. None if there is none, or if `save` must first read more."""
        while self._head and self._priorities[self._head[0][2].url_hash] != self._head[0][0]:
            heapq.heappop(self._head)  # it has since been moved up or closed
        return self._head[0][2] if self._head else None

    def put_back(self, entry: FrontierEntry) -> None:
        """Queue again, ahead of the rest, an entry that was taken or closed."""
        self._in_flight.discard(entry.url_hash)
        self.add(replace(entry, status="pending", error=None, page_hash=None, priority=RETRIED))

    def upcoming(self) -> list[str]:
        """The keys of those at the front."""
        return [entry.url_hash for *_, entry in heapq.nsmallest(_HEAD_SIZE, self._head)]

    def take(self, entry: FrontierEntry) -> None:
        """Mark an entry as under way. It stays pending in the database until it is closed."""
        self._priorities[entry.url_hash] = _TAKEN
        self._in_flight.add(entry.url_hash)

    def close(
        self,
        entry: FrontierEntry,
        status: str,
        error: str | None = None,
        key_of_page: str | None = None,
    ) -> None:
        """Record the entry's outcome. `key_of_page` is its own key, or its duplicate's."""
        key = entry.url_hash
        self._in_flight.discard(key)
        if self.holds(key):  # a redirect got there first
            return
        if not entry.position:
            self._assign_position(entry)
        entry.status, entry.error = status, error and storable(error)
        entry.page_hash = key_of_page and stored_key(key_of_page, self._owner)
        self._priorities[key] = _STORED if status == "fetched" else _TAKEN
        self._unsaved[key] = entry

    def save(self, connection: sa.Connection) -> None:
        if self._unsaved:
            insert = upsert(connection, discovered_urls)
            changes = {name: insert.excluded[name] for name in FrontierEntry.__dataclass_fields__}
            del changes["url_hash"]
            connection.execute(
                insert.on_conflict_do_update(index_elements=["job_id", "url_hash"], set_=changes),
                [vars(entry) | {"job_id": self._job_id} for entry in self._unsaved.values()],
            )
        self._unsaved = {}
        self._load_head(connection)

    def _assign_position(self, entry: FrontierEntry) -> None:
        self._position += 1
        entry.position = self._position

    def _load_head(self, connection: sa.Connection) -> None:
        limit, table = _HEAD_SIZE + len(self._in_flight), discovered_urls.c
        query = sa.select(*(table[name] for name in FrontierEntry.__dataclass_fields__))
        query = query.where(self._own, table.status == "pending")
        rows = connection.execute(query.order_by(table.priority, table.position).limit(limit))
        self._head = [(row.priority, row.position, FrontierEntry(*row)) for row in rows]
        self._bound = self._head[-1][0] if len(self._head) == limit else None
        """The priority from which the rest of the queue is only in the database."""
