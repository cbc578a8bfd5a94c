"""Moved."""

from gleanery.core.entities.status import (
    STATUS_KEYS,  # noqa: F401 moved
    in_any_language,  # noqa: F401 moved
    languages,  # noqa: F401 moved
    may_state_a_status,  # noqa: F401 moved
)
