"""One decision: its changes are written, settled and logged together, with all that undo needs."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted, storable
from gleanery.curate.review.votes import read_votes
from gleanery.curate.settling import Row, ends, settle, take_turn
from gleanery.store.batches import differing, rows_where_in, update_rows
from gleanery.store.database import upsert
from gleanery.store.schema import (
    audit_changes,
    audit_entities,
    audit_log,
    entities,
    entity_links,
    golden_records,
)

TABLES = {table.name: table for table in (entities, entity_links, golden_records)}
MAX_NOTE = 10_000


class Action:
    def __init__(self, connection: sa.Connection, user: str, *, automatic: bool = False) -> None:
        take_turn(connection)
        self.awaiting = 0
        self.entry_id: int | None = None
        """Its entry in the audit log, which an earlier batch of the same decision may have made."""
        self.undoes: int | None = None
        self.is_last = True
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
        changed = differing(row, values)
        if not changed:
            return
        self._writes[table.name].setdefault(row[0], {}).update(changed)
        logged = self._log.setdefault(table.name, {}).setdefault(row[0], {})
        # A link's decision and whether it is published make sense only together.
        for name in [*changed, *["curator_decision", "committed"] * (table is entity_links)]:
            before = getattr(row, name)
            logged[name] = [
                _plain(before),
                _plain(self._writes[table.name][row[0]].get(name, before)),
            ]
        if table is entity_links:
            self._touched.update(ends(row))
        else:
            self._touched.add(row.id if table is entities else row.anchor_id)

    def derive(self, row: Row, **values: Any) -> None:
        """Set what follows from a change to an entity, and so is not restored by undo."""
        self._writes[entities.name].setdefault(row.id, {}).update(values)

    def apply(self) -> None:
        """Write the changes so far, and settle them."""
        if not any(self._writes.values()):
            return
        for name, changes in self._writes.items():
            update_rows(self.connection, TABLES[name], changes)
            changes.clear()
        settle(self.connection, self._touched)

    def finish(
        self, name: str, summary: str, count: int, note: str | None = None
    ) -> dict[str, Any]:
        """What the caller is told. A decision that changes nothing is not logged."""
        if self.awaiting:
            vote = (
                f"Voted for {counted(self.awaiting, 'merge')}; {self.quorum} curators must agree."
            )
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
    counting = sa.select(sa.func.count()).where(audit_changes.c.action_id == entry_id)
    return connection.execute(counting).scalar_one()


def log_action(action: Action, name: str, summary: str, note: str | None = None) -> int:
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


def checked_note(note: str | None) -> str | None:
    text = storable(note or "").strip()
    if len(text) > MAX_NOTE:
        raise UsageError(f"A note may have at most {MAX_NOTE:,} characters.")
    return text or None


def _plain(value: Any) -> Any:
    return iso(value) if isinstance(value, datetime) else value
