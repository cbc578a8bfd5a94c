"""Moved."""

from gleanery.curate.golden.records import (
    CALENDAR_FORMATS,  # noqa: F401 moved
    Records,  # noqa: F401 moved
    as_calendar,  # noqa: F401 moved
    as_table,  # noqa: F401 moved
)
from gleanery.curate.golden.records import warn_of_unpublished as of_unpublished  # noqa: F401 moved
from gleanery.curate.golden.records import warn_of_vanished as of_vanished  # noqa: F401 moved
