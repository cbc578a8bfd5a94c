"""Moved."""

from gleanery.core.values.dates import (
    has_only_aged,  # noqa: F401 moved
    is_age,  # noqa: F401 moved
    is_older_in_short,  # noqa: F401 moved
)
