"""Moved."""

from gleanery.crawl.urls import clean_url as tidied  # noqa: F401 moved
from gleanery.crawl.urls import hash_url as page_key  # noqa: F401 moved
# mypy: implicit-reexport
