"""Sources and recipes, as the Python and REST APIs return them."""

from typing import Any, Literal, NotRequired

from gleanery.core.notices import NoticeJson
from gleanery.core.schemas import JsonObject, Schema
from gleanery.datasets.schemas import DatasetStatus, FieldInfo

RecipeStatus = Literal["active", "paused", "archived"]


class PaginationInfo(Schema):
    strategy: str
    confidence: Literal["high", "medium", "low"]
    limit_strategy: str
    navigation_schema: JsonObject
    ai_analysis: JsonObject


class ContentInfo(Schema):
    typical_fields: list[FieldInfo]
    items_per_page: int
    ai_detected: bool


class ValidationInfo(Schema):
    status: Literal["validated", "needs_validation", "failed"]
    test_runs: int
    success_rate: float | None
    last_validated: str | None
    issues: list[str]


class SourceUsage(Schema):
    recipe_count: int
    total_scrapes: int
    last_used: str | None
    avg_items_per_page: float | None


class SampleInfo(Schema):
    screenshot_url: str | None
    markdown_excerpt: str
    html_excerpt: str
    sample_items: list[JsonObject]


class SourceInfo(Schema):
    id: str
    url: str
    url_pattern: str
    domain: str
    canonical_url: str
    version: int
    engine: str
    engine_configs: JsonObject
    pagination: PaginationInfo
    content_structure: ContentInfo
    validation: ValidationInfo
    usage_stats: SourceUsage
    created_at: str
    updated_at: str
    created_by: str


class SourceWithSample(SourceInfo):
    sample: SampleInfo | None


class RecipeFieldInfo(FieldInfo):
    required: bool
    default: Any


class ExtractionInfo(Schema):
    limit_strategy: Literal["page_count", "item_count", "date_range"] | None
    page_count: int | None
    item_count: int | None
    date_range: JsonObject | None
    fields: list[RecipeFieldInfo]
    include_raw_content: bool
    deduplicate: bool
    deduplicate_field: str | None
    details: bool


class ExecutionInfo(Schema):
    engine: str
    rate_limit: dict[str, int]
    retry: dict[str, int]
    timeout_ms: int
    obey_robots: bool


class RetentionInfo(Schema):
    append: bool
    keep: int | None


class ScheduleInfo(Schema):
    enabled: bool
    cron: str
    timezone: str
    next_run: str | None


class LastRun(Schema):
    dataset_id: str
    status: DatasetStatus
    started_at: str
    completed_at: str | None
    items_scraped: int
    pages_scraped: int
    errors: int


class RecipeRuns(Schema):
    active_id: str | None
    total_runs: int
    last_run: LastRun | None


class RecipeInfo(Schema):
    id: str
    user_id: str
    name: str
    description: str | None
    source_id: str
    source_version: int
    base_url: str
    extraction: ExtractionInfo
    execution: ExecutionInfo
    retention: RetentionInfo
    schedule: ScheduleInfo | None
    webhook: str | None
    """Only its origin, since its path may be a secret."""
    datasets: RecipeRuns
    status: RecipeStatus
    created_at: str
    updated_at: str
    warnings: NotRequired[list[str]]
    notices: NotRequired[list[NoticeJson]]
    """Only after an import."""
