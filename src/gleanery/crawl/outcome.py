"""Moved."""

from gleanery.crawl.queries import Crawl  # noqa: F401 moved
from gleanery.crawl.queries import read_crawl as crawl_of  # noqa: F401 moved
# mypy: implicit-reexport
