"""Moved."""

from gleanery.core.entities.events import (
    ZONE,  # noqa: F401 moved
    ends_before,  # noqa: F401 moved
    next_morning,  # noqa: F401 moved
)
from gleanery.core.entities.events import find_reversed_span as reversed_span  # noqa: F401 moved
from gleanery.core.entities.events import is_multi_day as is_run  # noqa: F401 moved
