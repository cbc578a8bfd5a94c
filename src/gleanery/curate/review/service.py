"""The workspace's operations of review: entities, rules, the audit log and undo."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime

from gleanery.context import WorkspaceContext
from gleanery.core.errors import UsageError
from gleanery.core.options import Names, as_names
from gleanery.core.records import ResultPage, check_window
from gleanery.core.schemas import JsonObject
from gleanery.curate import entity_queries
from gleanery.curate.entity_queries import EntityFilter, find_entity, find_job
from gleanery.curate.review import history, rules
from gleanery.curate.review.actions import BulkAction, ReviewAction, clean_note
from gleanery.curate.review.entities import edit_entity, review_entities
from gleanery.curate.schemas import (
    ActionResult,
    AddRuleResult,
    AuditEntry,
    EntityInfo,
    ReviewPageInfo,
    ReviewResult,
    RuleInfo,
    UndoResult,
)

DEFAULT_MIN_CONFIDENCE = 0.9


@contextmanager
def begin_action(context: WorkspaceContext) -> Iterator[ReviewAction]:
    """A decision that is written in one transaction, as one entry of the audit log."""
    with context.database.write() as connection:
        yield ReviewAction(connection, context.user)


def bulk_action(context: WorkspaceContext, note: str | None = None) -> BulkAction:
    """A decision that is written in several transactions, as one entry of the audit log."""
    return BulkAction(context.database, context.user, clean_note(note))


def resolve_job(context: WorkspaceContext, job: str | None) -> str | None:
    """The id of a crawl or an import. Only its id names another user's private crawl."""
    if job is None:
        return None
    with context.database.read() as connection:
        return find_job(connection, job, context.user, any_by_id=True)


def list_entities(
    context: WorkspaceContext,
    type: Names = None,
    *,
    job: str | None = None,
    page: Names = None,
    status: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[EntityInfo]:
    """Extracted entities, page by page, each with its fields at the top level."""
    wanted = _entity_filter(context, type, job, page, status)
    with context.database.read() as connection:
        return entity_queries.list_entities(connection, wanted, *check_window(limit, offset))


def get_entity(context: WorkspaceContext, entity: str) -> EntityInfo:
    with context.database.read() as connection:
        return find_entity(connection, entity)


def list_pages(
    context: WorkspaceContext, type: Names = None, *, job: str | None = None
) -> list[ReviewPageInfo]:
    """The pages that have entities, with their numbers by review status and by type."""
    wanted = _entity_filter(context, type, job)
    with context.database.read() as connection:
        return entity_queries.list_pages(connection, wanted)


def edit(
    context: WorkspaceContext,
    entity: str,
    values: Mapping[str, object] | None = None,
    *,
    reset: Names = None,
) -> ActionResult:
    """Set fields, or clear them with None. Those in `reset` follow their source again."""
    return edit_shown(context, entity, values or {}, as_names(reset), None)


def edit_shown(
    context: WorkspaceContext,
    entity: str,
    values: Mapping[str, object],
    reset: Sequence[str],
    seen: JsonObject | None,
) -> ActionResult:
    """As `edit`, but refuses to overwrite an edit that was made after those in `seen`."""
    with begin_action(context) as action:
        return edit_entity(action, entity, values, reset, seen)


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
    wanted = _entity_filter(context, type, job, page, status)
    return _review(context, "approve", entities, wanted, note)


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
    wanted = _entity_filter(context, type, job, page, status)
    return _review(context, "reject", entities, wanted, note)


def reopen(context: WorkspaceContext, entities: Names) -> ReviewResult:
    """Put entities back to pending."""
    return _review(context, "reopen", entities, EntityFilter(), None)


def review_shown(
    context: WorkspaceContext, verb: str, ids: Sequence[str], seen: Mapping[str, str]
) -> ReviewResult:
    """Approve, reject or reopen entities, except those whose status is no longer as in `seen`."""
    return review_entities(bulk_action(context), verb, ids, None, seen=seen)


def approve_pending(
    context: WorkspaceContext,
    type: str | None,
    job: str | None,
    page: str | None,
    shown_at: datetime | None,
) -> ReviewResult:
    """Approve the pending entities that fit the filters, except those that arrived later."""
    wanted = _entity_filter(context, type, job, page, "pending_review")
    return review_entities(bulk_action(context), "approve", (), wanted, until=shown_at)


def list_rules(context: WorkspaceContext) -> list[RuleInfo]:
    with context.database.read() as connection:
        return rules.list_rules(connection)


def add_rule(
    context: WorkspaceContext,
    type: str | None = None,
    *,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    methods: Names = None,
    having: Names = None,
) -> AddRuleResult:
    """Approve, now and on arrival, the unflagged entities that meet all of these conditions."""
    with begin_action(context) as action:
        rule = rules.add_rule(action, type, min_confidence, as_names(methods), as_names(having))
    return {**rule, "approved": rules.apply_rule(context.database, rule)}


def delete_rule(context: WorkspaceContext, rule: str) -> None:
    with begin_action(context) as action:
        rules.delete_rule(action, rule)


def list_actions(
    context: WorkspaceContext,
    subject: str | None = None,
    *,
    limit: int | None = None,
    offset: int = 0,
) -> ResultPage[AuditEntry]:
    """Who decided what, newest first: on everything, or on an entity or a golden record."""
    with context.database.read() as connection:
        return history.list_actions(connection, subject, *check_window(limit, offset))


def undo(context: WorkspaceContext, action: int | None = None) -> UndoResult:
    """Take back an action of the audit log, by default your last."""
    return history.undo(bulk_action(context), action)


def _entity_filter(
    context: WorkspaceContext,
    type: Names,
    job: str | None,
    page: Names = None,
    status: str | None = None,
) -> EntityFilter:
    return EntityFilter(as_names(type), resolve_job(context, job), as_names(page), status)


def _review(
    context: WorkspaceContext, verb: str, ids: Names, wanted: EntityFilter, note: str | None
) -> ReviewResult:
    has_filter = wanted != EntityFilter()
    if ids is None and not has_filter:
        raise UsageError(f"Say what to {verb}: entities, a type, a job, a page or a status.")
    bulk = bulk_action(context, note)
    return review_entities(bulk, verb, as_names(ids), wanted if has_filter else None)
