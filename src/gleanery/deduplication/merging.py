"""Moved."""

from gleanery.deduplication.output import (
    Conflicts,  # noqa: F401 moved
    _merge_values,  # noqa: F401 moved
    _parse,  # noqa: F401 moved
    _text_of,  # noqa: F401 moved
    merge_records,  # noqa: F401 moved
)
