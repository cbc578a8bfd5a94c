"""Extracted entities and their review; types, rules, the audit log and undo."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import ConfigDict, Field

from gleanery.core.entities.found import edited
from gleanery.core.entities.types import RESERVED, EntityType
from gleanery.core.errors import NotFoundError, UsageError
from gleanery.core.text import require_storable
from gleanery.server.api.asking import Body, Caller, Count, Noted, Score, Window
from gleanery.server.api.shapes import Page, Shape
from gleanery.server.api.shapes.curation import (
    Action,
    Entity,
    Outcome,
    Reviewed,
    ReviewPage,
    ReviewStatus,
    TypeDefinition,
)
from gleanery.workspace.guest import Guest

Json = dict[str, Any]
Status = Literal[ReviewStatus, "changed", "vanished"]

router = APIRouter(tags=["Review"])


class Edit(Body):
    """The fields to set stand beside these keys. Null clears one, and `reset` drops an edit."""

    model_config = ConfigDict(extra="allow")

    review_status: ReviewStatus | None = None
    reset: list[str] = []


class ByPage(Noted):
    """The waiting entities of these pages, or with none, of the job."""

    page_urls: list[str] = []
    entity_types: list[str] = []
    crawl_job_id: str | None = None
    trigger_similarity: bool = False

    @property
    def selection(self) -> Json:
        if not (self.page_urls or self.crawl_job_id):
            raise UsageError("Name at least one page in page_urls, or a crawl_job_id.")
        return {"page": self.page_urls, "type": self.entity_types, "job": self.crawl_job_id}


class ById(Noted):
    entity_ids: Annotated[list[str], Field(min_length=1)]
    trigger_similarity: bool = False


class Undo(Body):
    action_id: Count | None = None


class NewRule(Body):
    entity_type: str | None = None
    min_confidence: Score = 0.9
    methods: list[str] | None = None
    having: list[str] | None = None


class Rule(Shape):
    id: str


class TypeChange(Shape):
    name: str
    version: int
    changes: list[str]
    warnings: list[str]


def of_type(workspace: Guest, entity_type: str, found: Json) -> Json:
    if found["entity_type"] != workspace.entity_type(entity_type).name:
        raise NotFoundError(f"That id is among the {found['entity_type']}, not the {entity_type}.")
    return found


def _status_as_read(entity: Json) -> str | None:
    """The review status that the other keys of an entity show it to have had."""
    if "reviewed_at" not in entity or "golden_id" not in entity:
        return None
    if entity["reviewed_at"] is None:
        return "pending_review"
    return "approved" if entity["golden_id"] else "rejected"


def _compared(workspace: Guest, outcome: Json, is_wanted: bool) -> Json:
    types = outcome["entity_types"]
    job = workspace.find_duplicates(types, background=True) if is_wanted and types else None
    return outcome | {"job_id": job and job.job_id}


@router.post("/extracted/bulk-approve-by-page", response_model=Reviewed)
def approve_by_page(workspace: Caller, body: ByPage) -> Any:
    outcome = workspace.approve(**body.selection, note=body.note)
    return _compared(workspace, outcome, body.trigger_similarity)


@router.post("/extracted/bulk-reject-by-page", response_model=Outcome)
def reject_by_page(workspace: Caller, body: ByPage) -> Any:
    return workspace.reject(**body.selection, note=body.note)


@router.post("/extracted/bulk-approve", response_model=Reviewed)
def approve_by_id(workspace: Caller, body: ById) -> Any:
    outcome = workspace.approve(body.entity_ids, note=body.note)
    return _compared(workspace, outcome, body.trigger_similarity)


@router.post("/extracted/bulk-reject", response_model=Outcome)
def reject_by_id(workspace: Caller, body: ById) -> Any:
    return workspace.reject(body.entity_ids, note=body.note)


@router.get("/extracted/{entity_type}", response_model=Page[Entity])
def list_entities(
    workspace: Caller,
    entity_type: str,
    window: Window,
    crawl_job_id: str | None = None,
    page_url: str | None = None,
    review_status: Status | None = None,
) -> Any:
    narrowed: Json = {"job": crawl_job_id, "page": page_url, "status": review_status}
    return window.of(workspace.entities(entity_type, **narrowed, **vars(window)))


@router.get("/extracted/{entity_type}/{id}", response_model=Entity)
def get_entity(workspace: Caller, entity_type: str, id: str) -> Any:
    return of_type(workspace, entity_type, workspace.entity(id))


@router.patch("/extracted/{entity_type}/{id}", response_model=Entity)
def edit_entity(workspace: Caller, entity_type: str, id: str, body: Edit) -> Any:
    """An approved entity stays approved.

    If a whole entity is sent back, only what differs from its `extracted` and `edits` is saved.
    The other keys that it has beside its fields are ignored.
    """
    before, sent = get_entity(workspace, entity_type, id), body.model_extra or {}
    values = {name: value for name, value in sent.items() if name not in RESERVED}
    status = body.review_status
    if isinstance(sent.get("extracted"), dict) and isinstance(sent.get("edits"), dict):
        as_read = edited(sent["extracted"], sent["edits"])
        values = {name: value for name, value in values.items() if value != as_read.get(name)}
        status = None if status == _status_as_read(sent) else status
    workspace.edit(id, values, reset=body.reset)
    if status == "pending_review":
        workspace.reopen(id)
    elif status not in (None, before["review_status"]):
        (workspace.approve if status == "approved" else workspace.reject)(id)
    return workspace.entity(id)


@router.post("/extracted/{entity_type}/{id}/approve", response_model=Outcome)
def approve_entity(workspace: Caller, entity_type: str, id: str, body: Noted | None = None) -> Any:
    get_entity(workspace, entity_type, id)
    return workspace.approve(id, note=body.note if body else None)


@router.post("/extracted/{entity_type}/{id}/reject", response_model=Outcome)
def reject_entity(workspace: Caller, entity_type: str, id: str, body: Noted | None = None) -> Any:
    get_entity(workspace, entity_type, id)
    return workspace.reject(id, note=body.note if body else None)


@router.get("/review/pages", response_model=Page[ReviewPage])
def list_review_pages(
    workspace: Caller,
    window: Window,
    entity_type: str | None = None,
    crawl_job_id: str | None = None,
) -> Any:
    """The pages that have entities, with their numbers by review status."""
    return window.of(workspace.review_pages(entity_type, job=crawl_job_id))


@router.get("/review/rules", response_model=Page[Rule])
def list_rules(workspace: Caller, window: Window) -> Any:
    return window.of(workspace.review_rules())


@router.post("/review/rules", status_code=201, response_model=Shape)
def add_rule(workspace: Caller, body: NewRule) -> Any:
    """Approve, now and on arrival, the entities that meet all the conditions."""
    return workspace.add_review_rule(body.entity_type, **body.given("entity_type"))


@router.delete("/review/rules/{rule_id}", status_code=204)
def delete_rule(workspace: Caller, rule_id: str) -> None:
    workspace.delete_review_rule(rule_id)


@router.get("/types", response_model=Page[TypeDefinition])
def list_types(workspace: Caller, window: Window) -> Any:
    return window.of(workspace.types())


@router.post("/types", response_model=TypeChange)
def define_type(workspace: Caller, body: EntityType) -> Any:
    """Add a type, or a new version of one, with the keys of a type file."""
    require_storable(body.model_dump(mode="json"))
    return workspace.define_type(body)


@router.get("/audit", response_model=Page[Action])
def list_actions(workspace: Caller, window: Window, subject: str | None = None) -> Any:
    """Who decided what, the newest first. `subject` is an entity's or a golden record's id."""
    return window.of(workspace.audit(subject, **vars(window)))


@router.post("/undo", response_model=Outcome)
def undo(workspace: Caller, body: Undo | None = None) -> Any:
    """Take back an action, by default your last."""
    return workspace.undo(body.action_id if body else None)
