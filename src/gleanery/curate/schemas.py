"""Entities, pairs, golden records and decisions, as the Python and REST APIs return them."""

from typing import Any, Literal, NotRequired

from gleanery.core.notices import NoticeJson
from gleanery.core.schemas import JsonObject, Schema

ReviewStatus = Literal["pending_review", "approved", "rejected"]
PairDecision = Literal["pending", "merged", "dismissed"]


class TypeInfo(Schema):
    """The other keys of its type file stand beside these."""

    name: str
    version: int
    preset: bool
    fields: dict[str, JsonObject]
    entities: int


class AddTypeResult(Schema):
    name: str
    version: int
    created: bool
    changes: list[str]
    warnings: list[str]
    notices: list[NoticeJson]


class ImportResult(Schema):
    """After a dry run, `job_id` and the counts from `new` to `vanished` are null."""

    job_id: str | None
    entity_type: str
    complete: bool
    mapping: dict[str, list[str]]
    unmapped: list[str]
    rows: int
    skipped: int
    flagged: int
    new: int | None
    changed: int | None
    unchanged: int | None
    vanished: int | None
    sample: list[JsonObject]
    problem_count: int
    problems: list[JsonObject]
    warnings: list[str]
    notices: list[NoticeJson]


class EntityInfo(Schema):
    """The fields of its type stand beside these."""

    id: str
    entity_type: str
    page_url: str
    method: str
    confidence: float
    source_text: str
    flags: list[str]
    extracted: JsonObject
    edits: JsonObject
    review_status: ReviewStatus
    reviewed_at: str | None
    reviewed_by: str | None
    auto_reviewed: bool
    changed_since_review: bool
    vanished_at: str | None
    golden_id: str | None
    created_at: str
    updated_at: str
    job_ids: NotRequired[list[str]]
    """The crawls and imports that found it. Lists of entities leave it out."""


class ReviewPageInfo(Schema):
    """The numbers of a page's entities, by review status and by type."""

    page_url: str
    pending_review: int
    approved: int
    rejected: int
    changed: int
    types: dict[str, int]


class RuleInfo(Schema):
    id: str
    entity_type: str | None
    min_confidence: float
    methods: list[str]
    having: list[str]
    created_by: str
    created_at: str


class AddRuleResult(RuleInfo):
    approved: int


class PairInfo(Schema):
    link_id: str
    entity_type: str
    source_a_id: str
    source_b_id: str
    similarity_score: float | None
    reasons: list[str]
    curator_decision: PairDecision
    curator_notes: str | None
    decided_by: str | None
    decided_at: str | None
    committed: bool
    votes: list[str]
    source_a: EntityInfo
    source_b: EntityInfo


class GoldenRecordInfo(Schema):
    """The fields of its type stand beside these."""

    entity_id: str
    entity_type: str
    source_count: int
    created_at: str
    updated_at: str


class FieldLineage(Schema):
    value: Any
    chosen_by: str
    origins: list[JsonObject]
    candidates: list[JsonObject]


class Lineage(Schema):
    fields: dict[str, FieldLineage]
    sources: list[EntityInfo]
    places: dict[str, JsonObject]


class RecordWithLineage(GoldenRecordInfo):
    source_ids: list[str]
    primary_id: str | None
    lineage: Lineage


class ActionResult(Schema):
    """What a decision did. `action_id` is for undo, and is null if nothing changed."""

    action_id: int | None
    count: int
    summary: str


class ReviewResult(ActionResult):
    entity_types: list[str]


class PublishResult(ActionResult):
    golden_ids: list[str]


class MergeAboveResult(ActionResult):
    left: int
    """The pairs from that score that were not merged, because others speak against them."""


class UndoResult(ActionResult):
    undone: int


class AuditEntry(Schema):
    id: int
    action: str
    user_id: str
    automatic: bool
    summary: str
    note: str | None
    undone_by: int | None
    undoes: int | None
    complete: bool
    at: str
    changes: dict[str, dict[str, JsonObject]]
    """By table, row and column: the values before and after."""
