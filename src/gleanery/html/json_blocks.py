"""Moved."""

from gleanery.html.structured_data import (
    JSON_LD_SELECTOR,  # noqa: F401 moved
    top_things,  # noqa: F401 moved
)
from gleanery.html.structured_data import read_json_ld as json_blocks  # noqa: F401 moved
