"""Moved."""

from gleanery.html.related import find_related_sections as announced_rails  # noqa: F401 moved
from gleanery.html.related import is_sibling_url as is_peer  # noqa: F401 moved
