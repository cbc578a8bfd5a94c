"""Dates and times, in the languages that Unicode's CLDR knows.

There are two readers. `cells` is strict: the whole of a short text must be one date. `text` and
`clocks` find the dates and times that running text mentions. Both take their names from `words`,
and build their results from `parts`.
"""

from gleanery.core.values.dates.cells import (
    has_only_aged,  # noqa: F401 moved
    is_age,  # noqa: F401 moved
    is_older_in_short,  # noqa: F401 moved
    scan_date,  # noqa: F401 moved
)
from gleanery.core.values.dates.parts import full_year  # noqa: F401 moved
