"""Moved."""

from gleanery.crawl.queries import Crawl  # noqa: F401 moved
# mypy: implicit-reexport
