"""Moved."""

from gleanery.core.values.dates.time_zones import (
    _ANY_CULTURE,  # noqa: F401 moved
    _CLOCK_END,  # noqa: F401 moved
    _HALF_DAY,  # noqa: F401 moved
    _LONGEST_CELL,  # noqa: F401 moved
    _OFFSET,  # noqa: F401 moved
    _PLACE,  # noqa: F401 moved
    _TIME_FOLLOWS,  # noqa: F401 moved
    _WORD_FOLLOWS,  # noqa: F401 moved
    NamedZone,  # noqa: F401 moved
    _database_names,  # noqa: F401 moved
    _entries,  # noqa: F401 moved
    _ordinary_words,  # noqa: F401 moved
    _pattern,  # noqa: F401 moved
    find_zone,  # noqa: F401 moved
    meaning_with_offset,  # noqa: F401 moved
    split_zone,  # noqa: F401 moved
    sure_tzinfo,  # noqa: F401 moved
    tzinfo_of,  # noqa: F401 moved
    with_offset,  # noqa: F401 moved
    zone_at,  # noqa: F401 moved
)
