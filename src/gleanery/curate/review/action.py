"""Moved."""

from gleanery.curate.review.actions import (
    MAX_NOTE,  # noqa: F401 moved
    TABLES,  # noqa: F401 moved
    count_batches,  # noqa: F401 moved
    find_rows,  # noqa: F401 moved
    log_action,  # noqa: F401 moved
)
from gleanery.curate.review.actions import ReviewAction as Action  # noqa: F401 moved
from gleanery.curate.review.actions import clean_note as checked_note  # noqa: F401 moved
