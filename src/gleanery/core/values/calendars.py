"""Moved."""

from gleanery.core.values.dates.calendars import (
    _BIKRAM_YEARS,  # noqa: F401 moved
    _BUDDHIST,  # noqa: F401 moved
    _BUDDHIST_MARK,  # noqa: F401 moved
    _COMMON_ERA_MARK,  # noqa: F401 moved
    _ERA_INITIAL,  # noqa: F401 moved
    _ERAS,  # noqa: F401 moved
    _HIJRI_YEARS,  # noqa: F401 moved
    _MINGUO_YEAR,  # noqa: F401 moved
    _NAMED_ERA,  # noqa: F401 moved
    _NUMERALS,  # noqa: F401 moved
    _SHORT_BUDDHIST_YEARS,  # noqa: F401 moved
    _SHORT_GREGORIAN_YEARS,  # noqa: F401 moved
    _SHORT_YEAR,  # noqa: F401 moved
    _SOLAR_HIJRI_YEARS,  # noqa: F401 moved
    _THAI,  # noqa: F401 moved
    _UNCONVERTED,  # noqa: F401 moved
    _WORDS,  # noqa: F401 moved
    _YEAR,  # noqa: F401 moved
    BUDDHIST_LEAD,  # noqa: F401 moved
    BUDDHIST_YEARS,  # noqa: F401 moved
    _convert_numeric_date,  # noqa: F401 moved
    _from_buddhist,  # noqa: F401 moved
    _from_solar_hijri,  # noqa: F401 moved
    _thai_words,  # noqa: F401 moved
    _translate_thai,  # noqa: F401 moved
    _year_of_era,  # noqa: F401 moved
    has_buddhist_years,  # noqa: F401 moved
    replace_buddhist_years,  # noqa: F401 moved
    to_gregorian,  # noqa: F401 moved
)
