"""Stores what a page, a dataset or a file says, as entities with immutable observations."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from gleanery.core.entities.found import MAX_SOURCE_TEXT, Found, Values, edited
from gleanery.core.entities.status import POSTPONED, SCHEDULED, gravest, names_day
from gleanery.core.entities.types import EntityType
from gleanery.core.records import new_id, utc_now
from gleanery.core.text import fold_key, storable
from gleanery.core.urls.link_tokens import NamedLink, find_tokens, without_tokens
from gleanery.curate.clusters import lock_entities, recompute_clusters
from gleanery.curate.entity_queries import ENTITY_QUERY
from gleanery.curate.identity import KEY_VERSION, EntityVersion, identity_key, rematch
from gleanery.curate.review.rules import apply_rules
from gleanery.curate.type_store import ensure_version
from gleanery.store.batches import insert_rows, rows_where_in, update_rows
from gleanery.store.database import upsert
from gleanery.store.schema import entities, job_entities, observations

ChangeCounts = Counter[Literal["new", "changed", "unchanged", "vanished"]]

_STORED = ENTITY_QUERY.add_columns(observations.c.place)


@dataclass(frozen=True)
class Observation:
    found: Found
    page_url: str
    """The page that it was on, or a file's `file:` URL."""
    place: dict[str, Any] = field(default_factory=dict)
    """Where exactly: a page's content hash, a dataset's item, or a file's sheet and row."""
    row_key: str | None = None
    """A dataset row's key, which counts before the type's identity."""


class Match(NamedTuple):
    entity_id: str | None
    """None for a sighting that is new."""
    sighting: Observation | None
    """None for an entity that has vanished."""


def origin_hash(kind: Literal["page", "recipe", "file"], key: str) -> str:
    """Names what is read again as a whole: a page's hash, a recipe's id, or a file's path."""
    return hashlib.sha256(f"{kind} {key}".encode(errors="replace")).hexdigest()[:32]


def store_observations(
    connection: sa.Connection,
    job_id: str,
    origin: str,
    entity_type: EntityType,
    sightings: Sequence[Observation],
    *,
    whole: bool = True,
    unchanged_too: bool = True,
) -> ChangeCounts:
    """Make or update one entity for each sighting, under a job of `crawl_jobs`.

    With `whole`, these are all that the origin holds, and its other entities are marked as
    vanished. Without `unchanged_too`, only new and changed entities join the job.
    """
    lock_entities(connection)
    if not (matches := match_observations(connection, origin, entity_type, sightings, whole)):
        return ChangeCounts()
    tally, arrivals = store_matches(connection, job_id, origin, entity_type, matches, unchanged_too)
    apply_rules(connection, arrivals)
    return tally


def match_observations(
    connection: sa.Connection,
    origin: str,
    entity_type: EntityType,
    sightings: Sequence[Observation],
    whole: bool,
) -> list[Match]:
    """Each sighting with its stored entity, and then with `whole` the entities that are gone."""
    query = _STORED.where(
        entities.c.origin_hash == origin, entities.c.entity_type == entity_type.name
    )
    stored = connection.execute(
        query.order_by(entities.c.vanished_at.is_not(None), entities.c.id)
    ).all()
    if not stored:
        return [Match(None, sighting) for sighting in sightings]
    fresh = [sighting.found.values for sighting in sightings]
    relinked = _keep_known_links(entity_type, [row.extracted for row in stored], fresh)
    sightings = [
        one if values is one.found.values else replace(one, found=replace(one.found, values=values))
        for one, values in zip(sightings, relinked, strict=True)
    ]
    earlier = _read_earlier_values(connection, origin)
    old = [
        EntityVersion(
            row.extracted,
            row.row_key,
            row.source_text,
            row.place.get("content_hash"),
            earlier.get(row.id),
            row.edits,
        )
        for row in stored
    ]
    new = [
        EntityVersion(s.found.values, s.row_key, _excerpt(s.found), s.place.get("content_hash"))
        for s in sightings
    ]
    known = {index: stored[at] for index, at in rematch(entity_type, old, new).items()}
    present = [
        _build_match(entity_type, known.get(n), sighting) for n, sighting in enumerate(sightings)
    ]
    seen = {row.id for row in known.values()}
    gone = [row for row in stored if whole and row.id not in seen and row.vanished_at is None]
    for own in [sighting for sighting in sightings if sighting.found.method == "page"][:1]:
        if off := [r for r in gone if _calls_off_every_date(entity_type, own.found, r.extracted)]:
            present = [match for match in present if match != Match(None, own)]
            present += [_build_match(entity_type, row, own) for row in off]
            gone = [row for row in gone if row not in off]
    moved = [sighting for sighting in sightings if sighting.found.moved_from]
    return present + [Match(row.id, _as_postponed(entity_type, row, moved)) for row in gone]


def _build_match(entity_type: EntityType, row: sa.Row[Any] | None, sighting: Observation) -> Match:
    if row is None:
        return Match(None, sighting)
    found = _keep_known_values(entity_type, sighting.found, row.extracted)
    return Match(row.id, sighting if found is sighting.found else replace(sighting, found=found))


def _as_postponed(
    entity_type: EntityType, row: sa.Row[Any], moved: Sequence[Observation]
) -> Observation | None:
    for sighting in moved:
        if found := _postpone_former_date(entity_type, sighting.found, row.extracted):
            return replace(sighting, found=found)
    return None


def store_matches(
    connection: sa.Connection,
    job_id: str,
    origin: str,
    entity_type: EntityType,
    matches: Sequence[Match],
    unchanged_too: bool,
) -> tuple[ChangeCounts, list[str]]:
    """Also returns the ids of the entities that have a new observation."""
    ids = [match.entity_id for match in matches if match.entity_id]
    stored = {row.id: row for row in rows_where_in(connection, _STORED, entities.c.id, ids)}
    batch = _EntityWriter(job_id, origin, entity_type, ensure_version(connection, entity_type))
    for entity_id, sighting in matches:
        if entity_id and sighting:
            batch.revisit(stored[entity_id], sighting, unchanged_too)
        elif sighting:
            batch.add(sighting)
        elif entity_id:
            batch.vanish(stored[entity_id])
    batch.write(connection)
    if published := [id for id, row in stored.items() if row.golden_id and batch.changes[id]]:
        recompute_clusters(connection, published)
    return batch.tally, batch.arrivals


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


def _excerpt(found: Found) -> str:
    return storable(found.source_text)[:MAX_SOURCE_TEXT]


class _EntityWriter:
    def __init__(self, job_id: str, origin: str, entity_type: EntityType, version: int) -> None:
        self.tally = ChangeCounts()
        self._job_id, self._origin, self._type, self._version = job_id, origin, entity_type, version
        self._now = utc_now()
        self._new: list[dict[str, Any]] = []
        self.changes: dict[str, dict[str, Any]] = {}
        self._observations: list[dict[str, Any]] = []
        self._members: list[str] = []

    def add(self, sighting: Observation) -> None:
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

    def revisit(self, row: sa.Row[Any], sighting: Observation, joins_anyway: bool) -> None:
        found = sighting.found
        is_changed = found.values != row.extracted
        changes: dict[str, Any] = {"vanished_at": None} if row.vanished_at else {}
        was = (row.method, row.confidence, row.flags, row.row_key)
        if is_changed or was != (found.method, found.confidence, [*found.flags], sighting.row_key):
            changes |= self._observe(row.id, sighting)
        if is_changed:
            changes["fields"] = edited(found.values, row.edits)
            status = self._type.status_field  # an edit must not hide that the event is now off
            is_news = found.values.get(status) != row.extracted.get(status)
            if row.review_status == "approved" and (is_news or changes["fields"] != row.fields):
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

    def _observe(self, entity_id: str, sighting: Observation) -> dict[str, Any]:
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


def _keep_known_values(entity_type: EntityType, found: Found, stored: Values) -> Found:
    """A source may put "Cancelled" where the date was. The event keeps what was known of it."""
    is_off = found.values.get(entity_type.status_field, SCHEDULED) != SCHEDULED
    if is_off and entity_type.field_for("startDate") not in found.values:
        return replace(found, values=stored | found.values)
    return found


def _calls_off_every_date(entity_type: EntityType, found: Found, stored: Values) -> bool:
    """Whether `found` is the stored event's own page, which now has a notice and no date."""
    label = entity_type.label
    return (
        found.method == "page"
        and found.values.get(entity_type.status_field, SCHEDULED) != SCHEDULED
        and entity_type.field_for("startDate") not in found.values
        and fold_key(str(stored.get(label))) == fold_key(str(found.values[label]))
    )


def _postpone_former_date(entity_type: EntityType, found: Found, stored: Values) -> Found | None:
    """The stored event as postponed, if `found` says that it was moved from that event's day."""
    label, status = entity_type.label, entity_type.status_field
    start = str(stored.get(entity_type.field_for("startDate")))
    is_namesake = fold_key(str(stored.get(label))) == fold_key(str(found.values[label]))
    if not (status and is_namesake and any(names_day(text, start) for text in found.moved_from)):
        return None
    values = stored | {status: gravest([stored.get(status), POSTPONED])}
    return replace(found, values=values, flags=(), moved_from=())


_MOST_SIGHTINGS = 2000


def _keep_known_links(
    entity_type: EntityType, stored: Sequence[Values], fresh: Sequence[Values]
) -> list[Values]:
    """The fresh values, with the stored link in place of each that differs only in a token."""
    result = list(fresh)
    for name in (name for name, one in entity_type.fields.items() if one.kind == "url"):
        old, new = (_sightings(entity_type, side, name) for side in (stored, fresh))
        places = find_tokens(old[:_MOST_SIGHTINGS], new[:_MOST_SIGHTINGS])
        if not places:
            continue
        known = {(item, without_tokens(url, places)): url for item, url in old}
        for index, values in enumerate(result):
            if value := values.get(name):
                item = _name_of(entity_type, values)
                urls = [known.get((item, without_tokens(u, places)), u) for u in _listed(value)]
                result[index] = values | {name: urls if isinstance(value, list) else urls[0]}
    return result


def _sightings(entity_type: EntityType, side: Sequence[Values], name: str) -> list[NamedLink]:
    """In order of their names, so that the first of two sides are of the same items."""
    return sorted(
        NamedLink(_name_of(entity_type, values), url)
        for values in side
        for url in _listed(values.get(name))
    )


def _name_of(entity_type: EntityType, values: Values) -> str:
    names = (name for name in entity_type.identifying if entity_type.fields[name].kind != "url")
    return repr([values.get(name) for name in (entity_type.label, *names)])


def _listed(value: object) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
