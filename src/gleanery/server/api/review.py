"""Extracted entities and their review; types, rules, the audit log and undo."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import Field

from gleanery.core.entities.found import apply_edits
from gleanery.core.entities.types import RESERVED, EntityType
from gleanery.core.errors import UsageError
from gleanery.core.options import with_option_fields
from gleanery.core.schemas import JsonObject
from gleanery.core.text import require_storable
from gleanery.core.verb_options import EntityFilterOptions, RuleOptions
from gleanery.curate.review.additions import AddEntityResult
from gleanery.curate.schemas import (
    AddRuleResult,
    AddTypeResult,
    AuditEntry,
    EntityInfo,
    ReviewPageInfo,
    ReviewResult,
    ReviewStatus,
    RuleInfo,
    TypeInfo,
    UndoResult,
)
from gleanery.server.api.dependencies import (
    Body,
    Count,
    NoteBody,
    Options,
    Window,
    in_query,
    require_type,
)
from gleanery.server.api.responses import Paged
from gleanery.server.guard import Caller

router = APIRouter(tags=["Review"])


class EditEntityBody(Body, extra="allow"):
    """The fields to set stand beside these keys. Null clears one, and `reset` drops an edit."""

    review_status: ReviewStatus | None = None
    reset: list[str] = []


class AddEntityBody(NoteBody):
    fields: JsonObject


class ReviewPagesBody(NoteBody):
    """The waiting entities of these pages, or with none, of the job."""

    page_urls: list[str] = []
    entity_types: list[str] = []
    crawl_job_id: str | None = None
    trigger_similarity: bool = False

    @property
    def selection(self) -> JsonObject:
        if not (self.page_urls or self.crawl_job_id):
            raise UsageError("Name at least one page in page_urls, or a crawl_job_id.")
        return {"page": self.page_urls, "type": self.entity_types, "job": self.crawl_job_id}


class ReviewEntitiesBody(NoteBody):
    entity_ids: Annotated[list[str], Field(min_length=1)]
    trigger_similarity: bool = False


class UndoBody(Body):
    action_id: Count | None = None


@with_option_fields(RuleOptions)
class AddRuleBody(Body):
    entity_type: str | None = None


class ApprovalResult(ReviewResult):
    job_id: str | None
    """The search for duplicates that `trigger_similarity` started."""


def _status_as_read(entity: JsonObject) -> str | None:
    """The review status that an entity had when the client read it, told from its other keys."""
    if "reviewed_at" not in entity or "golden_id" not in entity:
        return None
    if entity["reviewed_at"] is None:
        return "pending_review"
    return "approved" if entity["golden_id"] else "rejected"


def _trigger_similarity(workspace: Caller, result: ReviewResult, is_wanted: bool) -> ApprovalResult:
    job_id = None
    if is_wanted and result["entity_types"]:
        job_id = workspace.find_duplicates(result["entity_types"], background=True).job_id
    return {**result, "job_id": job_id}


@router.post("/extracted/bulk-approve-by-page")
def approve_by_page(workspace: Caller, body: ReviewPagesBody) -> ApprovalResult:
    result = workspace.approve(**body.selection, note=body.note)
    return _trigger_similarity(workspace, result, body.trigger_similarity)


@router.post("/extracted/bulk-reject-by-page")
def reject_by_page(workspace: Caller, body: ReviewPagesBody) -> ReviewResult:
    return workspace.reject(**body.selection, note=body.note)


@router.post("/extracted/bulk-approve")
def approve_by_id(workspace: Caller, body: ReviewEntitiesBody) -> ApprovalResult:
    result = workspace.approve(body.entity_ids, note=body.note)
    return _trigger_similarity(workspace, result, body.trigger_similarity)


@router.post("/extracted/bulk-reject")
def reject_by_id(workspace: Caller, body: ReviewEntitiesBody) -> ReviewResult:
    return workspace.reject(body.entity_ids, note=body.note)


@router.get("/extracted/{entity_type}")
def list_entities(
    workspace: Caller,
    entity_type: str,
    window: Window,
    filters: Annotated[Options, in_query(EntityFilterOptions)],
) -> Paged[EntityInfo]:
    return window.reply(workspace.entities(entity_type, **filters, **vars(window)))


@router.post("/extracted/{entity_type}", status_code=201)
def add_entity(workspace: Caller, entity_type: str, body: AddEntityBody) -> AddEntityResult:
    """Add an approved entity by hand."""
    return workspace.add_entity(entity_type, body.fields, note=body.note)


@router.get("/extracted/{entity_type}/{id}")
def get_entity(workspace: Caller, entity_type: str, id: str) -> EntityInfo:
    entity = workspace.entity(id)
    require_type(workspace, entity_type, entity["entity_type"])
    return entity


Entity = Annotated[EntityInfo, Depends(get_entity)]


@router.patch("/extracted/{entity_type}/{id}")
def edit_entity(workspace: Caller, before: Entity, body: EditEntityBody) -> EntityInfo:
    """An approved entity stays approved.

    If a whole entity is sent back, only what differs from its `extracted` and `edits` is saved.
    The other keys that it has beside its fields are ignored.
    """
    id, sent = before["id"], body.model_extra or {}
    values = {name: value for name, value in sent.items() if name not in RESERVED}
    status = body.review_status
    if isinstance(sent.get("extracted"), dict) and isinstance(sent.get("edits"), dict):
        as_read = apply_edits(sent["extracted"], sent["edits"])
        values = {name: value for name, value in values.items() if value != as_read.get(name)}
        status = None if status == _status_as_read(sent) else status
    workspace.edit(id, values, reset=body.reset)
    if status == "pending_review":
        workspace.reopen(id)
    elif status == "approved" and before["review_status"] != "approved":
        workspace.approve(id)
    elif status == "rejected" and before["review_status"] != "rejected":
        workspace.reject(id)
    return workspace.entity(id)


@router.post("/extracted/{entity_type}/{id}/approve")
def approve_entity(workspace: Caller, entity: Entity, body: NoteBody | None = None) -> ReviewResult:
    return workspace.approve(entity["id"], note=body.note if body else None)


@router.post("/extracted/{entity_type}/{id}/reject")
def reject_entity(workspace: Caller, entity: Entity, body: NoteBody | None = None) -> ReviewResult:
    return workspace.reject(entity["id"], note=body.note if body else None)


@router.get("/review/pages")
def list_review_pages(
    workspace: Caller,
    window: Window,
    entity_type: str | None = None,
    crawl_job_id: str | None = None,
) -> Paged[ReviewPageInfo]:
    """The pages that have entities, with their numbers by review status."""
    return window.reply(workspace.review_pages(entity_type, job=crawl_job_id))


@router.get("/review/rules")
def list_rules(workspace: Caller, window: Window) -> Paged[RuleInfo]:
    return window.reply(workspace.review_rules())


@router.post("/review/rules", status_code=201)
def add_rule(workspace: Caller, body: AddRuleBody) -> AddRuleResult:
    """Approve, now and on arrival, the entities that meet all the conditions."""
    return workspace.add_review_rule(body.entity_type, **body.arguments("entity_type"))


@router.delete("/review/rules/{rule_id}", status_code=204)
def delete_rule(workspace: Caller, rule_id: str) -> None:
    workspace.delete_review_rule(rule_id)


@router.get("/types")
def list_types(workspace: Caller, window: Window) -> Paged[TypeInfo]:
    return window.reply(workspace.types())


@router.post("/types")
def define_type(workspace: Caller, body: EntityType) -> AddTypeResult:
    """Add a type, or a new version of one, with the keys of a type file."""
    require_storable(body.model_dump(mode="json"))
    return workspace.define_type(body)


@router.get("/audit")
def list_actions(
    workspace: Caller, window: Window, subject: str | None = None
) -> Paged[AuditEntry]:
    """Who decided what, the newest first. `subject` is an entity's or a golden record's id."""
    return window.reply(workspace.audit(subject, **vars(window)))


@router.post("/undo")
def undo(workspace: Caller, body: UndoBody | None = None) -> UndoResult:
    """Take back an action, by default your last."""
    return workspace.undo(body.action_id if body else None)
