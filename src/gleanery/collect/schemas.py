"""Hub pages, links and the state of collecting, as the Python and REST APIs return them."""

from dataclasses import dataclass
from typing import Literal

from gleanery.core.notices import NoticeJson
from gleanery.core.schemas import JsonObject, Schema
from gleanery.jobs.ai_models import UsageInfo
from gleanery.jobs.outcomes import BaseOutcome

QueueStatus = Literal["new", "scraping", "done", "scrape_error", "extract_error", "classify_error"]


class AddResult(Schema):
    phase: Literal["collect", "classify"]
    added: list[str]
    existing: list[str]
    invalid: list[dict[str, str]]
    warnings: list[str]
    notices: list[NoticeJson]


class QueuedUrlInfo(Schema):
    """A source that is to be read for links, or a candidate that is to be classified."""

    url: str
    status: QueueStatus
    source: str | None
    added_at: str
    processed_at: str | None
    data: JsonObject | None
    error: str | None
    preprocessing_stats: JsonObject | None


class LinkInfo(Schema):
    """An entry of the reading list."""

    title: str
    link: str
    relevance: float | None
    authors: list[str] | None
    date: str | None
    kind: str | None
    summary: str | None
    categories: list[str] | None
    context: str | None
    found_on: str | None
    source: str | None
    mentions: int
    error: str | None


class CollectStatus(Schema):
    topic: str
    categories: list[str]
    dataset_id: str | None
    warnings: list[str]
    notices: list[NoticeJson]
    sources: JsonObject
    links: dict[str, int]
    candidates: JsonObject
    usage: UsageInfo


@dataclass(frozen=True)
class Collection(BaseOutcome):
    """What one run did. docs/reference/python.md describes each attribute."""

    phase: str
    dataset_id: str | None
    topic: str
    done: int
    errors: int
    rescored: int
    links: int
    promoted: int
    waiting: int
