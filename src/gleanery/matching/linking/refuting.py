"""Moved."""

from gleanery.matching.linking.pairing import (
    _GENERATION,  # noqa: F401 moved
    is_plainly_refuted,  # noqa: F401 moved
    is_refuted,  # noqa: F401 moved
    names_differ,  # noqa: F401 moved
)
