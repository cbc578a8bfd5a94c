"""Moved."""

from gleanery.fetch.firecrawl.request import (
    LONG_WAIT_MS,  # noqa: F401 moved
    MAX_ACTIONS,  # noqa: F401 moved
    MAX_WAIT_MS,  # noqa: F401 moved
)
from gleanery.fetch.firecrawl.request import CssQuery as Query  # noqa: F401 moved
from gleanery.fetch.firecrawl.request import PagingActions as Moves  # noqa: F401 moved
from gleanery.fetch.firecrawl.request import build_actions_body as tour_body  # noqa: F401 moved
from gleanery.fetch.firecrawl.request import build_page_body as page_body  # noqa: F401 moved
# mypy: implicit-reexport
