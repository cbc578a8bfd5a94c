"""Crawls and their pages, as the Python and REST APIs return them."""

from dataclasses import dataclass
from typing import Literal

from gleanery.core.notices import NoticeJson
from gleanery.core.schemas import Schema
from gleanery.jobs.outcomes import BaseOutcome

UrlStatus = Literal["fetched", "failed", "skipped", "pending"]


class CrawlCounts(Schema):
    pages: int
    reused: int
    failed: int
    skipped: int
    left: int
    extraction_errors: int
    entities: dict[str, int]
    """By the name of their type."""


class CrawlInfo(CrawlCounts):
    """A crawl, or an import of a dataset or a file."""

    id: str
    kind: Literal["crawl", "dataset", "file"]
    seed_url: str
    max_pages: int | None
    search_term: str | None
    include_subdomains: bool | None
    user_id: str
    private: bool
    shared: bool
    status: Literal["queued", "running", "completed", "failed", "cancelled"]
    complete: bool | None
    stop_reason: str | None
    warnings: list[str]
    notices: list[NoticeJson]
    created_at: str
    finished_at: str | None


class CrawledUrlInfo(Schema):
    """An address that a crawl met, and what became of it."""

    url: str
    status: UrlStatus
    error: str | None
    depth: int
    found_on: str | None
    fetch_attempts: int
    reused: bool
    title: str | None
    engine: str | None
    extraction_status: str | None
    extraction_error: str | None
    fetched_at: str | None
    entities: dict[str, int]


class StoredPageInfo(Schema):
    url: str
    title: str | None
    md: str
    html: str
    engine: str
    extraction_status: str
    extraction_error: str | None
    fetched_at: str
    entities: dict[str, int]


@dataclass(frozen=True)
class Crawl(BaseOutcome):
    """The outcome of a crawl, or of extracting from one again."""

    crawl_id: str
    """The crawl that the pages and entities belong to. It is `job_id`, except after `extract`."""
    url: str
    pages: int
    reused: int
    """How many of the pages an earlier crawl had stored, and were not asked for."""
    failed: int
    skipped: int
    left: int
    """How many addresses are still waiting."""
    extraction_errors: int
    entities: dict[str, int]
    """How many there are of each type."""
