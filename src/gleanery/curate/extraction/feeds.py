"""Stores the entities of a crawl's feeds, so that each is one with what its pages say of it.

The feed owns the entity, as it has an id that outlasts a change of date. A page that says the same
makes no entity, but keeps a mention among its stamps, from which the feed's gaps are filled. An
entity that a page made earlier is handed over, with all that a curator has decided on it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sa

from gleanery.core.entities.events import merge_values
from gleanery.core.entities.found import FoundEntity, Values
from gleanery.core.entities.types import EntityType
from gleanery.core.text import counted, storable
from gleanery.curate.clusters import Row, lock_entities
from gleanery.curate.entity_queries import ENTITY_QUERY
from gleanery.curate.extraction.stored_pages import GONE, MENTIONS, PARTIAL, unpack_feed
from gleanery.curate.identity import NamesakeCheck
from gleanery.curate.observations import (
    EntityWriter,
    Match,
    Observation,
    add_origin_to_job,
    origin_hash,
)
from gleanery.curate.review.entities import apply_rules
from gleanery.extract.entities.venues.names import spelling_key
from gleanery.extract.event_feeds.entities import (
    EventComparer,
    build_feed_entities,
    is_event_type,
    is_venue_type,
)
from gleanery.extract.event_feeds.events import KEY_PREFIX, EventFeed, FeedError, FeedPage
from gleanery.extract.event_feeds.reader import read_whole_feed
from gleanery.store.batches import rows_where_in
from gleanery.store.schema import entities, job_entities, pages

Mention = dict[str, Any]
"""What a page says of a feed's entity: the `origin` and `key` of that, and the page's `values`."""

_MENTIONED_ON = "#pages"
"""Among a feed's stamps, the pages that mention it, which a smaller crawl may not reach."""


class _StoredFeed(NamedTuple):
    row: Row
    origin: str
    content: EventFeed
    observed: dict[str, list[Observation]]
    """By the name of their type."""
    error: str | None
    is_whole: bool


@dataclass(eq=False)
class _Listing:
    """An entity of a feed: one that it lists now, or one that is stored from when it did."""

    origin: str
    entity_id: str | None
    observation: Observation
    is_listed: bool = True
    former: Values | None = None
    """What is stored of it."""
    mentions: list[tuple[Values, bool]] = field(default_factory=list)
    """What others say of it, and whether that fits no other listing."""

    @property
    def values(self) -> Values:
        return self.observation.found.values


class _Listings:
    """The listings of one type, in which to look up what a page or another feed says."""

    def __init__(self, entity_type: EntityType) -> None:
        self._type, self._namesakes = entity_type, NamesakeCheck(entity_type)
        self._events = EventComparer(entity_type) if is_event_type(entity_type) else None
        self._groups: defaultdict[object, dict[_Listing, None]] = defaultdict(dict)
        self.all: list[_Listing] = []
        self.by_key: dict[tuple[str, str | None], _Listing] = {}

    def add(self, listing: _Listing) -> None:
        self.all.append(listing)
        self.by_key.setdefault((listing.origin, listing.observation.row_key), listing)
        for values in filter(None, (listing.values, listing.former)):
            self._groups[self._group_of(values)][listing] = None

    def find(self, values: Values, other_than: str = "") -> list[_Listing]:
        """Those that the values may be about, the likeliest first."""
        group = self._group_of(values)
        groups = (group, group - 1, group + 1) if isinstance(group, int) else (group,)
        near = {one: None for key in groups for one in self._groups.get(key, ())}
        ranks = {one: self._rank(one, values) for one in near if one.origin != other_than}
        fitting = {one: rank for one, rank in ranks.items() if rank}
        return sorted(fitting, key=fitting.__getitem__, reverse=True)

    def fill(self, listing: _Listing) -> Observation:
        values = listing.values
        for other, is_unique in listing.mentions:
            if self._events:
                values = self._events.fill(values, other, takes_times=is_unique)
            else:
                values = merge_values(self._type, values, other)
        return listing.observation.with_values(
            {n: values[n] for n in self._type.fields if n in values}
        )

    def _group_of(self, values: Values) -> int | str:
        label = str(values.get(self._type.label))
        return self._events.day(values) if self._events else spelling_key(label)

    def _rank(self, listing: _Listing, values: Values) -> tuple[float, ...] | None:
        if not self._events:
            is_namesake = self._namesakes.is_namesake(listing.values, {}, values)
            return None if is_namesake else (listing.is_listed,)
        if rank := self._events.rank(listing.values, values):
            return (True, *rank, listing.is_listed)
        # The page may not have caught up with a move.
        rank = self._events.rank(listing.former, values) if listing.former else None
        return (False, *rank, listing.is_listed) if rank else None


class CrawlFeeds:
    """Read before the crawl's pages, and stored after them."""

    def __init__(
        self,
        crawl_id: str,
        rows: Sequence[Row],
        types: Sequence[EntityType],
        redact: Callable[[str, str], str],
    ) -> None:
        self._crawl_id = crawl_id
        self._types = {t.name: t for t in types if is_event_type(t) or is_venue_type(t)}
        self._feeds = [self._read(row, redact) for row in rows]
        self.origins = {feed.origin for feed in self._feeds}
        self._listings: dict[str, _Listings] = {}

    def hold_back(
        self,
        connection: sa.Connection,
        entity_type: EntityType,
        matches: Sequence[Match],
        earlier: Sequence[Mention],
    ) -> tuple[list[Match], list[Mention]]:
        """A page's matches without the new entities that a feed has, and its mentions of those."""
        if entity_type.name not in self._types:
            return list(matches), []
        if entity_type.name not in self._listings:
            self._listings[entity_type.name] = self._list(connection, entity_type)[0]
        listings, kept, mentions = self._listings[entity_type.name], [], []
        identity = entity_type.identifying
        known = {tuple(str(one["values"].get(n)) for n in identity): one for one in earlier}
        for match in matches:
            if match.entity_id or not match.observation:
                kept.append(match)
                continue
            values = match.observation.found.values
            before = known.get(tuple(str(values.get(n)) for n in identity))
            if found := listings.find(values):
                mentions.append(_mention(found[0], values))
            elif before and (before["origin"], before["key"]) in listings.by_key:
                mentions.append(before | {"values": values})
            else:
                kept.append(match)
        return kept, mentions

    def store(self, connection: sa.Connection, page_keys: Sequence[str]) -> list[str]:
        """`page_keys` are those of the crawl's pages. Returns the errors of the feeds."""
        lock_entities(connection)
        earlier = [
            k for f in self._feeds for k in (f.row.extracted_with or {}).get(_MENTIONED_ON, ())
        ]
        query = sa.select(*pages.c["url_hash", "extracted_with"])
        rows = rows_where_in(connection, query, pages.c.url_hash, {*page_keys, *earlier})
        stamps = {row.url_hash: row.extracted_with or {} for row in sorted(rows)}
        for entity_type in self._types.values():
            listings, gone = self._list(connection, entity_type)
            self._adopt(connection, entity_type, listings, stamps)
            _add_mentions(entity_type, listings, stamps)
            self._write(connection, entity_type, listings, gone)
        for feed in self._feeds:
            add_origin_to_job(connection, self._crawl_id, feed.origin)
            mentioning = [key for key, own in stamps.items() if _mentions_feed(own, feed.origin)]
            changes = {
                "extraction_status": "failed" if feed.error else "completed",
                "extraction_error": feed.error,
                "extracted_with": {_MENTIONED_ON: mentioning},
            }
            connection.execute(
                pages.update().where(pages.c.url_hash == feed.row.url_hash).values(changes)
            )
        return [feed.error for feed in self._feeds if feed.error]

    def _read(self, row: Row, redact: Callable[[str, str], str]) -> _StoredFeed:
        url, today, error = redact(row.url, row.url), row.fetched_at.date(), None
        stored = [] if GONE in row.headers else unpack_feed(row.html)
        parts = [FeedPage(*(redact(text, row.url) for text in page)) for page in stored]
        is_whole = PARTIAL not in row.headers
        try:
            content = read_whole_feed(parts, today)
        except FeedError as cause:
            content, error, is_whole = EventFeed(), f"{url} cannot be read: {cause}.", False
        if problems := content.problems:
            first = f"event {problems[0].number:,}, {problems[0].reason}"
            error = f"Left out {counted(len(problems), 'event')} of {url}. The first is {first}."
        observed = {
            name: [
                Observation(found, url, {"content_hash": row.content_hash}, key)
                for key, found in build_feed_entities(content.events, entity_type, url, today)
            ]
            for name, entity_type in self._types.items()
        }
        origin = origin_hash("page", row.url_hash)
        return _StoredFeed(row, origin, content, observed, error and storable(error), is_whole)

    def _list(
        self, connection: sa.Connection, entity_type: EntityType
    ) -> tuple[_Listings, set[str]]:
        """Each thing of the feeds once, and the ids of the entities that their feed has dropped."""
        listings, new, gone = _Listings(entity_type), [], set()
        for feed in self._feeds:
            own = (
                entities.c.origin_hash == feed.origin,
                entities.c.entity_type == entity_type.name,
            )
            stored = {row.id: row for row in connection.execute(ENTITY_QUERY.where(*own))}
            writer = EntityWriter(self._crawl_id, feed.origin, entity_type)
            is_whole = feed.is_whole and is_event_type(entity_type)  # a venue outlasts its events
            for id, observation in writer.match(
                connection, feed.observed[entity_type.name], is_whole
            ):
                if id and observation:
                    listings.add(
                        _Listing(feed.origin, id, observation, True, stored.pop(id).extracted)
                    )
                elif observation:
                    new.append(_Listing(feed.origin, None, observation))
                elif id and not _is_unreadable(feed.content, stored[id].row_key):
                    gone.add(id)
            for row in stored.values():
                if row.vanished_at is None:
                    listings.add(_Listing(feed.origin, row.id, _as_observation(row), False))
        for listing in new:
            if found := listings.find(listing.values, other_than=listing.origin):
                found[0].mentions.append((listing.values, len(found) == 1))
            else:
                listings.add(listing)
        return listings, gone

    def _adopt(
        self,
        connection: sa.Connection,
        entity_type: EntityType,
        listings: _Listings,
        stamps: dict[str, Any],
    ) -> None:
        """Give each new listing the entity that a page has already made of it, if there is one."""
        if all(listing.entity_id for listing in listings.all):
            return
        page_of = {origin_hash("page", key): key for key in stamps}
        query = sa.select(*entities.c["id", "origin_hash", "extracted"])
        query = query.join(job_entities, job_entities.c.entity_id == entities.c.id).where(
            job_entities.c.job_id == self._crawl_id,
            entities.c.entity_type == entity_type.name,
            entities.c.vanished_at.is_(None),
        )
        decided_first = query.order_by(entities.c.review_status == "pending_review", entities.c.id)
        for row in connection.execute(decided_first).all():
            found = listings.find(row.extracted) if row.origin_hash in page_of else []
            if found and found[0].entity_id is None:
                listing, key = found[0], page_of[row.origin_hash]
                listing.entity_id = row.id
                own = entities.update().where(entities.c.id == row.id)
                connection.execute(own.values(origin_hash=listing.origin))
                stamp = stamps[key].setdefault(entity_type.name, {})
                stamp.setdefault(MENTIONS, []).append(_mention(listing, row.extracted))
                page = pages.update().where(pages.c.url_hash == key)
                connection.execute(page.values(extracted_with=stamps[key]))

    def _write(
        self,
        connection: sa.Connection,
        entity_type: EntityType,
        listings: _Listings,
        gone: set[str],
    ) -> None:
        matches = defaultdict(list)
        for listing in listings.all:
            if listing.is_listed or listing.mentions:
                matches[listing.origin].append(Match(listing.entity_id, listings.fill(listing)))
            elif listing.entity_id in gone:
                matches[listing.origin].append(Match(listing.entity_id, None))
        for origin, own in matches.items():
            writer = EntityWriter(self._crawl_id, origin, entity_type)
            apply_rules(connection, writer.write(connection, own))


def _mention(listing: _Listing, values: Values) -> Mention:
    return {"origin": listing.origin, "key": listing.observation.row_key, "values": values}


def _add_mentions(entity_type: EntityType, listings: _Listings, stamps: dict[str, Any]) -> None:
    for own in stamps.values():
        for mention in own.get(entity_type.name, {}).get(MENTIONS, ()):
            found = listings.find(mention["values"])
            named = listings.by_key.get((mention["origin"], mention["key"]))
            if listing := named or next(iter(found), None):
                listing.mentions.append((mention["values"], found == [listing]))


def _all_mentions(stamps: dict[str, Any]) -> Iterator[Mention]:
    return (mention for stamp in stamps.values() for mention in stamp.get(MENTIONS, ()))


def _mentions_feed(stamps: dict[str, Any], origin: str) -> bool:
    return any(mention["origin"] == origin for mention in _all_mentions(stamps))


def _is_unreadable(feed: EventFeed, key: str | None) -> bool:
    """Whether the entity may be that of an entry which is there, but could not be read."""
    uids = (KEY_PREFIX + problem.uid for problem in feed.problems)
    return any(uid == KEY_PREFIX or f"{key} ".startswith(f"{uid} ") for uid in uids)


def _as_observation(row: Row) -> Observation:
    found = FoundEntity(
        row.extracted, row.method, row.confidence, row.source_text, tuple(row.flags)
    )
    return Observation(found, row.page_url, row_key=row.row_key)
