"""Derives groups, implied pairs and golden records from the curators' decisions.

A link is a stored pair of entities. A group is a set of entities joined by links marked as merged.
A cluster is the same for committed merges only, and has one golden record. A pending link is
implied if other decisions already answer it.

Every change to an entity or a link ends in `recompute_clusters`, so this is where a contradiction
is refused.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.types import EntityType
from gleanery.core.errors import ConflictError
from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.text import fold_key
from gleanery.curate.golden.selection import pick_values
from gleanery.curate.type_store import all_types
from gleanery.store.batches import changed_values, insert_rows, rows_where_in, update_rows
from gleanery.store.schema import entities, entity_links, golden_records

Row = sa.Row[Any]

_ADVISORY_LOCK = 0x637572617465  # any number that no other program on the server takes
_ENTITY_COLUMNS = entities.c[
    "id", "entity_type", "fields", "edits", "preferred", "review_status", "group_id", "golden_id",
    "vanished_at", "updated_at",
]  # fmt: skip
_LINKS = sa.select(
    *entity_links.c["link_id", "source_a_id", "source_b_id", "curator_decision"],
    *entity_links.c["committed", "implied"],
)
_SORT_KEY_LENGTH = 100


class ContradictionError(ConflictError):
    """Merges join two entities that a dismissal keeps apart."""

    def __init__(self, link: Row, names: list[str]) -> None:
        self.pair = f"{names[0]!r} and {names[1]!r} ({link.link_id})"
        note = f" ({link.curator_notes!r})" if link.curator_notes else ""
        super().__init__(
            f"That would join {self.pair}, which {link.decided_by} dismissed as different at "
            f"{iso(link.decided_at)}{note}. To merge them after all, reopen that pair first."
        )


@contextmanager
def reword_contradiction(message: str) -> Iterator[None]:
    """Raise this message in place of a contradiction's own. Its `{pair}` names the two entities."""
    try:
        yield
    except ContradictionError as error:
        raise ConflictError(message.format(pair=error.pair)) from error


class DisjointSets:
    """Union-find over ids. A set is named by its least member, which is its oldest."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._parent: dict[str, str] = {}
        for a, b in pairs:
            self.join(a, b)

    def find(self, member: str) -> str:
        root = member
        while root in self._parent:
            root = self._parent[root]
        while member != root:
            self._parent[member], member = root, self._parent[member]
        return root

    def join(self, a: str, b: str) -> None:
        first, second = sorted((self.find(a), self.find(b)))
        if first != second:
            self._parent[second] = first

    def partition(self, members: Iterable[str]) -> list[list[str]]:
        found = defaultdict(list)
        for member in sorted(members):
            found[self.find(member)].append(member)
        return list(found.values())


def lock_entities(connection: sa.Connection) -> None:
    """Wait until no other transaction is changing entities. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))


def recompute_clusters(connection: sa.Connection, entity_ids: Iterable[str]) -> None:
    """Bring up to date all that derives from these entities.

    Pass every entity that has changed, and both ends of every link that has.
    """
    old_groups = find_group_ids(connection, entity_ids).values()
    rows = rows_where_in(connection, sa.select(*_ENTITY_COLUMNS), entities.c.group_id, old_groups)
    members = {row.id: row for row in rows}
    links = find_links_touching(connection, members, _LINKS)
    merges = [link for link in links if link.curator_decision == "merged"]
    groups = DisjointSets(map(link_ends, merges))
    neighbours = all_ends(links) - members.keys()
    group_of = find_group_ids(connection, neighbours) | {id: groups.find(id) for id in members}
    for link in links:
        if link.curator_decision == "dismissed" and len(_groups_of_ends(link, group_of)) == 1:
            raise _build_contradiction_error(connection, link.link_id)
    _mark_implied(connection, links, group_of)
    clusters = DisjointSets(link_ends(link) for link in merges if link.committed).partition(members)
    golden = _publish(connection, [[members[id] for id in cluster] for cluster in clusters])
    derived = {
        id: changed_values(row, {"group_id": group_of[id], "golden_id": golden.get(id)})
        for id, row in members.items()
    }
    update_rows(connection, entities, derived)


def check_contradictions(connection: sa.Connection, planned: Mapping[str, str]) -> None:
    """Raise if these decisions, by link id, would contradict any other. Nothing is written."""
    decided = connection.execute(_LINKS.where(entity_links.c.curator_decision != "pending")).all()
    links = [*decided, *rows_where_in(connection, _LINKS, entity_links.c.link_id, planned)]
    decisions = [(link, planned.get(link.link_id, link.curator_decision)) for link in links]
    groups = DisjointSets(link_ends(link) for link, decision in decisions if decision == "merged")
    for link, decision in decisions:
        a, b = link_ends(link)
        if decision == "dismissed" and groups.find(a) == groups.find(b):
            raise _build_contradiction_error(connection, link.link_id)


def mark_implied_links(connection: sa.Connection, entity_ids: Iterable[str]) -> None:
    """Mark which of these entities' pending links the decisions have already answered."""
    links = find_links_touching(connection, entity_ids, _LINKS)
    links += connection.execute(_LINKS.where(entity_links.c.curator_decision == "dismissed")).all()
    _mark_implied(connection, links, find_group_ids(connection, all_ends(links)))


def find_links_touching(
    connection: sa.Connection, entity_ids: Iterable[str], query: sa.Select[Any]
) -> list[Row]:
    """The links of the query that have either end among these entities."""
    wanted = list(entity_ids)
    found = {
        link.link_id: link
        for end in entity_links.c["source_a_id", "source_b_id"]
        for link in rows_where_in(connection, query, end, wanted)
    }
    return list(found.values())


def link_ends(link: Row) -> tuple[str, str]:
    return link.source_a_id, link.source_b_id


def all_ends(links: Iterable[Row]) -> set[str]:
    return {end for link in links for end in link_ends(link)}


def find_group_ids(connection: sa.Connection, entity_ids: Iterable[str]) -> dict[str, str]:
    query = sa.select(entities.c.id, entities.c.group_id)
    return {r.id: r.group_id for r in rows_where_in(connection, query, entities.c.id, entity_ids)}


def _publish(connection: sa.Connection, clusters: list[list[Row]]) -> dict[str, str]:
    """Create, update or redirect the clusters' records. Returns the golden id of each entity.

    A golden id is anchored to one entity, unless a split moves it. A cluster takes the oldest id
    that is anchored in it and the others redirect, so undoing a merge brings the old ids back.
    """
    members = [entity.id for cluster in clusters for entity in cluster]
    query, anchored = golden_records.select(), defaultdict(list)
    for row in rows_where_in(connection, query, golden_records.c.anchor_id, members):
        anchored[row.anchor_id].append(row)
    types, now = all_types(connection), utc_now()
    golden_ids: dict[str, str] = {}
    new, changes = [], {}
    for cluster in clusters:
        approved = [entity for entity in cluster if entity.review_status == "approved"]
        records = sorted((r for entity in cluster for r in anchored[entity.id]), key=lambda r: r.id)
        if not records and not approved:
            continue
        wanted = _build_record(types[cluster[0].entity_type], approved)
        golden_id = records[0].id if records else new_id("gold")
        if not records:
            times = {"created_at": now, "updated_at": now}
            new.append({"id": golden_id, "anchor_id": approved[0].id, **wanted, **times})
        redirect = {"status": "redirect", "redirect_to": golden_id}
        for record in records:
            if changed := changed_values(record, wanted if record.id == golden_id else redirect):
                changes[record.id] = changed | {"updated_at": now}
        golden_ids |= {entity.id: golden_id for entity in cluster}
    insert_rows(connection, golden_records, new)
    update_rows(connection, golden_records, changes)
    return golden_ids


def _build_record(entity_type: EntityType, approved: Sequence[Any]) -> Mapping[str, Any]:
    values = {name: pick.value for name, pick in pick_values(entity_type, approved).items()}
    return {
        "entity_type": entity_type.name,
        "status": "active" if approved else "withdrawn",
        "redirect_to": None,
        "sort_key": fold_key(str(values.get(entity_type.label, "")))[:_SORT_KEY_LENGTH],
        "fields": values,
        "source_count": len(approved),
    }


def _groups_of_ends(link: Row, group_of: Mapping[str, str]) -> frozenset[str]:
    """One group if the link's ends are merged, and else two."""
    return frozenset((group_of[link.source_a_id], group_of[link.source_b_id]))


def _mark_implied(connection: sa.Connection, links: list[Row], group_of: Mapping[str, str]) -> None:
    dismissed = {
        _groups_of_ends(link, group_of) for link in links if link.curator_decision == "dismissed"
    }
    changes = {}
    for link in links:
        between = _groups_of_ends(link, group_of)
        implied = link.curator_decision == "pending" and (len(between) == 1 or between in dismissed)
        if implied != link.implied:
            changes[link.link_id] = {"implied": implied}
    update_rows(connection, entity_links, changes)


def _build_contradiction_error(connection: sa.Connection, link_id: str) -> ContradictionError:
    link = connection.execute(entity_links.select().where(entity_links.c.link_id == link_id)).one()
    label = all_types(connection)[link.entity_type].label
    rows = rows_where_in(connection, sa.select(*_ENTITY_COLUMNS), entities.c.id, link_ends(link))
    names = {row.id: row.fields.get(label, row.id) for row in rows}
    return ContradictionError(link, [names[end] for end in link_ends(link)])
