"""Moved."""

from gleanery.crawl.store import delete_crawl  # noqa: F401 moved
# mypy: implicit-reexport
