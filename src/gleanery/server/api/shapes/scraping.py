"""Sources, recipes, datasets and their items."""

from typing import Any, Literal

from pydantic import Field as Named

from gleanery.server.api.shapes import Page, Shape, Values

DatasetStatus = Literal["complete", "in_progress", "failed", "cancelled"]


class Field(Shape):
    name: str
    type: str


class FilledField(Field):
    filled: int


class Pagination(Shape):
    strategy: str
    confidence: Literal["high", "medium", "low"]
    limit_strategy: str
    navigation_schema: Values
    ai_analysis: Values


class ContentStructure(Shape):
    typical_fields: list[Field]
    items_per_page: int
    ai_detected: bool


class Validation(Shape):
    status: Literal["validated", "needs_validation", "failed"]
    test_runs: int
    success_rate: float | None
    last_validated: str | None
    issues: list[str]


class UsageStats(Shape):
    recipe_count: int
    total_scrapes: int
    last_used: str | None
    avg_items_per_page: float | None


class Sample(Shape):
    screenshot_url: str | None
    markdown_excerpt: str
    html_excerpt: str
    sample_items: list[Values]


class Source(Shape):
    id: str
    url: str
    url_pattern: str
    domain: str
    canonical_url: str
    version: int
    engine_configs: Values
    pagination: Pagination
    content_structure: ContentStructure
    validation: Validation
    sample: Sample | None
    usage_stats: UsageStats
    created_at: str
    updated_at: str
    created_by: str


class Extraction(Shape):
    limit_strategy: Literal["page_count", "item_count", "date_range"] | None
    page_count: int | None
    item_count: int | None
    date_range: Values | None
    fields: list[Field]
    include_raw_content: bool
    deduplicate: bool
    deduplicate_field: str | None


class Execution(Shape):
    engine: str
    rate_limit: dict[str, int]
    retry: dict[str, int]
    timeout_ms: int


class Schedule(Shape):
    enabled: bool
    cron: str
    timezone: str
    next_run: str | None


class LastRun(Shape):
    dataset_id: str
    status: DatasetStatus
    started_at: str
    completed_at: str | None
    items_scraped: int
    pages_scraped: int
    errors: int


class Runs(Shape):
    active_id: str | None
    total_runs: int
    last_run: LastRun | None


class Recipe(Shape):
    id: str
    user_id: str
    name: str
    description: str | None
    source_id: str
    base_url: str
    extraction: Extraction
    execution: Execution
    schedule: Schedule | None
    datasets: Runs
    status: Literal["active", "paused", "archived"]
    created_at: str
    updated_at: str


class Stats(Shape):
    total_items: int
    pages_scraped: int
    duration_ms: int
    errors: int
    last_page_scraped: int


class Columns(Shape):
    fields: list[Field]


class Storage(Shape):
    items_table: str
    items_count: int
    size_bytes: int
    has_embeddings: bool


class Dataset(Shape):
    id: str
    name: str | None
    recipe_id: str | None
    user_id: str
    status: DatasetStatus
    stop_reason: str | None
    warnings: list[str]
    stats: Stats
    columns: Columns = Named(alias="schema")
    storage: Storage
    created_at: str
    completed_at: str | None
    metadata: Values


class Item(Shape):
    id: str
    dataset_id: str
    page_number: int
    item_index: int
    extracted_data: Values
    raw_markdown: str | None
    raw_html: str | None
    scraped_at: str
    source_url: str | None


class Difference(Shape):
    field: str
    before: Any
    after: Any


class Change(Shape):
    key: Values
    row: Values
    fields: list[Difference]


class Changes(Shape):
    before: str
    after: str
    key: list[str]
    added: list[Values]
    changed: list[Change]
    removed: list[Values]
    unchanged: int
    warnings: list[str]


class Hit(Shape):
    id: str
    extracted_data: Values
    source_url: str | None
    similarity: float
    dataset_id: str | None
    entity_type: str | None


class Hits(Page[Hit]):
    mode: Literal["hybrid", "meaning", "keywords"]
    complete: bool
    warnings: list[str]
    job_ids: list[str]
