"""Stores what a page, a dataset or a file says, as entities with immutable observations."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from gleanery.core.entities.found import MAX_SOURCE_TEXT, Found, Values, edited
from gleanery.core.entities.types import EntityType
from gleanery.core.records import new_id, utc_now
from gleanery.core.text import storable
from gleanery.curate.decisions.rules import apply_rules
from gleanery.curate.rematching import KEY_VERSION, Reading, identity_key, rematch
from gleanery.curate.settling import settle, take_turn
from gleanery.curate.type_store import version_of
from gleanery.store.batches import insert_rows, update_rows
from gleanery.store.database import upsert
from gleanery.store.schema import entities, job_entities, observations

Tally = Counter[Literal["new", "changed", "unchanged", "vanished"]]


@dataclass(frozen=True)
class Sighting:
    found: Found
    page_url: str
    """The page that it was on, or a file's `file:` URL."""
    place: dict[str, Any] = field(default_factory=dict)
    """Where exactly: a page's content hash, a dataset's item, or a file's sheet and row."""
    row_key: str | None = None
    """A dataset row's key, which counts before the type's identity."""


def origin_hash(kind: Literal["page", "recipe", "file"], key: str) -> str:
    """Names what is read again as a whole: a page's hash, a recipe's id, or a file's path."""
    return hashlib.sha256(f"{kind} {key}".encode(errors="replace")).hexdigest()[:32]


def store_sightings(
    connection: sa.Connection,
    job_id: str,
    origin: str,
    entity_type: EntityType,
    sightings: Sequence[Sighting],
    *,
    whole: bool = True,
    unchanged_too: bool = True,
) -> Tally:
    """Make or update one entity for each sighting, under a job of `crawl_jobs`.

    With `whole`, these are all that the origin holds, and its other entities are marked as
    vanished. Without `unchanged_too`, only new and changed entities join the job.
    """
    take_turn(connection)
    stored = _stored(connection, origin, entity_type)
    if not stored and not sightings:
        return Tally()
    earlier = _earlier_values(connection, origin)
    known = rematch(
        entity_type,
        [
            Reading(
                r.extracted,
                r.row_key,
                r.source_text,
                r.place.get("content_hash"),
                earlier.get(r.id),
                r.edits,
            )
            for r in stored
        ],
        [
            Reading(s.found.values, s.row_key, _excerpt(s.found), s.place.get("content_hash"))
            for s in sightings
        ],
    )
    batch = _Batch(job_id, origin, entity_type, version_of(connection, entity_type))
    for index, sighting in enumerate(sightings):
        if index in known:
            batch.revisit(stored[known[index]], sighting, unchanged_too)
        else:
            batch.add(sighting)
    seen = set(known.values())
    for index, row in enumerate(stored):
        if whole and index not in seen and row.vanished_at is None:
            batch.vanish(row)
    batch.write(connection)
    if published := [row.id for row in stored if row.golden_id and batch.changes.get(row.id)]:
        settle(connection, published)
    apply_rules(connection, batch.arrivals)
    return batch.tally


def join_job(connection: sa.Connection, job_id: str, origin: str) -> None:
    """Let the entities that an origin now holds belong to this job too."""
    present = sa.select(sa.literal(job_id), entities.c.id).where(
        entities.c.origin_hash == origin, entities.c.vanished_at.is_(None)
    )
    insert = upsert(connection, job_entities).from_select(["job_id", "entity_id"], present)
    connection.execute(insert.on_conflict_do_nothing())


def _stored(connection: sa.Connection, origin: str, entity_type: EntityType) -> list[sa.Row[Any]]:
    seen = observations.c
    query = (
        sa.select(entities, seen.source_text, seen.method, seen.confidence, seen.flags, seen.place)
        .join(observations, seen.id == entities.c.observation_id)
        .where(entities.c.origin_hash == origin, entities.c.entity_type == entity_type.name)
        .order_by(entities.c.vanished_at.is_not(None), entities.c.id)
    )
    return list(connection.execute(query))


def _earlier_values(connection: sa.Connection, origin: str) -> dict[str, Values]:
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


def _excerpt(found: Found) -> str:
    return storable(found.source_text)[:MAX_SOURCE_TEXT]


class _Batch:
    def __init__(self, job_id: str, origin: str, entity_type: EntityType, version: int) -> None:
        self.tally = Tally()
        self._job_id, self._origin, self._type, self._version = job_id, origin, entity_type, version
        self._now = utc_now()
        self._new: list[dict[str, Any]] = []
        self.changes: dict[str, dict[str, Any]] = {}
        self._observations: list[dict[str, Any]] = []
        self._members: list[str] = []

    def add(self, sighting: Sighting) -> None:
        entity_id = new_id("ent")
        self._new.append(
            self._observe(entity_id, sighting)
            | {
                "id": entity_id,
                "entity_type": self._type.name,
                "origin_hash": self._origin,
                "edits": {},
                "fields": sighting.found.values,
                "review_status": "pending_review",
                "auto_reviewed": False,
                "changed_since_review": False,
                "group_id": entity_id,
                "created_at": self._now,
            }
        )
        self._members.append(entity_id)
        self.tally["new"] += 1

    def revisit(self, row: sa.Row[Any], sighting: Sighting, joins_anyway: bool) -> None:
        found = sighting.found
        is_changed = found.values != row.extracted
        changes: dict[str, Any] = {"vanished_at": None} if row.vanished_at else {}
        was = (row.method, row.confidence, row.flags, row.row_key)
        if is_changed or was != (found.method, found.confidence, [*found.flags], sighting.row_key):
            changes |= self._observe(row.id, sighting)
        if is_changed:
            changes["fields"] = edited(found.values, row.edits)
            if row.review_status == "approved" and changes["fields"] != row.fields:
                changes["changed_since_review"] = True
        self.changes[row.id] = changes
        if is_changed or joins_anyway:
            self._members.append(row.id)
        self.tally["changed" if is_changed else "unchanged"] += 1

    def vanish(self, row: sa.Row[Any]) -> None:
        self.changes[row.id] = {"vanished_at": self._now}
        self.tally["vanished"] += 1

    @property
    def arrivals(self) -> list[str]:
        return [observation["entity_id"] for observation in self._observations]

    def write(self, connection: sa.Connection) -> None:
        insert_rows(connection, entities, self._new)
        update_rows(connection, entities, self.changes)
        insert_rows(connection, observations, self._observations)
        if self._members:
            connection.execute(
                upsert(connection, job_entities).on_conflict_do_nothing(),
                [{"job_id": self._job_id, "entity_id": member} for member in self._members],
            )

    def _observe(self, entity_id: str, sighting: Sighting) -> dict[str, Any]:
        """Record the sighting, and return what it sets on its entity."""
        found, observation_id = sighting.found, new_id("obs")
        self._observations.append(
            {
                "id": observation_id,
                "entity_id": entity_id,
                "job_id": self._job_id,
                "page_url": sighting.page_url,
                "place": sighting.place,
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
            "row_key": sighting.row_key,
            "identity_key": identity_key(self._type, found.values),
            "key_version": f"{KEY_VERSION}.{self._version}",
            "page_url": sighting.page_url,
            "extracted": found.values,
            "updated_at": self._now,
        }
