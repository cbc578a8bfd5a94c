"""Moved."""

from gleanery.matching.readings import (
    _CLEARLY,  # noqa: F401 moved
    _KINDS,  # noqa: F401 moved
    _OFTEN,  # noqa: F401 moved
    _RATHER,  # noqa: F401 moved
    _SAMPLE,  # noqa: F401 moved
    _by_kind,  # noqa: F401 moved
    _differing,  # noqa: F401 moved
    _going_with,  # noqa: F401 moved
    _is_common,  # noqa: F401 moved
    _kind_of,  # noqa: F401 moved
    _most_differing,  # noqa: F401 moved
    _settled_difference,  # noqa: F401 moved
    _spread,  # noqa: F401 moved
    _typical,  # noqa: F401 moved
    _without_overlap,  # noqa: F401 moved
    find_differences,  # noqa: F401 moved
    pairs_with,  # noqa: F401 moved
)
