"""Moved."""

from gleanery.html.boilerplate import (
    Zone,  # noqa: F401 moved
    Zones,  # noqa: F401 moved
    is_main,  # noqa: F401 moved
)
