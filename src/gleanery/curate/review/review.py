"""Moved."""

from gleanery.curate.review.entities import edit_entity as edit  # noqa: F401 moved
from gleanery.curate.review.entities import (
    review_batches,  # noqa: F401 moved
    set_status,  # noqa: F401 moved
)
from gleanery.curate.review.entities import review_entities as review  # noqa: F401 moved
