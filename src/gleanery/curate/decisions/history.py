"""The audit log, and taking back what it records."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.found import edited
from gleanery.core.errors import ConflictError, NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT
from gleanery.core.records import iso
from gleanery.core.slices import Slice
from gleanery.curate.decisions.action import TABLES, Action
from gleanery.curate.entity_queries import find_entity
from gleanery.curate.golden.records import find_record
from gleanery.curate.settling import ContradictionError, Row
from gleanery.store.batches import rows_in_window
from gleanery.store.schema import audit_entities, audit_log, entities

# If one of these is no longer as an action left it, a later decision stands on it.
_DECISIVE = set("review_status edits preferred curator_decision committed anchor_id votes".split())
_TIMES = {"reviewed_at", "decided_at"}


def list_actions(
    connection: sa.Connection, subject: str | None, limit: int | None, offset: int
) -> Slice[dict[str, Any]]:
    """Newest first. `subject` is an entity or a golden record."""
    query = audit_log.select().order_by(audit_log.c.id.desc())
    if subject is not None:
        if subject.startswith("gold_"):
            about = entities.c.golden_id == find_record(connection, subject).id
        else:
            about = entities.c.id == find_entity(connection, subject)["id"]
        touching = sa.select(audit_entities.c.action_id).join(entities).where(about)
        query = query.where(audit_log.c.id.in_(touching))
    rows = rows_in_window(connection, query, limit, offset)
    return rows.each(lambda row: dict(row._mapping) | {"at": iso(row.at)})


def undo(action: Action, action_id: int | None) -> dict[str, Any]:
    """Take back an action, by default the user's last. Undoing an undo does it again."""
    entry = _entry(action, action_id)
    count = 0
    for table_name, changes in entry.changes.items():
        table = TABLES[table_name]
        for row in action.rows(table, changes, "record"):
            change = changes[row[0]]
            if any(getattr(row, name) != change[name][1] for name in _DECISIVE & change.keys()):
                raise ConflictError(
                    f"Action {entry.id} cannot be undone: a later decision changed {row[0]}. "
                    "Undo that one first."
                )
            before = {name: _stored(name, values[0]) for name, values in change.items()}
            action.change(table, row, **before)
            if "edits" in before:
                fields = edited(row.extracted, before["edits"])
                action.derive(row, fields=fields, updated_at=action.now)
            count += 1
    try:
        outcome = action.finish("undo", f"Undid action {entry.id}: {entry.summary}", count)
    except ContradictionError as error:
        raise ConflictError(
            f"Action {entry.id} cannot be undone: with later decisions, it would leave "
            f"{error.pair} both merged and dismissed."
        ) from error
    log = audit_log.c
    action.connection.execute(
        audit_log.update().where(log.undone_by == entry.id).values(undone_by=None)
    )
    action.connection.execute(
        audit_log.update().where(log.id == entry.id).values(undone_by=outcome["action_id"])
    )
    return outcome | {"undone": entry.id}


def _entry(action: Action, action_id: int | None) -> Row:
    log = audit_log.c
    wanted: sa.ColumnElement[bool]
    if action_id is None:
        own = (log.user_id == action.user) & log.undone_by.is_(None)
        wanted = own & log.action.not_in(["undo", "add_rule", "delete_rule"])
    else:
        wanted = log.id == (action_id if 0 < action_id <= MAX_COUNT else 0)
    query = audit_log.select().where(wanted).order_by(log.id.desc()).limit(1)
    entry = action.connection.execute(query).first()
    if entry is None:
        raise NotFoundError(
            "There is nothing to undo." if action_id is None else f"There is no action {action_id}."
        )
    if entry.undone_by is not None:
        raise ConflictError(f"Action {entry.id} was already undone, by action {entry.undone_by}.")
    if not entry.changes:
        raise UsageError(f"Action {entry.id} changed a rule. Add or delete the rule instead.")
    return entry


def _stored(name: str, value: Any) -> Any:
    return datetime.fromisoformat(value) if name in _TIMES and value else value
