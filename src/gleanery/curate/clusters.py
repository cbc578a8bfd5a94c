"""Derives groups, implied pairs and golden records from the curators' decisions.

A link is a stored pair of entities. A group is a set of entities joined by links marked as merged.
A cluster is the same for committed merges only, and has one golden record. A pending link is
implied if other decisions already answer it.

Every change to an entity or a link ends in `recompute_clusters`, so this is where a contradiction
is refused.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import ConflictError
from gleanery.core.records import iso
from gleanery.curate.golden.publishing import publish
from gleanery.curate.type_store import all_types
from gleanery.store.batches import changed_values, rows_where_in, update_rows
from gleanery.store.schema import entities, entity_links

Row = sa.Row[Any]

_ADVISORY_LOCK = 0x637572617465  # any number that no other program on the server takes
_ENTITY_COLUMNS = entities.c[
    "id", "entity_type", "fields", "edits", "preferred", "review_status", "group_id", "golden_id",
    "vanished_at", "updated_at",
]  # fmt: skip
_LINK_COLUMNS = entity_links.c[
    "link_id", "source_a_id", "source_b_id", "curator_decision", "committed", "implied"
]


class ContradictionError(ConflictError):
    """Merges join two entities that a dismissal keeps apart."""

    def __init__(self, link: Row, names: list[str]) -> None:
        self.link_id: str = link.link_id
        self.pair = f"{names[0]!r} and {names[1]!r} ({link.link_id})"
        note = f" ({link.curator_notes!r})" if link.curator_notes else ""
        super().__init__(
            f"That would join {self.pair}, which {link.decided_by} dismissed as different at "
            f"{iso(link.decided_at)}{note}. To merge them after all, reopen that pair first."
        )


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
    links = find_links_touching(connection, members, sa.select(*_LINK_COLUMNS))
    merges = [link for link in links if link.curator_decision == "merged"]
    groups = DisjointSets(map(link_ends, merges))
    neighbours = {end for link in links for end in link_ends(link)} - members.keys()
    group_of = find_group_ids(connection, neighbours) | {id: groups.find(id) for id in members}
    for link in links:
        if link.curator_decision == "dismissed" and len(_groups_of_ends(link, group_of)) == 1:
            raise _build_contradiction_error(connection, link.link_id)
    _mark_implied(connection, links, group_of)
    clusters = DisjointSets(link_ends(link) for link in merges if link.committed).partition(members)
    golden = publish(connection, [[members[id] for id in cluster] for cluster in clusters])
    derived = {
        id: changed_values(row, {"group_id": group_of[id], "golden_id": golden.get(id)})
        for id, row in members.items()
    }
    update_rows(connection, entities, derived)


def check_contradictions(connection: sa.Connection, planned: Mapping[str, str]) -> None:
    """Raise if these decisions, by link id, would contradict any other. Nothing is written."""
    query = sa.select(*_LINK_COLUMNS)
    decided = connection.execute(query.where(entity_links.c.curator_decision != "pending")).all()
    links = [*decided, *rows_where_in(connection, query, entity_links.c.link_id, planned)]
    decisions = [(link, planned.get(link.link_id, link.curator_decision)) for link in links]
    groups = DisjointSets(link_ends(link) for link, decision in decisions if decision == "merged")
    for link, decision in decisions:
        if decision == "dismissed" and groups.find(link.source_a_id) == groups.find(
            link.source_b_id
        ):
            raise _build_contradiction_error(connection, link.link_id)


def recompute_type(connection: sa.Connection, type_name: str) -> None:
    """Publish a type's golden records again, as after a change to its merge rules."""
    published = sa.select(entities.c.id).where(
        entities.c.entity_type == type_name, entities.c.golden_id.is_not(None)
    )
    recompute_clusters(connection, connection.scalars(published).all())


def mark_implied_links(connection: sa.Connection, entity_ids: Iterable[str]) -> None:
    """Mark which of these entities' pending links the decisions have already answered."""
    wanted = set(entity_ids)
    links = find_links_touching(connection, wanted, sa.select(*_LINK_COLUMNS))
    dismissed = sa.select(*_LINK_COLUMNS).where(entity_links.c.curator_decision == "dismissed")
    links += connection.execute(dismissed).all()
    group_of = find_group_ids(connection, (end for link in links for end in link_ends(link)))
    _mark_implied(connection, links, group_of)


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


def find_group_ids(connection: sa.Connection, entity_ids: Iterable[str]) -> dict[str, str]:
    query = sa.select(entities.c.id, entities.c.group_id)
    return {r.id: r.group_id for r in rows_where_in(connection, query, entities.c.id, entity_ids)}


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
