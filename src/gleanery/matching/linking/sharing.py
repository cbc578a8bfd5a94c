"""Moved."""

from gleanery.matching.linking.lists import (
    _shuffle_rows,  # noqa: F401 moved
    _take_fields,  # noqa: F401 moved
    share_columns,  # noqa: F401 moved
)
