"""A recipe's copies of its pages, so that a site can answer "not modified"."""

import zlib
from dataclasses import asdict, dataclass
from datetime import datetime

import sqlalchemy as sa

from gleanery.core.records import utc_now
from gleanery.core.text import storable
from gleanery.fetch.response import (
    NOT_MODIFIED,
    Response,
    find_validators,
    may_be_cached,
)
from gleanery.store.database import Database, upsert
from gleanery.store.schema import page_copies

_FASTEST_COMPRESSION = 1


@dataclass(frozen=True)
class CachedPage:
    url: str
    """Where the page came from, after any redirects."""
    headers: dict[str, str]
    body: bytes
    """Compressed."""


class PageCache:
    """A recipe's copies of its pages, for when a site answers 304. Only a good page is kept.

    For the job's own thread: it reads the database, and writes to it only in `store`.
    """

    def __init__(self, database: Database, recipe_id: str | None) -> None:
        self._database = database
        self._recipe_id = recipe_id
        self._unsaved: dict[str, CachedPage | None] = {}
        """None stands for a copy that is to be deleted."""
        self._unjudged: dict[str, CachedPage | None] = {}
        self._stored: set[str] | None = None
        self._confirmed: set[str] = set()
        """The copies that are still good, of which only the time of use is to be written."""
        self._answered: set[str] = set()
        self._served: set[str] = set()
        self.unchanged = 0
        """How many pages the site said were as an earlier run had them."""

    def find(self, key: str) -> CachedPage | None:
        if key in self._unsaved or self._recipe_id is None:
            return self._unsaved.get(key)
        own = page_copies.c.recipe_id == self._recipe_id
        if self._stored is None:
            keys = sa.select(page_copies.c.url_hash).where(own)
            with self._database.read() as connection:
                self._stored = set(connection.scalars(keys))
        if key not in self._stored:
            return None
        query = sa.select(*page_copies.c["url", "headers", "body"])
        with self._database.read() as connection:
            row = connection.execute(query.where(own, page_copies.c.url_hash == key)).first()
        return CachedPage(*row) if row else None

    def resolve(self, key: str, copy: CachedPage | None, response: Response) -> Response:
        """The page that the answer stands for. `copy` is the one that the request asked about."""
        is_first_answer = key not in self._answered
        self._answered.add(key)
        if copy is not None and response.status == NOT_MODIFIED:
            if is_first_answer:
                self.unchanged += 1
            self._served.add(key)
            return self._confirm(key, copy, response)
        new = _make_copy(response)
        if new or copy:
            self._unjudged[key] = new
        return response

    def accept(self, keys: list[str]) -> None:
        """Keep these answers, which proved to make a good page."""
        self._unsaved |= {key: self._unjudged.pop(key) for key in keys if key in self._unjudged}

    def reject(self, key: str) -> None:
        """Drop the last answer. If that was the stored copy itself, the copy goes too."""
        if key in self._unjudged:
            del self._unjudged[key]
        elif key in self._served:
            self._unsaved[key] = None

    def store(self, connection: sa.Connection, recipe_id: str) -> None:
        """Write what was noted since the last call."""
        now, key_column = utc_now(), page_copies.c.url_hash
        own = page_copies.c.recipe_id == recipe_id
        touch = page_copies.update().values(used_at=now)
        for key in self._confirmed:
            connection.execute(touch.where(own, key_column == key))
        for key, copy in self._unsaved.items():
            if copy is None:
                connection.execute(page_copies.delete().where(own, key_column == key))
                continue
            values = asdict(copy) | {"used_at": now}
            insert = upsert(connection, page_copies).values(
                recipe_id=recipe_id, url_hash=key, **values
            )
            connection.execute(
                insert.on_conflict_do_update(index_elements=["recipe_id", "url_hash"], set_=values)
            )
        if self._stored is not None:
            self._stored.update(self._unsaved)
        self._recipe_id, self._unsaved, self._confirmed = recipe_id, {}, set()

    def forget_unused(self, connection: sa.Connection, recipe_id: str, since: datetime) -> None:
        """Delete the copies of pages that no run has asked for since that moment."""
        self.store(connection, recipe_id)
        unused = (page_copies.c.recipe_id == recipe_id) & (page_copies.c.used_at < since)
        connection.execute(page_copies.delete().where(unused))

    def _confirm(self, key: str, copy: CachedPage, response: Response) -> Response:
        headers = copy.headers | find_validators(response)
        if not may_be_cached(response):
            self._unsaved[key] = None
        elif headers != copy.headers:
            self._unsaved[key] = CachedPage(copy.url, headers, copy.body)
        else:
            self._confirmed.add(key)
        return Response(
            response.url,
            200,
            headers,
            zlib.decompress(copy.body),
            content_type=headers["content-type"],
            charset=headers["charset"] or None,
        )


def _make_copy(response: Response) -> CachedPage | None:
    validators = find_validators(response)
    if response.status != 200 or not validators or not may_be_cached(response):
        return None
    form = {
        "content-type": storable(response.content_type),
        "charset": storable(response.charset or ""),
    }
    return CachedPage(
        response.url, validators | form, zlib.compress(response.body, _FASTEST_COMPRESSION)
    )
