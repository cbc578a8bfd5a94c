"""One decision: its changes are written, settled and logged together, with all that undo needs."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import iso, utc_now
from gleanery.core.text import counted, storable
from gleanery.curate.settling import Row, ends, settle, take_turn
from gleanery.store.batches import differing, insert_rows, rows_where_in, update_rows
from gleanery.store.schema import audit_entities, audit_log, entities, entity_links, golden_records

TABLES = {table.name: table for table in (entities, entity_links, golden_records)}
MAX_NOTE = 10_000


class Action:
    def __init__(
        self, connection: sa.Connection, user: str, *, automatic: bool = False, quorum: int = 1
    ) -> None:
        """`quorum` is how many curators must agree on a merge."""
        take_turn(connection)
        self.quorum, self.awaiting = quorum, 0
        self.connection, self.user, self.automatic = connection, user, automatic
        self.now = utc_now()
        self._writes: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in TABLES}
        self._log: dict[str, dict[str, Any]] = {}
        self._touched: set[str] = set()

    def rows(self, table: sa.Table, ids: Iterable[str], noun: str) -> list[Row]:
        """The rows with these ids, in their order. One that is missing is an error."""
        (key,) = table.primary_key.columns
        wanted = list(dict.fromkeys(ids))
        storable_ids = map(storable, wanted)
        found = {r[0]: r for r in rows_where_in(self.connection, table.select(), key, storable_ids)}
        if missing := [id for id in wanted if id not in found]:
            raise NotFoundError(f"There is no {noun} {missing[0]!r}.")
        return [found[id] for id in wanted]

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
        action_id = None
        if self.awaiting:
            vote = (
                f"Voted for {counted(self.awaiting, 'merge')}; {self.quorum} curators must agree."
            )
            summary = f"{summary} {vote}" if count else vote
        if self._log:
            self.apply()
            action_id = log_action(self, name, summary, note, self._log)
            subjects = [{"entity_id": id, "action_id": action_id} for id in sorted(self._touched)]
            insert_rows(self.connection, audit_entities, subjects)
        return {"action_id": action_id, "count": count, "summary": summary}


def log_action(
    action: Action, name: str, summary: str, note: str | None, changes: Mapping[str, Any]
) -> int:
    entry = audit_log.insert().values(
        action=name,
        user_id=action.user,
        automatic=action.automatic,
        summary=summary,
        note=note,
        changes=changes,
        at=action.now,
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
