"""Moved."""

from gleanery.matching.linking.writing import (
    _GROUNDS,  # noqa: F401 moved
    _TELLING,  # noqa: F401 moved
    AlignedColumn,  # noqa: F401 moved
    Linking,  # noqa: F401 moved
    _is_evidence,  # noqa: F401 moved
    build_linking,  # noqa: F401 moved
)
