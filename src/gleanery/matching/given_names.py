"""Moved."""

from gleanery.matching.person_names import (
    _EITHER,  # noqa: F401 moved
    _LISTS,  # noqa: F401 moved
    _MEN,  # noqa: F401 moved
    _SPELLINGS,  # noqa: F401 moved
    _WOMEN,  # noqa: F401 moved
    FORMS,  # noqa: F401 moved
    GIVEN_NAMES,  # noqa: F401 moved
    KNOWN,  # noqa: F401 moved
    MAN,  # noqa: F401 moved
    SEXES,  # noqa: F401 moved
    TITLES,  # noqa: F401 moved
    WOMAN,  # noqa: F401 moved
    _read_forms,  # noqa: F401 moved
    _sound,  # noqa: F401 moved
    are_two_names,  # noqa: F401 moved
    is_mistyped_form,  # noqa: F401 moved
)
