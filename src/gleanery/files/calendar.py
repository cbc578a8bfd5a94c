"""Moved."""

from gleanery.files.exporters.ical import CalendarEvent as Entry  # noqa: F401 moved
from gleanery.files.exporters.ical import calendar_text  # noqa: F401 moved
