"""Moved."""

from gleanery.html.page_status.completeness import (
    has_end_tag,  # noqa: F401 moved
    stops_midway,  # noqa: F401 moved
)
