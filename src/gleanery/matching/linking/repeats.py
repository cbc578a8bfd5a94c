"""Moved."""

from gleanery.matching.linking.parts import (
    _ROWS,  # noqa: F401 moved
    _find_parts,  # noqa: F401 moved
    set_aside_repeats,  # noqa: F401 moved
)
