"""Moved."""

from gleanery.core.values.numbers import (
    ends_amount,  # noqa: F401 moved
    is_bare_price,  # noqa: F401 moved
    looks_like_price,  # noqa: F401 moved
)
