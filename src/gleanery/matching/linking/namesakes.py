"""Moved."""

from gleanery.matching.linking.pairing import (
    are_namesakes,  # noqa: F401 moved
    have_one_layout,  # noqa: F401 moved
    prefer_namesakes,  # noqa: F401 moved
)
