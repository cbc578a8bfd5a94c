"""Opt-in rules that approve low-risk entities."""

from collections.abc import Iterable, Sequence
from functools import partial

import sqlalchemy as sa

from gleanery.core.entities.found import METHODS
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.records import iso, new_id
from gleanery.core.text import suggest
from gleanery.curate.clusters import Row
from gleanery.curate.entity_queries import ENTITY_QUERY, EntityFilter, describe_entities
from gleanery.curate.review.actions import BulkAction, ReviewAction, log_action
from gleanery.curate.review.entities import review_batches, set_status
from gleanery.curate.schemas import RuleInfo
from gleanery.curate.type_store import find_type
from gleanery.store.batches import rows_where_in
from gleanery.store.database import Database
from gleanery.store.schema import audit_entities, entities, review_rules

# Rules leave alone any entity that a person has acted on, if only to undo its approval.
_UNTOUCHED = ENTITY_QUERY.where(
    entities.c.review_status == "pending_review",
    entities.c.vanished_at.is_(None),
    ~sa.exists().where(audit_entities.c.entity_id == entities.c.id),
)


def list_rules(connection: sa.Connection) -> list[RuleInfo]:
    return [
        RuleInfo(
            id=row.id,
            entity_type=row.entity_type,
            min_confidence=row.conditions["min_confidence"],
            methods=row.conditions["methods"],
            having=row.conditions["having"],
            created_by=row.created_by,
            created_at=iso(row.created_at),
        )
        for row in connection.execute(review_rules.select().order_by(review_rules.c.id))
    ]


def add_rule(
    action: ReviewAction,
    type_name: str | None,
    min_confidence: float,
    methods: Sequence[str],
    having: Sequence[str],
) -> RuleInfo:
    entity_type = None if type_name is None else find_type(action.connection, type_name)
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"A confidence is from 0 to 1, not {min_confidence}.")
    if unknown := [method for method in methods if method not in METHODS]:
        raise UsageError(f"There is no method {unknown[0]!r}. {suggest(unknown[0], METHODS)}")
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
    log_action(action, "add_rule", f"Added the rule {rule_id}: {conditions}.")
    return next(rule for rule in list_rules(action.connection) if rule["id"] == rule_id)


def delete_rule(action: ReviewAction, rule_id: str) -> None:
    deletion = review_rules.delete().where(review_rules.c.id == rule_id)
    if not action.connection.execute(deletion).rowcount:
        raise NotFoundError(f"There is no rule {rule_id!r}.")
    log_action(action, "delete_rule", f"Deleted the rule {rule_id}.")


def apply_rules(connection: sa.Connection, entity_ids: Iterable[str]) -> None:
    """Approve those of a few new entities that a rule allows, in the caller's transaction."""
    arrived = list(entity_ids)
    if not arrived:
        return
    for rule in list_rules(connection):
        action = ReviewAction(connection, rule["id"], automatic=True)
        approved = set_status(action, "approve", _find_eligible(rule, action, arrived))
        action.finish(
            "approve", f"Approved {describe_entities(connection, approved)}.", len(approved)
        )


def apply_rule(database: Database, rule: RuleInfo, job_id: str | None = None) -> int:
    """Approve what a rule allows of all waiting entities, or of a job's. Returns how many."""
    with database.read() as connection:
        query = _UNTOUCHED.where(*EntityFilter(job=job_id).conditions(connection))
        ids = sorted(row.id for row in connection.execute(query) if _is_eligible(rule, row))
    bulk = BulkAction(database, rule["id"], automatic=True)
    review_batches(bulk, "approve", ids, partial(_find_eligible, rule))
    return bulk.counts.total()


def _find_eligible(rule: RuleInfo, action: ReviewAction, ids: Sequence[str]) -> list[Row]:
    waiting = rows_where_in(action.connection, _UNTOUCHED, entities.c.id, ids)
    return [row for row in waiting if _is_eligible(rule, row)]


def _is_eligible(rule: RuleInfo, row: Row) -> bool:
    return (
        not row.flags
        and rule["entity_type"] in (None, row.entity_type)
        and row.confidence >= rule["min_confidence"]
        and (not rule["methods"] or row.method in rule["methods"])
        and all(name in row.fields for name in rule["having"])
    )
