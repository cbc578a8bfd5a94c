"""Crawls, entities, pairs, golden records and decisions."""

from typing import Any, Literal

from gleanery.server.api.shapes import JobStatus, Shape, Values

ReviewStatus = Literal["pending_review", "approved", "rejected"]
Decision = Literal["pending", "merged", "dismissed"]


class CrawlJob(Shape):
    id: str
    kind: Literal["crawl", "dataset", "file"]
    seed_url: str
    private: bool
    shared: bool
    status: JobStatus
    complete: bool | None
    stop_reason: str | None
    warnings: list[str]
    pages: int
    failed: int
    entities: dict[str, int]
    created_at: str


class CrawledPage(Shape):
    url: str
    status: Literal["fetched", "failed", "skipped", "pending"]
    error: str | None
    title: str | None
    extraction_status: str | None
    fetched_at: str | None
    entities: dict[str, int]


class StoredPage(Shape):
    url: str
    title: str | None
    md: str
    extraction_status: str
    fetched_at: str
    entities: dict[str, int]


class ReviewPage(Shape):
    page_url: str
    pending_review: int
    approved: int
    rejected: int
    changed: int
    types: dict[str, int]


class Entity(Shape):
    """The fields of its type stand beside these."""

    id: str
    entity_type: str
    page_url: str
    review_status: ReviewStatus
    reviewed_at: str | None
    reviewed_by: str | None
    changed_since_review: bool
    method: str
    confidence: float
    source_text: str
    extracted: Values
    edits: Values
    vanished_at: str | None
    golden_id: str | None


class Pair(Shape):
    link_id: str
    entity_type: str
    source_a_id: str
    source_b_id: str
    similarity_score: float | None
    reasons: list[str]
    curator_decision: Decision
    curator_notes: str | None
    decided_by: str | None
    committed: bool
    votes: list[str]
    source_a: Entity
    source_b: Entity


class GoldenRecord(Shape):
    """The fields of its type stand beside these."""

    entity_id: str
    entity_type: str
    source_count: int
    created_at: str
    updated_at: str


class TracedValue(Shape):
    value: Any
    chosen_by: str
    origins: list[Values]
    candidates: list[Values]


class Lineage(Shape):
    fields: dict[str, TracedValue]
    sources: list[Entity]


class TracedRecord(GoldenRecord):
    source_ids: list[str]
    primary_id: str | None
    lineage: Lineage


class Outcome(Shape):
    """`action_id` is for undo, and is null if nothing changed."""

    action_id: int | None
    count: int
    summary: str


class Reviewed(Outcome):
    job_id: str | None


class Published(Outcome):
    golden_ids: list[str]


class DecidedPair(Pair, Outcome):
    pass


class Action(Shape):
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


class TypeDefinition(Shape):
    name: str
    version: int
    fields: dict[str, Values]
    entities: int


class Import(Shape):
    job_id: str | None
    entity_type: str
    mapping: dict[str, list[str]]
    rows: int
    new: int | None
    changed: int | None
    warnings: list[str]
