"""A recipe's copies of its pages, which stand in when a site answers that one is unchanged."""

import zlib
from dataclasses import asdict, dataclass
from datetime import datetime

import sqlalchemy as sa

from gleanery.core.records import utc_now
from gleanery.core.text import storable
from gleanery.fetch.http import Response
from gleanery.fetch.options import Access
from gleanery.fetch.validators import NOT_MODIFIED, Validators, may_be_kept, validators_in
from gleanery.scrape.walk import digest
from gleanery.store.database import Database, upsert
from gleanery.store.schema import page_copies

_FASTEST = 1


@dataclass(frozen=True)
class Copy:
    url: str
    """Where the page came from, after any redirects."""
    headers: dict[str, str]
    body: bytes
    """Compressed."""

    @property
    def validators(self) -> Validators:
        return Validators(self.url, self.headers)


def copy_key(url: str, access: Access) -> str:
    """Other headers or cookies may get another page with the same date, so they are in the key."""
    return digest([url, access.headers, access.cookies])


class PageCopies:
    """For the job's own thread: it reads the database, and writes to it only in `store`."""

    def __init__(self, database: Database, recipe_id: str | None) -> None:
        self._database = database
        self._recipe_id = recipe_id
        self._unsaved: dict[str, Copy | None] = {}
        """None stands for a copy that is to be deleted."""
        self._unjudged: dict[str, Copy | None] = {}
        self._stored: set[str] | None = None
        self._confirmed: set[str] = set()
        self._answered: set[str] = set()
        self._served: set[str] = set()
        self.unchanged = 0
        """How many pages the site said were as an earlier run had them."""

    def find(self, key: str) -> Copy | None:
        if key in self._unsaved or self._recipe_id is None:
            return self._unsaved.get(key)
        if self._stored is None:
            keys = sa.select(page_copies.c.url_hash).where(
                page_copies.c.recipe_id == self._recipe_id
            )
            with self._database.read() as connection:
                self._stored = set(connection.scalars(keys))
        if key not in self._stored:
            return None
        query = sa.select(page_copies.c.url, page_copies.c.headers, page_copies.c.body).where(
            page_copies.c.recipe_id == self._recipe_id, page_copies.c.url_hash == key
        )
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return Copy(*row) if row else None

    def settle(self, key: str, copy: Copy | None, response: Response) -> Response:
        """The page that the answer stands for. `copy` is the one that the request asked about."""
        is_first_answer = key not in self._answered
        self._answered.add(key)
        if copy is not None and response.status == NOT_MODIFIED:
            self.unchanged += is_first_answer
            self._served.add(key)
            return self._confirm(key, copy, response)
        new = _copy_of(response)
        if new or copy:
            self._unjudged[key] = new
        return response

    def accept(self, key: str) -> None:
        """Keep the last answer, which proved to be a good page."""
        if key in self._unjudged:
            self._unsaved[key] = self._unjudged.pop(key)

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
        for key in self._confirmed:
            connection.execute(
                page_copies.update().where(own, key_column == key).values(used_at=now)
            )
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

    def _confirm(self, key: str, copy: Copy, response: Response) -> Response:
        headers = copy.headers | validators_in(response)
        if not may_be_kept(response):
            self._unsaved[key] = None
        elif headers != copy.headers:
            self._unsaved[key] = Copy(copy.url, headers, copy.body)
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


def _copy_of(response: Response) -> Copy | None:
    validators = validators_in(response)
    if response.status != 200 or not validators or not may_be_kept(response):
        return None
    form = {
        "content-type": storable(response.content_type),
        "charset": storable(response.charset or ""),
    }
    return Copy(response.url, validators | form, zlib.compress(response.body, _FASTEST))
