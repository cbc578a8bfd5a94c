"""Runs a curator's decision: writes its changes, and logs them with all that undo needs.

A decision is one entry of the audit log. A large one takes a series of short transactions. Each
commits its changes, their golden records and its part of the log together, so a process that is
killed leaves an entry that is not `complete`, and that undoes like any other.
"""

from collections.abc import Callable, Collection, Iterator, Sequence, Sized
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Self, TypeVar

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.entities.found import Values, apply_edits
from gleanery.core.errors import ConflictError, GleaneryError, UsageError
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted, storable
from gleanery.curate.clusters import Row, link_ends, lock_entities, recompute_clusters
from gleanery.curate.entity_queries import find_rows
from gleanery.curate.schemas import ActionResult
from gleanery.store import batches
from gleanery.store.batches import changed_values, update_rows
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
Batch = TypeVar("Batch")
VOTES_SETTING = "merge_votes"

_MAX_NOTE = 10_000


class ReviewAction:
    """A decision that takes one transaction ends in `finish`. One that takes several uses `run`."""

    def __init__(self, user: str, note: str | None = None, *, automatic: bool = False) -> None:
        self.user, self.automatic = user, automatic
        self.note = storable(note or "").strip() or None
        if self.note and len(self.note) > _MAX_NOTE:
            raise UsageError(f"A note may have at most {_MAX_NOTE:,} characters.")
        self.awaiting_votes = 0
        """How many merges got this user's vote, and still need another curator's."""
        self.entry_id: int | None = None
        """Its entry in the audit log, once that is made."""
        self.undoes: int | None = None
        self._is_last_batch = True

    def begin(self, connection: sa.Connection) -> Self:
        """Work in this transaction from now on."""
        lock_entities(connection)
        self.connection, self.now = connection, utc_now()
        self.quorum = read_votes(connection)
        self._writes: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in TABLES}
        self._log: dict[str, dict[str, Any]] = {}
        self._touched: set[str] = set()
        if self.entry_id is not None:
            is_undo = (audit_log.c.undoes == self.entry_id) & audit_log.c.undone_by.is_(None)
            if other := connection.scalar(sa.select(audit_log.c.id).where(is_undo)):
                raise ConflictError(f"Action {other} undoes this one, so it has stopped.")
        return self

    def run(
        self,
        database: Database,
        name: str,
        plan: Sequence[Batch],
        decide: Callable[[Batch], Sized],
        summarise: Callable[[int], str],
    ) -> ActionResult:
        """Call `decide` on each batch, in a transaction of its own.

        It returns the rows that it changed, which may be fewer than planned: other curators may
        have decided some meanwhile. `summarise` is given their number so far.
        """
        outcome = ActionResult(action_id=None, count=0, summary="")
        for number, batch in enumerate(plan):
            self._is_last_batch = number == len(plan) - 1
            try:
                with batches.write_batch(database, number) as connection:
                    self.begin(connection)
                    count = outcome["count"] + len(decide(batch))
                    outcome = self.finish(name, summarise(count), count)
            except GleaneryError as error:
                if outcome["action_id"]:
                    kept = f"The part before that stays, as action {self.entry_id}"
                    error.args = (f"{error} {kept}: {outcome['summary']}",)
                raise
        return outcome

    def rows(self, table: sa.Table, ids: Collection[str], noun: str) -> list[Row]:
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

    def set_edits(self, row: Row, edits: Values) -> None:
        """Change an entity's edits. Its fields follow from those, and so are not logged."""
        self.change(entities, row, edits=edits)
        derived = {"fields": apply_edits(row.extracted, edits), "updated_at": self.now}
        self._writes[entities.name].setdefault(row.id, {}).update(derived)

    def apply(self) -> None:
        """Write the changes so far, and recompute the clusters that they touch."""
        if not any(self._writes.values()):
            return
        for name, changes in self._writes.items():
            update_rows(self.connection, TABLES[name], changes)
            changes.clear()
        recompute_clusters(self.connection, self._touched)

    def finish(self, name: str, summary: str, count: int) -> ActionResult:
        """Apply and log the changes. A decision that changes nothing is not logged."""
        if self.awaiting_votes:
            merges = counted(self.awaiting_votes, "merge")
            vote = f"Voted for {merges}; {self.quorum} curators must agree."
            summary = f"{summary} {vote}" if count else vote
        self.apply()
        if self.entry_id is not None:
            entry = audit_log.update().where(audit_log.c.id == self.entry_id)
            self.connection.execute(entry.values(summary=summary, complete=self._is_last_batch))
        elif self._log or self.undoes:
            self.add_entry(name, summary)
        if self.entry_id is not None:
            self._log_changes(self.entry_id)
        return {"action_id": self.entry_id, "count": count, "summary": summary}

    def add_entry(self, name: str, summary: str) -> None:
        entry = audit_log.insert().values(
            action=name,
            user_id=self.user,
            automatic=self.automatic,
            summary=summary,
            note=self.note,
            at=self.now,
            complete=self._is_last_batch,
            undoes=self.undoes,
        )
        self.entry_id = self.connection.scalar(entry.returning(audit_log.c.id))

    def _log_changes(self, entry_id: int) -> None:
        connection, log = self.connection, audit_log.c
        batch = {"action_id": entry_id, "batch": count_batches(connection, entry_id)}
        connection.execute(audit_changes.insert().values(**batch, changes=self._log))
        if subjects := [{"entity_id": id, "action_id": entry_id} for id in sorted(self._touched)]:
            insert = upsert(connection, audit_entities).on_conflict_do_nothing()
            connection.execute(insert, subjects)
        if self.undoes and self._is_last_batch:
            redone = audit_log.update().where(log.undone_by == self.undoes)
            connection.execute(redone.values(undone_by=None))
            undone = audit_log.update().where(log.id == self.undoes)
            connection.execute(undone.values(undone_by=entry_id))


@contextmanager
def begin_action(context: WorkspaceContext, note: str | None = None) -> Iterator[ReviewAction]:
    """The user's decision, in one transaction."""
    with context.database.write() as connection:
        yield ReviewAction(context.user, note).begin(connection)


def count_batches(connection: sa.Connection, entry_id: int) -> int:
    query = sa.select(sa.func.count()).where(audit_changes.c.action_id == entry_id)
    return connection.execute(query).scalar_one()


def _to_json(value: Any) -> Any:
    return iso(value) if isinstance(value, datetime) else value


def read_votes(connection: sa.Connection) -> int:
    """How many curators must agree on a merge. It is stored, so every process obeys it."""
    query = sa.select(workspace_settings.c.value).where(workspace_settings.c.name == VOTES_SETTING)
    return int(connection.scalar(query) or 1)
