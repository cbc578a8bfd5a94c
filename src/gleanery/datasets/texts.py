"""Moved."""

from gleanery.datasets.frames import (
    texts_to_embed,  # noqa: F401 moved
    texts_to_match,  # noqa: F401 moved
)
