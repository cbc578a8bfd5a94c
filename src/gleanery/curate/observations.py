"""Stores what a page, a dataset or a file says, as entities with immutable observations.

An origin is what is read again as a whole: a page, a recipe or a file's sheet. Each time, its
observations are matched with its stored entities, which keep their ids, edits and decisions.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from gleanery.core.entities.found import MAX_SOURCE_TEXT, FoundEntity, Values, apply_edits, as_list
from gleanery.core.entities.status import POSTPONED, SCHEDULED, names_day, worst_status
from gleanery.core.entities.types import EntityType
from gleanery.core.records import new_id, utc_now
from gleanery.core.text import fold_key, storable
from gleanery.core.urls.link_tokens import NamedLink, find_tokens, without_tokens
from gleanery.curate.clusters import Row, lock_entities, recompute_clusters
from gleanery.curate.entity_queries import ENTITY_QUERY
from gleanery.curate.identity import KEY_VERSION, EntityVersion, feed_key, identity_key, rematch
from gleanery.curate.review.entities import apply_rules
from gleanery.curate.type_store import ensure_version
from gleanery.store.batches import insert_rows, rows_where_in, update_rows
from gleanery.store.database import upsert
from gleanery.store.schema import entities, job_entities, observations

ChangeCounts = Counter[Literal["new", "changed", "unchanged", "vanished"]]

_STORED_ENTITIES = ENTITY_QUERY.add_columns(observations.c.place)
_MAX_LINK_SAMPLE = 2000


@dataclass(frozen=True)
class Observation:
    """One entity as it was found, and where."""

    found: FoundEntity
    page_url: str
    """The page that it was on, or a file's `file:` URL."""
    place: dict[str, Any] = field(default_factory=dict)
    """Where exactly: a page's content hash, a dataset's item, or a file's sheet and row."""
    row_key: str | None = None
    """A dataset row's key or a feed's id, which counts before the type's identity."""

    def as_version(self) -> EntityVersion:
        content_hash = self.place.get("content_hash")
        return EntityVersion(self.found.values, self.row_key, _excerpt(self.found), content_hash)

    def with_values(self, values: Values, **changes: Any) -> "Observation":
        return replace(self, found=replace(self.found, values=values, **changes))


class Match(NamedTuple):
    entity_id: str | None
    """None for an observation that is new."""
    observation: Observation | None
    """None for an entity that has vanished."""


def origin_hash(kind: Literal["page", "recipe", "file"], key: str) -> str:
    """The id of an origin, from a page's hash, a recipe's id or a file's path."""
    return hashlib.sha256(f"{kind} {key}".encode(errors="replace")).hexdigest()[:32]


class EntityWriter:
    """Stores the observations of one origin and type, under a job of `crawl_jobs`."""

    def __init__(
        self, job_id: str, origin: str, entity_type: EntityType, unchanged_too: bool = True
    ) -> None:
        """Without `unchanged_too`, only new and changed entities join the job."""
        self._job_id, self._origin, self._type = job_id, origin, entity_type
        self._unchanged_too = unchanged_too
        self.counts = ChangeCounts()

    def store(
        self, connection: sa.Connection, observed: Sequence[Observation], whole: bool = True
    ) -> None:
        """Make or update one entity for each observation, and apply the review rules.

        With `whole`, these are all that the origin holds, and its other entities have vanished.
        """
        lock_entities(connection)
        if matches := self.match(connection, observed, whole):
            apply_rules(connection, self.write(connection, matches))

    def take_over(self, connection: sa.Connection, origin: str, row_key: str) -> None:
        """Make another origin's entity this one's, with all that was decided on it."""
        wanted = entities.update().where(
            entities.c.origin_hash == origin,
            entities.c.entity_type == self._type.name,
            entities.c.row_key == row_key,
        )
        connection.execute(wanted.values(origin_hash=self._origin))

    def match(
        self, connection: sa.Connection, observed: Sequence[Observation], whole: bool
    ) -> list[Match]:
        """Each observation with its stored entity, and with `whole` the entities that are gone."""
        own = (entities.c.origin_hash == self._origin, entities.c.entity_type == self._type.name)
        query = _STORED_ENTITIES.order_by(entities.c.vanished_at.is_not(None), entities.c.id)
        stored = connection.execute(query.where(*own)).all()
        if not stored:
            return [Match(None, observation) for observation in observed]
        observed = _keep_known_links(self._type, [row.extracted for row in stored], observed)
        earlier = _read_earlier_values(connection, self._origin)
        old = [_stored_version(row, earlier.get(row.id)) for row in stored]
        new = [observation.as_version() for observation in observed]
        known = {index: stored[at] for index, at in rematch(self._type, old, new).items()}
        present = [_build_match(self._type, known.get(n), one) for n, one in enumerate(observed)]
        if not whole:
            return present
        seen = {row.id for row in known.values()}
        seen |= {
            row.id for row, one in zip(stored, old, strict=True) if _has_begun(self._type, one)
        }
        gone = [row for row in stored if row.id not in seen and row.vanished_at is None]
        return _match_missing(self._type, observed, present, gone)

    def write(self, connection: sa.Connection, matches: Sequence[Match]) -> list[str]:
        """Returns the ids of the entities that have a new observation."""
        ids = [match.entity_id for match in matches if match.entity_id]
        stored = {r.id: r for r in rows_where_in(connection, _STORED_ENTITIES, entities.c.id, ids)}
        self._version, self._now = ensure_version(connection, self._type), utc_now()
        self._observations: list[dict[str, Any]] = []
        self._members: list[str] = []
        new, changes = [], {}
        for entity_id, observation in matches:
            if entity_id and observation:
                changes[entity_id] = self._update(stored[entity_id], observation)
            elif observation:
                new.append(self._add(observation))
            elif entity_id:
                changes[entity_id] = {"vanished_at": self._now}
                self.counts["vanished"] += 1
        insert_rows(connection, entities, new)
        update_rows(connection, entities, changes)
        insert_rows(connection, observations, self._observations)
        if members := [{"job_id": self._job_id, "entity_id": id} for id in self._members]:
            connection.execute(upsert(connection, job_entities).on_conflict_do_nothing(), members)
        if published := [id for id, row in stored.items() if row.golden_id and changes[id]]:
            recompute_clusters(connection, published)
        return [observation["entity_id"] for observation in self._observations]

    def _add(self, observation: Observation) -> dict[str, Any]:
        entity_id = new_id("ent")
        self._members.append(entity_id)
        self.counts["new"] += 1
        return self._observe(entity_id, observation) | {
            "id": entity_id,
            "entity_type": self._type.name,
            "origin_hash": self._origin,
            "edits": {},
            "fields": observation.found.values,
            "review_status": "pending_review",
            "auto_reviewed": False,
            "changed_since_review": False,
            "group_id": entity_id,
            "created_at": self._now,
        }

    def _update(self, row: Row, observation: Observation) -> dict[str, Any]:
        found = observation.found
        is_changed = found.values != row.extracted
        changes: dict[str, Any] = {"vanished_at": None} if row.vanished_at else {}
        reading = (found.method, found.confidence, [*found.flags], observation.row_key)
        if is_changed or reading != (row.method, row.confidence, row.flags, row.row_key):
            changes |= self._observe(row.id, observation)
        elif observation.place.get("row") != row.place.get("row"):  # it has moved in its file
            changes |= self._observe(row.id, observation) | {"updated_at": row.updated_at}
        if is_changed:
            changes["fields"] = apply_edits(found.values, row.edits)
            status = self._type.status_field  # an edit must not hide that the event is now off
            is_news = found.values.get(status) != row.extracted.get(status)
            if row.review_status == "approved" and (is_news or changes["fields"] != row.fields):
                changes["changed_since_review"] = True
        if is_changed or self._unchanged_too:
            self._members.append(row.id)
        self.counts["changed" if is_changed else "unchanged"] += 1
        return changes

    def _observe(self, entity_id: str, observation: Observation) -> dict[str, Any]:
        """Record the observation, and return what it sets on its entity."""
        found, observation_id = observation.found, new_id("obs")
        self._observations.append(
            {
                "id": observation_id,
                "entity_id": entity_id,
                "job_id": self._job_id,
                "page_url": observation.page_url,
                "place": observation.place,
                "extracted": found.values,
                "type_version": self._version,
                "method": found.method,
                "confidence": found.confidence,
                "source_text": _excerpt(found),
                "flags": list(found.flags),
                "observed_at": self._now,
            }
        )
        return {
            "observation_id": observation_id,
            "row_key": observation.row_key,
            "identity_key": identity_key(self._type, found.values),
            "key_version": f"{KEY_VERSION}.{self._version}",
            "page_url": observation.page_url,
            "extracted": found.values,
            "updated_at": self._now,
        }


def add_origin_to_job(connection: sa.Connection, job_id: str, origin: str) -> None:
    """Let the entities that an origin now holds belong to this job too."""
    present = sa.select(sa.literal(job_id), entities.c.id).where(
        entities.c.origin_hash == origin, entities.c.vanished_at.is_(None)
    )
    insert = upsert(connection, job_entities).from_select(["job_id", "entity_id"], present)
    connection.execute(insert.on_conflict_do_nothing())


def _read_earlier_values(connection: sa.Connection, origin: str) -> dict[str, Values]:
    """By entity, the last value of each field in its observations before the present one."""
    query = (
        sa.select(*observations.c["entity_id", "extracted"])
        .join(entities, entities.c.id == observations.c.entity_id)
        .where(entities.c.origin_hash == origin, observations.c.id != entities.c.observation_id)
    )
    earlier: dict[str, Values] = {}
    for entity_id, values in connection.execute(query.order_by(observations.c.id)):
        earlier.setdefault(entity_id, {}).update(values)
    return earlier


def _stored_version(row: Row, earlier: Values | None) -> EntityVersion:
    page_hash = row.place.get("content_hash")
    return EntityVersion(row.extracted, row.row_key, row.source_text, page_hash, earlier, row.edits)


def _has_begun(entity_type: EntityType, version: EntityVersion) -> bool:
    """Feeds drop what is past, which does not mean that it never took place."""
    start = feed_key(version) and version.values.get(entity_type.field_for("startDate"))
    return bool(start) and str(start)[:10] <= utc_now().date().isoformat()


def _build_match(entity_type: EntityType, row: Row | None, observation: Observation) -> Match:
    if row is None:
        return Match(None, observation)
    if _is_off_without_date(entity_type, observation.found):  # it keeps what was known of it
        observation = observation.with_values(row.extracted | observation.found.values)
    return Match(row.id, observation)


def _match_missing(
    entity_type: EntityType, observed: Sequence[Observation], present: list[Match], gone: list[Row]
) -> list[Match]:
    """Add the entities that the origin no longer lists.

    They have vanished, except for events that it says were cancelled or moved. Those stay on their
    former dates with that status, since calendars still have them there.
    """
    subject = next((one for one in observed if one.found.method == "page"), None)
    if subject and _is_off_without_date(entity_type, subject.found):
        # The notice on an event's own page is about all of its dates.
        if dates := [row for row in gone if _has_same_name(entity_type, subject.found, row)]:
            present = [match for match in present if match != Match(None, subject)]
            present += [_build_match(entity_type, row, subject) for row in dates]
            gone = [row for row in gone if row not in dates]
    moved = [one for one in observed if one.found.moved_from]
    return present + [Match(row.id, _find_postponement(entity_type, row, moved)) for row in gone]


def _find_postponement(
    entity_type: EntityType, row: Row, moved: Sequence[Observation]
) -> Observation | None:
    """The stored event as postponed, if one of `moved` says that it was moved from that day."""
    status = entity_type.status_field
    start = str(row.extracted.get(entity_type.field_for("startDate")))
    for one in moved:
        is_same_event = status and _has_same_name(entity_type, one.found, row)
        if is_same_event and any(names_day(text, start) for text in one.found.moved_from):
            values = row.extracted | {status: worst_status([row.extracted.get(status), POSTPONED])}
            return one.with_values(values, flags=(), moved_from=())
    return None


def _is_off_without_date(entity_type: EntityType, found: FoundEntity) -> bool:
    """Whether the source has put a notice such as "Cancelled" where the date was."""
    is_off = found.values.get(entity_type.status_field, SCHEDULED) != SCHEDULED
    return is_off and entity_type.field_for("startDate") not in found.values


def _has_same_name(entity_type: EntityType, found: FoundEntity, row: Row) -> bool:
    label = entity_type.label
    return fold_key(str(row.extracted.get(label))) == fold_key(str(found.values[label]))


def _keep_known_links(
    entity_type: EntityType, stored: Sequence[Values], observed: Sequence[Observation]
) -> list[Observation]:
    """Put the stored link in place of each that differs from it only in a token.

    Otherwise a session id in the links would make every entity new or changed at each fetch.
    """
    result = list(observed)
    fresh = [one.found.values for one in observed]
    for name in (name for name, one in entity_type.fields.items() if one.kind == "url"):
        old, new = (_named_links(entity_type, side, name) for side in (stored, fresh))
        places = find_tokens(old[:_MAX_LINK_SAMPLE], new[:_MAX_LINK_SAMPLE])
        if not places:
            continue
        known = {(item, without_tokens(url, places)): url for item, url in old}
        for index, observation in enumerate(result):
            values = observation.found.values
            if value := values.get(name):
                item = _name_of(entity_type, values)
                urls = [known.get((item, without_tokens(u, places)), u) for u in as_list(value)]
                kept = urls if isinstance(value, list) else urls[0]
                result[index] = observation.with_values(values | {name: kept})
    return result


def _named_links(entity_type: EntityType, side: Sequence[Values], name: str) -> list[NamedLink]:
    """Sorted by name, so that the samples of two sides are of the same entities."""
    return sorted(
        NamedLink(_name_of(entity_type, values), url)
        for values in side
        for url in as_list(values.get(name))
        if isinstance(url, str)
    )


def _name_of(entity_type: EntityType, values: Values) -> str:
    names = (name for name in entity_type.identifying if entity_type.fields[name].kind != "url")
    return repr([values.get(name) for name in (entity_type.label, *names)])


def _excerpt(found: FoundEntity) -> str:
    return storable(found.source_text)[:MAX_SOURCE_TEXT]
