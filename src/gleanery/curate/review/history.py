"""Lists the audit log, and undoes its entries."""

from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, cast

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.errors import ConflictError, NotFoundError, UsageError
from gleanery.core.limits import MAX_COUNT
from gleanery.core.records import ResultPage, check_window, iso
from gleanery.curate.clusters import Row, check_contradictions, reword_contradiction
from gleanery.curate.entity_queries import find_rows
from gleanery.curate.golden.records import find_record
from gleanery.curate.review.actions import TABLES, ReviewAction, count_batches
from gleanery.curate.schemas import AuditEntry, UndoResult
from gleanery.store.batches import rows_where_in, select_page, split_batches
from gleanery.store.schema import audit_changes, audit_entities, audit_log, entities

# If one of these has changed since an action, a later decision is in the way of undoing it.
_DECISION_COLUMNS = set(
    "review_status edits preferred curator_decision committed anchor_id votes".split()
)
_TIME_COLUMNS = {"reviewed_at", "decided_at"}

LoggedChanges = dict[str, dict[str, dict[str, Any]]]
"""By table, row and column: the values before and after."""


def list_actions(
    context: WorkspaceContext,
    subject: str | None = None,
    *,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[AuditEntry]:
    """Who decided what, newest first: on everything, or on an entity or a golden record."""
    query = audit_log.select().order_by(audit_log.c.id.desc())
    with context.database.read() as connection:
        if subject is not None:
            if subject.startswith("gold_"):
                about = entities.c.golden_id == find_record(connection, subject).id
            else:
                (entity,) = find_rows(connection, entities.select(), [subject], "entity")
                about = entities.c.id == entity.id
            touching = sa.select(audit_entities.c.action_id).join(entities).where(about)
            query = query.where(audit_log.c.id.in_(touching))
        rows = select_page(connection, query, *check_window(limit, offset))
        changes: dict[int, LoggedChanges] = {row.id: {} for row in rows}
        logged = audit_changes.select().order_by(audit_changes.c.batch)
        for batch in rows_where_in(connection, logged, audit_changes.c.action_id, changes):
            for table_name, changed in batch.changes.items():
                changes[batch.action_id].setdefault(table_name, {}).update(changed)
    return rows.each(lambda row: _entry_json(row, changes[row.id]))


def _entry_json(row: Row, changes: LoggedChanges) -> AuditEntry:
    summary = row.summary if row.complete else f"{row.summary} It has not finished."
    entry = row._asdict() | {"at": iso(row.at), "summary": summary, "changes": changes}
    return cast(AuditEntry, entry)


def undo(context: WorkspaceContext, action: int | None = None) -> UndoResult:
    """Take back an action of the audit log, by default your last. Undoing an undo does it again.

    An undo that was stopped half way goes on where it was, under the same entry.
    """
    undoing = ReviewAction(context.user)
    with context.database.read(snapshot=True) as connection:
        entry = _find_entry(connection, context.user, action)
        logged = count_batches(connection, entry.id)
        planned = _plan_undo(connection, entry)
        undoing.undoes = entry.id
        undoing.entry_id, done = _find_unfinished_undo(connection, entry.id)
        if len(planned) > 1:
            _check_all_batches(connection, entry, planned[done:])

    def restore(number: int) -> list[Row]:
        connection = undoing.connection
        _find_entry(connection, context.user, entry.id)  # raises if it has been undone meanwhile
        is_growing = count_batches(connection, entry.id) != logged
        if is_growing or _find_unfinished_undo(connection, entry.id)[1] != number:
            raise ConflictError(f"Another process is working on action {entry.id}. Let it finish.")
        return _restore(undoing, entry, planned[number])

    summary, numbers = f"Undid action {entry.id}: {entry.summary}", range(done, len(planned))
    outcome = undoing.run(context.database, "undo", numbers, restore, lambda _: summary)
    return {**outcome, "undone": entry.id}


def _restore(action: ReviewAction, entry: Row, changes: LoggedChanges) -> list[Row]:
    restored = []
    for table_name, changed in changes.items():
        table = TABLES[table_name]
        for row in action.rows(table, changed, "record"):
            _refuse_later_decision(entry, row, changed[row[0]])
            before = {name: _from_json(name, values[0]) for name, values in changed[row[0]].items()}
            action.change(table, row, **before)
            if "edits" in before:
                action.set_edits(row, before["edits"])
            restored.append(row)
    with _explain_contradiction(entry):
        action.apply()
    return restored


def _check_all_batches(connection: sa.Connection, entry: Row, planned: list[LoggedChanges]) -> None:
    """Refuse now anything that would stop a later batch."""
    decisions = {}
    for changes in planned:
        for table_name, changed in changes.items():
            table = TABLES[table_name]
            columns = [column for column in table.c if column.name in _DECISION_COLUMNS]
            query = sa.select(*table.primary_key.columns, *columns)
            for row in find_rows(connection, query, changed, "record"):
                _refuse_later_decision(entry, row, changed[row[0]])
                if decision := changed[row[0]].get("curator_decision"):
                    decisions[row[0]] = decision[0]
    if decisions:
        with _explain_contradiction(entry):
            check_contradictions(connection, decisions)


def _refuse_later_decision(entry: Row, row: Row, change: dict[str, Any]) -> None:
    if any(getattr(row, name) != change[name][1] for name in _DECISION_COLUMNS & change.keys()):
        raise ConflictError(
            f"Action {entry.id} cannot be undone: a later decision changed {row[0]}. "
            "Undo that one first."
        )


def _explain_contradiction(entry: Row) -> AbstractContextManager[None]:
    return reword_contradiction(
        f"Action {entry.id} cannot be undone: with later decisions, it would leave "
        "{pair} both merged and dismissed."
    )


def _plan_undo(connection: sa.Connection, entry: Row) -> list[LoggedChanges]:
    """The entry's changes in batches, the last one first."""
    query = sa.select(audit_changes.c.changes).where(audit_changes.c.action_id == entry.id)
    planned: list[LoggedChanges] = []
    for changes in connection.scalars(query.order_by(audit_changes.c.batch.desc())):
        if changes.keys() == {entities.name}:  # entities do not depend on each other, as links do
            parts = split_batches(sorted(changes[entities.name].items()))
            planned += [{entities.name: dict(part)} for part in parts]
        else:
            planned.append(changes)
    if not planned:
        raise UsageError(f"Action {entry.id} changed a rule or a setting. Change it back instead.")
    return planned


def _find_unfinished_undo(connection: sa.Connection, entry_id: int) -> tuple[int | None, int]:
    """The entry of an unfinished undo of this action, and how many batches it has written."""
    log = audit_log.c
    unfinished = sa.select(log.id).where(
        log.undoes == entry_id, ~log.complete, log.undone_by.is_(None)
    )
    undo_id = connection.scalar(unfinished)
    return undo_id, count_batches(connection, undo_id) if undo_id else 0


def _find_entry(connection: sa.Connection, user: str, action_id: int | None) -> Row:
    """The entry to undo: this one, or else the user's last that changed a row."""
    log = audit_log.c
    if action_id is None:
        has_changes = sa.exists().where(audit_changes.c.action_id == log.id)
        own = sa.select(sa.func.coalesce(log.undoes, log.id)).where(
            log.user_id == user,
            log.undone_by.is_(None),
            has_changes,
            (log.action != "undo") | ~log.complete,
        )
        action_id = connection.scalar(own.order_by(log.id.desc()).limit(1))
        if action_id is None:
            raise NotFoundError("There is nothing to undo.")
    wanted = log.id == (action_id if 0 < action_id <= MAX_COUNT else 0)
    entry = connection.execute(audit_log.select().where(wanted)).first()
    if entry is None:
        raise NotFoundError(f"There is no action {action_id}.")
    if entry.undone_by is not None:
        raise ConflictError(f"Action {entry.id} was already undone, by action {entry.undone_by}.")
    return entry


def _from_json(name: str, value: Any) -> Any:
    return datetime.fromisoformat(value) if name in _TIME_COLUMNS and value else value
