"""Runs a curator's decision: writes its changes, and logs them with all that undo needs.

A `ReviewAction` is one transaction. A `BulkAction` is a series of short ones under one entry of the
audit log. Each commits its changes, their golden records and its part of the log together, so a
process that is killed leaves an entry that is not `complete`, and that undoes like any other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import sqlalchemy as sa

from gleanery.core.errors import ConflictError, GleaneryError, NotFoundError, UsageError
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted, storable
from gleanery.curate.clusters import (
    DisjointSets,
    Row,
    find_group_ids,
    link_ends,
    lock_entities,
    recompute_clusters,
)
from gleanery.curate.schemas import ActionResult
from gleanery.store import batches
from gleanery.store.batches import changed_values, rows_where_in, update_rows
from gleanery.store.database import Database, upsert
from gleanery.store.schema import (
    audit_changes,
    audit_entities,
    audit_log,
    entities,
    entity_links,
    golden_records,
    workspace_settings,
)

TABLES = {table.name: table for table in (entities, entity_links, golden_records)}
MAX_NOTE = 10_000
Batch = TypeVar("Batch")

_VOTES_SETTING = "merge_votes"


class ReviewAction:
    def __init__(self, connection: sa.Connection, user: str, *, automatic: bool = False) -> None:
        lock_entities(connection)
        self.awaiting_votes = 0
        """How many merges got this user's vote, and still need another curator's."""
        self.entry_id: int | None = None
        """Its entry in the audit log, which an earlier batch of the same decision may have made."""
        self.undoes: int | None = None
        self.is_last = True
        """False for each batch of a `BulkAction` but its last."""
        self.connection, self.user, self.automatic = connection, user, automatic
        self.now = utc_now()
        self._writes: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in TABLES}
        self._log: dict[str, dict[str, Any]] = {}
        self._touched: set[str] = set()

    @cached_property
    def quorum(self) -> int:
        """How many curators must agree on a merge."""
        return read_votes(self.connection)

    def rows(self, table: sa.Table, ids: Iterable[str], noun: str) -> list[Row]:
        return find_rows(self.connection, table.select(), ids, noun)

    def change(self, table: sa.Table, row: Row, **values: Any) -> None:
        """Set columns of a row, and log their values before and after."""
        changed = changed_values(row, values)
        if not changed:
            return
        writes = self._writes[table.name].setdefault(row[0], {})
        writes.update(changed)
        names = list(changed)
        if table is entity_links:
            # A link's decision and whether it is published make sense only together.
            names += ["curator_decision", "committed"]
            self._touched.update(link_ends(row))
        else:
            self._touched.add(row.id if table is entities else row.anchor_id)
        logged = self._log.setdefault(table.name, {}).setdefault(row[0], {})
        for name in names:
            before = getattr(row, name)
            logged[name] = [_to_json(before), _to_json(writes.get(name, before))]

    def derive(self, row: Row, **values: Any) -> None:
        """Set columns that follow from a change to an entity. They are not logged."""
        self._writes[entities.name].setdefault(row.id, {}).update(values)

    def apply(self) -> None:
        """Write the changes so far, and recompute the clusters that they touch."""
        if not any(self._writes.values()):
            return
        for name, changes in self._writes.items():
            update_rows(self.connection, TABLES[name], changes)
            changes.clear()
        recompute_clusters(self.connection, self._touched)

    def finish(self, name: str, summary: str, count: int, note: str | None = None) -> ActionResult:
        """Apply and log the changes. A decision that changes nothing is not logged."""
        if self.awaiting_votes:
            merges = counted(self.awaiting_votes, "merge")
            vote = f"Voted for {merges}; {self.quorum} curators must agree."
            summary = f"{summary} {vote}" if count else vote
        self.apply()
        if self.entry_id is None and (self._log or self.undoes):
            self.entry_id = log_action(self, name, summary, note)
        elif self.entry_id is not None:
            entry = audit_log.update().where(audit_log.c.id == self.entry_id)
            self.connection.execute(entry.values(summary=summary, complete=self.is_last))
        if self.entry_id is not None:
            self._log_changes(self.entry_id)
        return {"action_id": self.entry_id, "count": count, "summary": summary}

    def _log_changes(self, entry_id: int) -> None:
        connection, log = self.connection, audit_log.c
        batch = {"action_id": entry_id, "batch": count_batches(connection, entry_id)}
        connection.execute(audit_changes.insert().values(**batch, changes=self._log))
        if subjects := [{"entity_id": id, "action_id": entry_id} for id in sorted(self._touched)]:
            connection.execute(
                upsert(connection, audit_entities).on_conflict_do_nothing(), subjects
            )
        if self.undoes and self.is_last:
            redone = audit_log.update().where(log.undone_by == self.undoes)
            connection.execute(redone.values(undone_by=None))
            undone = audit_log.update().where(log.id == self.undoes)
            connection.execute(undone.values(undone_by=entry_id))


class BulkAction:
    def __init__(
        self, database: Database, user: str, note: str | None = None, *, automatic: bool = False
    ) -> None:
        self.database, self.user, self.note, self._automatic = database, user, note, automatic
        self.entry_id: int | None = None
        self.undoes: int | None = None
        self.counts: Counter[str] = Counter()
        """The rows changed so far, by entity type."""
        self.last_changed: Row | None = None
        self._awaiting_votes = 0

    def run(
        self,
        name: str,
        plan: Sequence[Batch],
        decide: Callable[[ReviewAction, Batch], Sequence[Row]],
        summarise: Callable[[sa.Connection], str],
    ) -> ActionResult:
        """Call `decide` on each batch, in a transaction of its own.

        It returns the rows that it changed, which may be fewer than planned: other curators may
        have decided some meanwhile.
        """
        outcome = ActionResult(action_id=None, count=0, summary="")
        for number, batch in enumerate(plan):
            try:
                with batches.write_batch(self.database, number) as connection:
                    action = self._begin(connection)
                    action.is_last = number == len(plan) - 1
                    for row in decide(action, batch):
                        self.counts[row.entity_type] += 1
                        self.last_changed = row
                    summary = summarise(connection)
                    outcome = action.finish(name, summary, self.counts.total(), self.note)
            except GleaneryError as error:
                if outcome["action_id"]:
                    kept = f"The part before that stays, as action {self.entry_id}"
                    error.args = (f"{error} {kept}: {outcome['summary']}",)
                raise
            self.entry_id, self._awaiting_votes = action.entry_id, action.awaiting_votes
        return outcome

    def _begin(self, connection: sa.Connection) -> ReviewAction:
        action = ReviewAction(connection, self.user, automatic=self._automatic)
        action.entry_id, action.undoes, action.awaiting_votes = (
            self.entry_id,
            self.undoes,
            self._awaiting_votes,
        )
        if self.entry_id is not None:
            is_undo = (audit_log.c.undoes == self.entry_id) & audit_log.c.undone_by.is_(None)
            if other := connection.scalar(sa.select(audit_log.c.id).where(is_undo)):
                raise ConflictError(f"Action {other} undoes this one, so it has stopped.")
        return action


def find_rows(
    connection: sa.Connection, query: sa.Select[Any], ids: Iterable[str], noun: str
) -> list[Row]:
    """The rows with these ids in the query's first column, in order. A missing one is an error."""
    wanted, key = list(dict.fromkeys(ids)), query.selected_columns[0]
    found = {row[0]: row for row in rows_where_in(connection, query, key, map(storable, wanted))}
    if missing := [id for id in wanted if id not in found]:
        raise NotFoundError(f"There is no {noun} {missing[0]!r}.")
    return [found[id] for id in wanted]


def count_batches(connection: sa.Connection, entry_id: int) -> int:
    query = sa.select(sa.func.count()).where(audit_changes.c.action_id == entry_id)
    return connection.execute(query).scalar_one()


def log_action(action: ReviewAction, name: str, summary: str, note: str | None = None) -> int:
    entry = audit_log.insert().values(
        action=name,
        user_id=action.user,
        automatic=action.automatic,
        summary=summary,
        note=note,
        at=action.now,
        complete=action.is_last,
        undoes=action.undoes,
    )
    action_id: int = action.connection.execute(entry.returning(audit_log.c.id)).scalar_one()
    return action_id


def clean_note(note: str | None) -> str | None:
    text = storable(note or "").strip()
    if len(text) > MAX_NOTE:
        raise UsageError(f"A note may have at most {MAX_NOTE:,} characters.")
    return text or None


def _to_json(value: Any) -> Any:
    return iso(value) if isinstance(value, datetime) else value


def batch_links(
    connection: sa.Connection, links: Sequence[Row], first: Iterable[str] = ()
) -> list[list[str]]:
    """The links' ids, in batches that share no group. Entities in `first` are in the first."""
    leading_ids = list(first)
    group_of = find_group_ids(
        connection, [*leading_ids, *(end for link in links for end in link_ends(link))]
    )
    joined = DisjointSets((group_of[a], group_of[b]) for a, b in map(link_ends, links))
    for entity_id in leading_ids:
        joined.join("", group_of.get(entity_id, ""))  # "" sorts before every id
    clusters = defaultdict(list)
    for link in links:
        clusters[joined.find(group_of[link.source_a_id])].append(link.link_id)
    plan: list[list[str]] = [[]]
    for _, link_ids in sorted(clusters.items()):
        if 2 * len(plan[-1]) >= batches.ROWS_PER_WRITE:  # each link touches two entities
            plan.append([])
        plan[-1] += link_ids
    return plan


def read_votes(connection: sa.Connection) -> int:
    """How many curators must agree on a merge. It is stored, so every process obeys it."""
    query = sa.select(workspace_settings.c.value).where(workspace_settings.c.name == _VOTES_SETTING)
    return int(connection.scalar(query) or 1)


def store_votes(connection: sa.Connection, user: str, count: int) -> None:
    """Set and log the number of votes that a merge needs."""
    lock_entities(connection)
    if (before := read_votes(connection)) == count:
        return
    insert = upsert(connection, workspace_settings).values(name=_VOTES_SETTING, value=str(count))
    connection.execute(
        insert.on_conflict_do_update(index_elements=["name"], set_={"value": str(count)})
    )
    summary = f"A merge now needs {counted(count, 'vote')}, not {before}."
    entry = {"action": "set_votes", "user_id": user, "summary": summary, "at": utc_now()}
    connection.execute(audit_log.insert().values(**entry, automatic=False))


def require_votes(database: Database, user: str, least: int) -> None:
    """Raise the stored number to that of a process's settings, which can never lower it."""
    with database.read() as connection:
        if read_votes(connection) >= least:
            return
    with database.write() as connection:
        lock_entities(connection)
        store_votes(connection, user, max(least, read_votes(connection)))
