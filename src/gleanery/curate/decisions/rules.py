"""Opt-in rules that approve low-risk entities."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from gleanery.core.entities.found import METHODS
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import iso, new_id
from gleanery.core.text import nearest
from gleanery.curate.decisions.action import Action, log_action
from gleanery.curate.decisions.review import review
from gleanery.curate.entity_queries import OBSERVED
from gleanery.curate.settling import Row
from gleanery.curate.type_store import find_type
from gleanery.store.batches import rows_where_in
from gleanery.store.schema import audit_entities, entities, review_rules

# What a person has touched, if only to undo its approval, is theirs to decide.
_UNTOUCHED = OBSERVED.where(
    entities.c.review_status == "pending_review",
    entities.c.vanished_at.is_(None),
    ~sa.exists().where(audit_entities.c.entity_id == entities.c.id),
)


def list_rules(connection: sa.Connection) -> list[dict[str, Any]]:
    return [
        {"id": r.id, "entity_type": r.entity_type, **r.conditions}
        | {"created_by": r.created_by, "created_at": iso(r.created_at)}
        for r in connection.execute(review_rules.select().order_by(review_rules.c.id))
    ]


def add_rule(
    action: Action,
    type_name: str | None,
    min_confidence: float,
    methods: Sequence[str],
    having: Sequence[str],
) -> dict[str, Any]:
    """Store the rule, and apply it to the entities that are waiting."""
    entity_type = None if type_name is None else find_type(action.connection, type_name)
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"A confidence is from 0 to 1, not {min_confidence}.")
    if unknown := [method for method in methods if method not in METHODS]:
        raise UsageError(f"There is no method {unknown[0]!r}. {nearest(unknown[0], METHODS)}")
    for name in having:
        if entity_type is None:
            raise UsageError(f"A rule that asks for the field {name} must name its type.")
        entity_type.field(name)
    conditions = {"min_confidence": min_confidence, "methods": [*methods], "having": [*having]}
    rule_id, type_name = new_id("rule"), entity_type.name if entity_type else None
    action.connection.execute(
        review_rules.insert().values(
            id=rule_id,
            entity_type=type_name,
            conditions=conditions,
            created_by=action.user,
            created_at=action.now,
        )
    )
    log_action(action, "add_rule", f"Added the rule {rule_id}: {conditions}.", None, {})
    rule = next(rule for rule in list_rules(action.connection) if rule["id"] == rule_id)
    waiting = action.connection.execute(_UNTOUCHED).all()
    return rule | {"approved": _approve(action.connection, rule, waiting)}


def delete_rule(action: Action, rule_id: str) -> None:
    deletion = review_rules.delete().where(review_rules.c.id == rule_id)
    if not action.connection.execute(deletion).rowcount:
        raise NotFoundError(f"There is no rule {rule_id!r}.")
    log_action(action, "delete_rule", f"Deleted the rule {rule_id}.", None, {})


def apply_rules(connection: sa.Connection, entity_ids: Iterable[str]) -> None:
    arrived = list(entity_ids)
    for rule in list_rules(connection) if arrived else ():
        _approve(connection, rule, rows_where_in(connection, _UNTOUCHED, entities.c.id, arrived))


def _approve(connection: sa.Connection, rule: dict[str, Any], waiting: Iterable[Row]) -> int:
    fitting = [row for row in waiting if _fits(rule, row)]
    if fitting:
        review(Action(connection, rule["id"], automatic=True), "approve", fitting, None)
    return len(fitting)


def _fits(rule: dict[str, Any], row: Row) -> bool:
    return (
        not row.flags
        and rule["entity_type"] in (None, row.entity_type)
        and row.confidence >= rule["min_confidence"]
        and (not rule["methods"] or row.method in rule["methods"])
        and all(name in row.fields for name in rule["having"])
    )
