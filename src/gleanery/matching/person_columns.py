"""Moved."""

from gleanery.matching.labels import (
    _INITIAL,  # noqa: F401 moved
    _NAME_PART,  # noqa: F401 moved
    _PARTS,  # noqa: F401 moved
    _headed_parts,  # noqa: F401 moved
    _holds,  # noqa: F401 moved
    _is_given_name,  # noqa: F401 moved
    _is_middle,  # noqa: F401 moved
    _is_suffix,  # noqa: F401 moved
    _may_be_family,  # noqa: F401 moved
    _may_be_part,  # noqa: F401 moved
    _owner,  # noqa: F401 moved
    _Parts,  # noqa: F401 moved
    _unheaded_parts,  # noqa: F401 moved
    with_whole_names,  # noqa: F401 moved
)
