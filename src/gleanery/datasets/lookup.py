"""Moved."""

from gleanery.datasets.frames import load_frame as frame_of  # noqa: F401 moved
from gleanery.datasets.items import (
    Json,  # noqa: F401 moved
    items_by_id,  # noqa: F401 moved
    ordered_ids,  # noqa: F401 moved
)
