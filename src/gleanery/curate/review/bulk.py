"""Moved."""

from gleanery.curate.review.actions import (
    Batch,  # noqa: F401 moved
    BulkAction,  # noqa: F401 moved
    batch_links,  # noqa: F401 moved
)
