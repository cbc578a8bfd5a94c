"""Approving, rejecting and editing entities: by hand, or by opt-in rules for low-risk ones."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import cast

import sqlalchemy as sa

from gleanery.context import WorkspaceContext
from gleanery.core.entities.cleaning import clean_values
from gleanery.core.entities.events import find_reversed_span
from gleanery.core.entities.found import METHODS, Values, apply_edits
from gleanery.core.entities.types import EntityType
from gleanery.core.errors import ConflictError, NotFoundError, UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import iso, new_id, utc_now
from gleanery.core.text import suggest
from gleanery.curate.clusters import Row
from gleanery.curate.entity_queries import (
    ENTITY_QUERY,
    EntityFilter,
    describe_entity,
    find_rows,
    resolve_job,
)
from gleanery.curate.review.actions import ReviewAction, begin_action
from gleanery.curate.schemas import ActionResult, AddRuleResult, ReviewResult, RuleInfo
from gleanery.curate.type_store import all_types, find_type, get_type
from gleanery.store.batches import rows_where_in, split_batches
from gleanery.store.database import Database
from gleanery.store.schema import audit_entities, entities, review_rules

DEFAULT_MIN_CONFIDENCE = 0.9

_STATUS = {"approve": "approved", "reject": "rejected", "reopen": "pending_review"}
_PAST_TENSE = {"approve": "Approved", "reject": "Rejected", "reopen": "Reopened"}
# Rules leave alone any entity that a person has acted on, if only to undo its approval.
_UNTOUCHED = ENTITY_QUERY.where(
    entities.c.review_status == "pending_review",
    entities.c.vanished_at.is_(None),
    ~sa.exists().where(audit_entities.c.entity_id == entities.c.id),
)


def approve(
    context: WorkspaceContext,
    entities: Names = None,
    *,
    type: Names = None,
    job: str | None = None,
    page: Names = None,
    status: str | None = None,
    note: str | None = None,
) -> ReviewResult:
    """Approve entities by id, and all that fit the filters: pending ones, or of `status`."""
    wanted = EntityFilter(type, resolve_job(context, job), page, status)
    return review_entities(context, "approve", entities, selection=wanted, note=note)


def reject(
    context: WorkspaceContext,
    entities: Names = None,
    *,
    type: Names = None,
    job: str | None = None,
    page: Names = None,
    status: str | None = None,
    note: str | None = None,
) -> ReviewResult:
    """Reject entities, chosen as for `approve`."""
    wanted = EntityFilter(type, resolve_job(context, job), page, status)
    return review_entities(context, "reject", entities, selection=wanted, note=note)


def reopen(context: WorkspaceContext, entities: Names) -> ReviewResult:
    """Put entities back to pending."""
    return review_entities(context, "reopen", entities)


def approve_pending(
    context: WorkspaceContext,
    type: str | None,
    job: str | None,
    page: str | None,
    shown_at: datetime | None,
) -> ReviewResult:
    """Approve the pending entities that fit the filters, except those that arrived later."""
    wanted = EntityFilter(type, resolve_job(context, job), page, "pending_review")
    return review_entities(context, "approve", (), selection=wanted, until=shown_at)


def review_entities(
    context: WorkspaceContext,
    verb: str,
    ids: Names,
    seen: Mapping[str, str] | None = None,
    *,
    selection: EntityFilter | None = None,
    until: datetime | None = None,
    note: str | None = None,
) -> ReviewResult:
    """Approve, reject or reopen the named entities, and those of the selection that are pending.

    `seen` has the status in which each named entity was shown to the curator. One whose status has
    changed since is left alone. With `until`, the selection leaves out entities that arrived later.
    """
    action = ReviewAction(context.user, note)
    query = sa.select(*entities.c["id", "entity_type", "review_status", "changed_since_review"])
    with context.database.read() as connection:
        rows = find_rows(connection, query, as_names(ids), "entity")
        selected: Sequence[Row] = []
        if selection and (conditions := selection.conditions(connection)):
            if not selection.status:
                conditions.append(entities.c.review_status == "pending_review")
            if until:
                conditions.append(entities.c.created_at <= until)
            selected = connection.execute(query.where(*conditions).order_by(entities.c.id)).all()
        elif ids is None:
            raise UsageError(f"Say what to {verb}: entities, a type, a job, a page or a status.")
    expected = {row.id: row.review_status for row in selected} | dict(seen or {})
    to_change = {row.id: None for row in (*rows, *selected) if _would_change(row, verb)}
    change = _StatusChange(action, verb)

    def decide(batch: Sequence[str]) -> list[Row]:
        present = action.rows(entities, batch, "entity")
        return change.apply(
            row for row in present if expected.get(row.id, row.review_status) == row.review_status
        )

    plan = split_batches(list(to_change))
    outcome = action.run(context.database, verb, plan, decide, change.summarise)
    if left := len(to_change) - outcome["count"]:
        outcome["summary"] += f" Left {left:,} that another curator has decided meanwhile."
    return {**outcome, "entity_types": sorted({row.entity_type for row in (*rows, *selected)})}


class _StatusChange:
    """Gives entities the status that a verb stands for, and counts them for the summary."""

    def __init__(self, action: ReviewAction, verb: str) -> None:
        self._action, self._verb = action, verb
        self._by_type: Counter[str] = Counter()

    def apply(self, rows: Iterable[Row]) -> list[Row]:
        """Returns the entities that this changes."""
        action, is_open = self._action, self._verb == "reopen"
        to_change = [row for row in rows if _would_change(row, self._verb)]
        for row in to_change:
            action.change(
                entities,
                row,
                review_status=_STATUS[self._verb],
                reviewed_at=None if is_open else action.now,
                reviewed_by=None if is_open else action.user,
                auto_reviewed=action.automatic,
                changed_since_review=False,
            )
            self._by_type[row.entity_type] += 1
            self._last = row
        return to_change

    def summarise(self, count: int) -> str:
        """One entity by its name, and several by their numbers, as in `3 artists and 1 gallery`."""
        connection, done = self._action.connection, _PAST_TENSE[self._verb]
        if count == 1:
            return f"{done} {describe_entity(connection, self._last)}."
        types = all_types(connection)
        parts = [types[name].counted(number) for name, number in self._by_type.items()]
        *others, last = parts or ["nothing"]
        return f"{done} {', '.join(others)} and {last}." if others else f"{done} {last}."


def _would_change(row: Row, verb: str) -> bool:
    return bool(row.review_status != _STATUS[verb] or row.changed_since_review)


def edit(
    context: WorkspaceContext,
    entity: str,
    values: Mapping[str, object] | None = None,
    *,
    reset: Names = None,
) -> ActionResult:
    """Set fields, or clear them with None. Those in `reset` follow their source again."""
    return edit_entity(context, entity, values or {}, as_names(reset))


def edit_entity(
    context: WorkspaceContext,
    entity_id: str,
    given: Mapping[str, object],
    reset: Sequence[str],
    seen: Values | None = None,
) -> ActionResult:
    """As `edit`. `seen` holds the edits that were shown: one made since is not overwritten."""
    with begin_action(context) as action:
        (row,) = action.rows(entities, [entity_id], "entity")
        edits = _plan_edits(find_type(action.connection, row.entity_type), row, given, reset)
        touched = [name for name in row.edits | edits if _edits_differ(name, row.edits, edits)]
        for name in touched:
            if seen is not None and _edits_differ(name, row.edits, seen):
                raise ConflictError(
                    f"Nothing was saved: another curator has meanwhile changed {name} to "
                    f"{row.fields.get(name, 'nothing')!r}. Open the entity again to change that."
                )
        if touched:
            action.set_edits(row, edits)
        what = f"{', '.join(touched)} of" if touched else "nothing in"
        summary = f"Edited {what} {describe_entity(action.connection, row)}."
        return action.finish("edit", summary, len(touched))


def _plan_edits(
    entity_type: EntityType, row: Row, given: Mapping[str, object], reset: Sequence[str]
) -> Values:
    values = clean_values(entity_type, given)
    for name in reset:
        if name not in row.edits:
            entity_type.field(name)  # raises for an unknown field
    edits = {name: value for name, value in row.edits.items() if name not in reset}
    current = apply_edits(row.extracted, edits)
    # A value that is given as it stands goes on following the source.
    edits |= {name: values.get(name) for name in given if values.get(name) != current.get(name)}
    fields = apply_edits(row.extracted, edits)
    if lost := [name for name in entity_type.needed if name in given and name not in fields]:
        raise UsageError(f"Every {entity_type.noun} needs its {lost[0]}, so it cannot be cleared.")
    refuse_reversed_span(entity_type, fields, current)
    return edits


def refuse_reversed_span(entity_type: EntityType, fields: Values, current: Values) -> None:
    """An end may be before its start only if the source had them so."""
    span = find_reversed_span(entity_type, fields)
    if span and any(current.get(name) != fields[name] for name in span):
        first, last = span
        raise UsageError(f"{last} ({fields[last]}) would be before {first} ({fields[first]}).")


def _edits_differ(name: str, a: Values, b: Values) -> bool:
    """An edit to None clears the field, and so differs from no edit."""
    return (name in a) != (name in b) or a.get(name) != b.get(name)


def list_rules(context: WorkspaceContext) -> list[RuleInfo]:
    with context.database.read() as connection:
        return read_rules(connection)


def add_rule(
    context: WorkspaceContext,
    type: str | None = None,
    *,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    methods: Names = None,
    having: Names = None,
) -> AddRuleResult:
    """Approve, now and on arrival, the unflagged entities that meet all of these conditions."""
    entity_type = None if type is None else get_type(context, type)
    methods, having = [*as_names(methods)], [*as_names(having)]
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"A confidence is from 0 to 1, not {min_confidence}.")
    if unknown := [method for method in methods if method not in METHODS]:
        raise UsageError(f"There is no method {unknown[0]!r}. {suggest(unknown[0], METHODS)}")
    for name in having:
        if entity_type is None:
            raise UsageError(f"A rule that asks for the field {name} must name its type.")
        entity_type.field(name)
    conditions = {"min_confidence": min_confidence, "methods": methods, "having": having}
    insert = review_rules.insert().values(
        id=new_id("rule"),
        entity_type=entity_type.name if entity_type else None,
        conditions=conditions,
        created_by=context.user,
        created_at=utc_now(),
    )
    with begin_action(context) as action:
        rule = _rule_json(action.connection.execute(insert.returning(review_rules)).one())
        action.add_entry("add_rule", f"Added the rule {rule['id']}: {conditions}.")
    return {**rule, "approved": apply_rule(context.database, rule)}


def delete_rule(context: WorkspaceContext, rule: str) -> None:
    deletion = review_rules.delete().where(review_rules.c.id == rule)
    with begin_action(context) as action:
        if not action.connection.execute(deletion).rowcount:
            raise NotFoundError(f"There is no rule {rule!r}.")
        action.add_entry("delete_rule", f"Deleted the rule {rule}.")


def read_rules(connection: sa.Connection) -> list[RuleInfo]:
    return [_rule_json(row) for row in connection.execute(review_rules.select().order_by("id"))]


def apply_rules(connection: sa.Connection, entity_ids: Sequence[str]) -> None:
    """Approve those of a few new entities that a rule allows, in the caller's transaction."""
    for rule in read_rules(connection) if entity_ids else ():
        action = ReviewAction(rule["id"], automatic=True).begin(connection)
        change = _StatusChange(action, "approve")
        count = len(change.apply(_find_eligible(connection, rule, entity_ids)))
        action.finish("approve", change.summarise(count), count)


def apply_rule(database: Database, rule: RuleInfo, job_id: str | None = None) -> int:
    """Approve what a rule allows of all waiting entities, or of a job's. Returns how many."""
    with database.read() as connection:
        query = _UNTOUCHED.where(*EntityFilter(job_id=job_id).conditions(connection))
        ids = sorted(row.id for row in connection.execute(query) if _is_eligible(rule, row))
    action = ReviewAction(rule["id"], automatic=True)
    change = _StatusChange(action, "approve")

    def approve(batch: Sequence[str]) -> list[Row]:
        return change.apply(_find_eligible(action.connection, rule, batch))

    return action.run(database, "approve", split_batches(ids), approve, change.summarise)["count"]


def _rule_json(row: Row) -> RuleInfo:
    made = {"created_by": row.created_by, "created_at": iso(row.created_at)}
    return cast(RuleInfo, {"id": row.id, "entity_type": row.entity_type, **row.conditions, **made})


def _find_eligible(connection: sa.Connection, rule: RuleInfo, ids: Sequence[str]) -> list[Row]:
    waiting = rows_where_in(connection, _UNTOUCHED, entities.c.id, ids)
    return [row for row in waiting if _is_eligible(rule, row)]


def _is_eligible(rule: RuleInfo, row: Row) -> bool:
    return (
        not row.flags
        and rule["entity_type"] in (None, row.entity_type)
        and row.confidence >= rule["min_confidence"]
        and (not rule["methods"] or row.method in rule["methods"])
        and all(name in row.fields for name in rule["having"])
    )
