"""Moved."""

from gleanery.crawl.store import (
    create_crawl,  # noqa: F401 moved
    find_crawl,  # noqa: F401 moved
    reopen_crawl,  # noqa: F401 moved
    require_shared,  # noqa: F401 moved
)
from gleanery.crawl.store import read_request as request_of  # noqa: F401 moved
# mypy: implicit-reexport
