"""Moved."""

from gleanery.html.page_status.phrases import (
    find_phrase,  # noqa: F401 moved
    says,  # noqa: F401 moved
)
from gleanery.html.page_status.phrases import normalise as plain  # noqa: F401 moved
