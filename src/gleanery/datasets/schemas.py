"""Datasets, their items, search hits and changes, as the Python and REST APIs return them."""

from typing import Any, Literal, NotRequired

from gleanery.core.notices import NoticeJson
from gleanery.core.schemas import JsonObject, Schema

DatasetStatus = Literal["complete", "in_progress", "failed", "cancelled"]


class FieldInfo(Schema):
    name: str
    type: str
    multiple: NotRequired[bool]
    role: NotRequired[str | None]
    detail: NotRequired[bool]
    """Whether it is read from each item's own page."""


class ColumnInfo(FieldInfo):
    filled: int
    """The number of rows that have a value."""


class DatasetStats(Schema):
    total_items: int
    pages_scraped: int
    duration_ms: int
    errors: int
    last_page_scraped: int


class DatasetFields(Schema):
    fields: list[FieldInfo]


class DatasetStorage(Schema):
    items_table: str
    items_count: int
    size_bytes: int
    has_embeddings: bool


class DatasetInfo(Schema):
    id: str
    name: str | None
    recipe_id: str | None
    recipe_name: str | None
    user_id: str
    status: DatasetStatus
    stop_reason: str | None
    warnings: list[str]
    notices: list[NoticeJson]
    stats: DatasetStats
    schema: DatasetFields
    storage: DatasetStorage
    revision: int
    """It grows with every change to the items."""
    created_at: str
    completed_at: str | None
    metadata: JsonObject


class ItemInfo(Schema):
    id: str
    dataset_id: str
    page_number: int
    item_index: int
    extracted_data: JsonObject
    raw_markdown: str | None
    raw_html: str | None
    scraped_at: str
    source_url: str | None


class SearchableRow(Schema):
    """An item, which has a `dataset_id`, or a golden record, which has an `entity_type`."""

    id: str
    extracted_data: JsonObject
    source_url: str | None
    dataset_id: str | None
    entity_type: str | None


class SearchHit(SearchableRow):
    similarity: float


class SearchResult(Schema):
    items: list[SearchHit]
    total: int
    mode: Literal["hybrid", "meaning", "keywords"]
    complete: bool
    warnings: list[str]
    notices: list[NoticeJson]
    job_ids: list[str]
    """The jobs that are embedding rows which could so far be found only by their words."""


class ChangedValue(Schema):
    field: str
    before: Any
    after: Any


class ChangedRow(Schema):
    key: JsonObject
    row: JsonObject
    fields: list[ChangedValue]


class ChangeReport(Schema):
    before: str
    after: str
    before_at: str
    after_at: str
    key: list[str]
    unchanged: int
    warnings: list[str]
    notices: list[NoticeJson]
    added: list[JsonObject]
    changed: list[ChangedRow]
    removed: list[JsonObject]
