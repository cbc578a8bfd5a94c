"""Moved."""

from gleanery.core.values.dates.calendars import Day as Day
from gleanery.core.values.dates.calendars import full_year as full_year
from gleanery.core.values.dates.calendars import to_24_hours as to_24_hours
