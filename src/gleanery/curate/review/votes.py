"""Moved."""

from gleanery.curate.review.actions import (
    read_votes,  # noqa: F401 moved
    require_votes,  # noqa: F401 moved
    store_votes,  # noqa: F401 moved
)
